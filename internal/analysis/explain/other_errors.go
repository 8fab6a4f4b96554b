package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// This file words the plan's other errors: all but an unknown, null, sensitive or invalid value.

// otherError is the account of one.
type otherError struct {
	// what is a clause on the mistake, and details are sentences on the values.
	what    string
	details []string
	// steps is the way of the value that is to blame, and edit the mend of a mistyped name.
	steps []value.Step
	edit  *source.Edit
	// inPlace means that the mistake is in the failing expression, wherever its values come from.
	inPlace bool
}

func accountOf(p *plan.Plan, f *plan.Failure) otherError {
	e := otherError{what: f.Why, steps: f.Steps}
	switch {
	case f.Problem == value.MissingKey:
		e = missingKey(f)
	case f.Fault != nil && f.Fault.InTemplate != nil:
		e.lookInto(f.Fault.InTemplate)
	case f.Problem == value.DuplicateKey && isShowable(f.Fault.Key):
		e.what = "a for expression gives two items the key " + show(f.Fault.Key.Unmarked())
	case f.Problem == value.FailedValidation:
		e.what = "the validation of var." + f.Site.Block.Name + " fails"
		e.details = authorsWords(f)
	case f.Problem == value.FailedCondition:
		kind, _, _ := strings.Cut(f.Site.Path, ".")
		e.what = "a " + kind + " of " + brief(f.Address()) + " fails"
		e.details = authorsWords(f)
	case f.Problem == value.WrongType && f.Fault == nil && f.Site.Block.Kind == config.InputVariable:
		e.what, e.details = "the value for var."+f.Site.Block.Name+" has the wrong type", []string{capitalised(f.Why)}
	case f.Problem == value.MismatchedCall:
		e.mistypedArgument(f)
	case f.Problem == value.PreventedDestroy:
		e.details = append(e.details, capitalised(f.Step(value.Changed).Note.Remark))
	}
	if f.Fault != nil || f.Problem == value.FailedValidation || f.Problem == value.FailedCondition {
		e.addVariables(p, f)
	}
	e.inPlace = e.inPlace || f.Early && f.Fault != nil
	return e
}

func authorsWords(f *plan.Failure) []string {
	if f.Why == "" {
		return nil
	}
	return []string{"It says: " + sentence(cut(f.Why, maxQuoted))}
}

// maxQuoted bounds an author's error message, and maxShown the variables whose values are told.
const maxQuoted, maxShown = 400, 3

// addVariables tells the values of the variables in the failing expression, and where they are set.
// The first of them leads to the mistake, unless the failure has a way of its own.
func (e *otherError) addVariables(p *plan.Plan, f *plan.Failure) {
	shown := 0
	for _, variable := range variablesIn(f.Site.Node.Module, suspectedExpressions(f)...) {
		v := f.In.Variable(variable)
		steps := v.Trail.Steps()
		if !hasOrigin(steps) {
			continue
		}
		if !hasOrigin(e.steps) {
			e.steps, e.inPlace = steps, e.inPlace || f.Fault != nil && f.Problem != value.MissingKey && f.Problem != value.MissingFile
		}
		// An object may hold a password that nobody has marked.
		isPlain := (v.Shape() == value.Scalar || v.Size() == 1) && isShowable(v)
		switch place := setAt(p, steps); {
		case shown == maxShown:
		case isPlain && place != "":
			e.details, shown = append(e.details, "var."+variable.Name+" is "+show(v.Unmarked())+", set at "+place+"."), shown+1
		case isPlain:
			e.details, shown = append(e.details, "var."+variable.Name+" is "+show(v.Unmarked())+"."), shown+1
		case place != "":
			e.details, shown = append(e.details, "var."+variable.Name+" is set at "+place+"."), shown+1
		}
	}
}

func hasOrigin(steps []value.Step) bool {
	return slices.ContainsFunc(steps, func(step value.Step) bool {
		return step.Kind == value.Assigned || step.Kind == value.Argument || step.Kind == value.Default
	})
}

// setAt names the line of a var file that a value comes from, or is "".
func setAt(p *plan.Plan, steps []value.Step) string {
	for _, step := range steps {
		if step.Kind == value.Assigned {
			at := step.At.Range()
			name, _ := filepath.Rel(p.Module.Dir, at.Filename)
			return fmt.Sprintf("%s:%d", cmp.Or(filepath.ToSlash(name), filepath.Base(at.Filename)), at.Start.Line)
		}
	}
	return ""
}

// failingExpression returns the smallest operation of the site that holds the sink.
func failingExpression(f *plan.Failure) hclsyntax.Expression {
	return smallestAround(f.Site.Argument.Expr, f.Sink)
}

func smallestAround(whole hclsyntax.Expression, sink hcl.Range) hclsyntax.Expression {
	found := whole
	var descend func(hclsyntax.Expression)
	descend = func(expr hclsyntax.Expression) {
		if at := expr.Range(); at.Filename == sink.Filename && at.Start.Byte <= sink.Start.Byte && sink.End.Byte <= at.End.Byte {
			found = expr
			config.EachOperand(expr, descend)
		}
	}
	config.EachOperand(found, descend)
	return found
}

// variablesIn lists the variables that some expressions refer to, directly or through a few locals.
func variablesIn(module *config.Module, exprs ...hclsyntax.Node) []*config.Variable {
	const maxLocals = 8
	var variables []*config.Variable
	references, locals := graph.References(exprs...), 0
	for i := 0; i < len(references); i++ {
		switch name, _ := addrs.Parse(references[i]); {
		case !name.IsIn(module):
		case name.Kind == addrs.Variable && !slices.Contains(variables, module.Variables[name.Name]):
			variables = append(variables, module.Variables[name.Name])
		case name.Kind == addrs.Local && locals < maxLocals && module.Locals[name.Name].Expr != nil:
			references, locals = append(references, graph.References(module.Locals[name.Name].Expr)...), locals+1
		}
	}
	return variables
}

// mistypedArgument suggests the unset variable that an unsupported argument is nearest to.
func (e *otherError) mistypedArgument(f *plan.Failure) {
	call := f.Site.Block
	if f.Sink == call.Header {
		return
	}
	var unset []string
	for name := range f.Site.Node.Child(call).Module.Variables {
		if call.Body.Attributes[name] == nil {
			unset = append(unset, name)
		}
	}
	if name, isClear := nearest(f.Site.Path, unset); name != "" {
		e.details = append(e.details, "Did you mean "+name+"?")
		if isClear && !config.IsJSON(f.Sink.Filename) {
			e.edit = &source.Edit{Range: f.Sink, Text: name}
		}
	}
}

// blame returns where the user can act: the depends_on of a cycle, else the line of a var file or the
// call argument that sets the value, else the sink.
func (e *otherError) blame(p *plan.Plan, f *plan.Failure) hcl.Range {
	if e.inPlace && p.Sources.Editable(f.Sink.Filename) || f.Problem == value.SensitiveOutput || f.Problem == value.PreventedDestroy {
		return p.Editable(f.Sink, f.Site.Node)
	}
	for _, step := range e.steps {
		if step.Kind == value.Assigned && p.Sources.Editable(step.At.Range().Filename) {
			return step.At.Range()
		}
	}
	blamed := *f
	blamed.Steps = e.steps
	return blame(p, &blamed)
}

// otherAdvice says for each problem what cures it.
var otherAdvice = map[value.Problem]string{
	value.MissingKey:       "Add the key or correct its name. If it may be absent, read it with lookup() or try().",
	value.MissingFile:      "Add the file or correct its path. If a pipeline makes it, list it in .gitignore.",
	value.WrongType:        "Give it a value of the type that is required.",
	value.DuplicateKey:     "Make the key unique, or write ... after the value to group the items that share one.",
	value.FailedFunction:   "Correct what the function is given.",
	value.FailedValidation: "Give the variable a value that its validation block accepts.",
	value.FailedCondition:  "Change the values that the condition tests.",
	value.MismatchedCall:   "Make the call's arguments match the module's variables. After a new version, see the module's upgrade notes.",
	value.SensitiveOutput:  "Add sensitive = true to the output.",
	value.Cycle:            "Remove one of these references. A depends_on on a whole module can often name one of its outputs instead.",
	value.PreventedDestroy: "Undo the change, or add a moved block if only the address changed. To destroy the object, remove prevent_destroy.",
	value.MissingProvider:  "Keep the provider block until an apply has destroyed its objects, and remove it in a later change.",
	value.WrongTarget:      "Correct the address, or remove the moved or import block.",
}

// tellOtherError fills in the words and the place of a finding.
func tellOtherError(p *plan.Plan, f *plan.Failure, finding *diag.Finding) {
	e := accountOf(p, f)
	e.say(p, f, finding)
	finding.Advice = otherAdvice[f.Problem]
	finding.Range, finding.Hops, finding.Trace = e.blame(p, f), hops(p, e.steps), e.trace(p, f)
	if e.edit != nil && p.Sources.Editable(e.edit.Range.Filename) {
		finding.Suggestion = e.edit
	}
}

func (e *otherError) say(p *plan.Plan, f *plan.Failure, finding *diag.Finding) {
	headline, details := e.what, slices.Concat(e.details, []string{when(p, f), whereAndWhat(f)})
	if !diag.FitsHeadline(verdict(p, f), e.what) { // a long account follows a general headline
		headline, details = summaries[f.Problem], slices.Insert(details, 0, capitalised(e.what))
		if f.Problem != value.Cycle { // it has no block of its own
			headline = fmt.Sprintf(headline, f.Site.Block.Address)
		}
	}
	finding.Say(verdict(p, f), []string{headline}, details...)
}

// summaries has a short clause for each problem, about the failing block.
var summaries = map[value.Problem]string{
	value.MissingKey:       "a key is missing in %s",
	value.MissingFile:      "a file is missing for %s",
	value.WrongType:        "a value has the wrong type for %s",
	value.DuplicateKey:     "a key is given twice in %s",
	value.FailedFunction:   "a function refuses its arguments in %s",
	value.FailedValidation: "a validation refuses %s",
	value.FailedCondition:  "a condition is false in %s",
	value.MismatchedCall:   "the arguments do not match the variables of %s",
	value.SensitiveOutput:  "a sensitive value is in %s",
	value.Cycle:            "some declarations wait for one another",
	value.PreventedDestroy: "prevent_destroy protects %s",
	value.MissingProvider:  "no provider block is left for %s",
	value.WrongTarget:      "a moved or import block has a wrong address: %s",
}

func (e *otherError) trace(p *plan.Plan, f *plan.Failure) []diag.Step {
	switch f.Problem {
	case value.Cycle:
		return narrate(p, f.Problem, e.steps)
	case value.SensitiveOutput:
		return append(narrate(p, value.SensitiveValue, e.steps), diag.Step{Range: f.Sink, Message: e.what})
	case value.WrongTarget:
		if block := f.Site.Block; block.Kind == config.Import {
			return []diag.Step{{Range: block.Header, Message: "an import needs a block to import into"}, {Range: f.Sink, Message: e.what}}
		}
	case value.FailedValidation:
		return append(narrate(p, f.Problem, e.steps), diag.Step{Range: f.Site.Argument.Range(), Message: "this condition is false"})
	}
	return append(narrate(p, f.Problem, e.steps), diag.Step{Range: f.Sink, Message: e.what})
}
