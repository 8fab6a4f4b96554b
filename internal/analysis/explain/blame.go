package explain

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// blame returns where the user can act: the depends_on that defers a read, else the value nearest the
// origin in a call argument that carries it down to the sink's module, else the sink. If that is in a
// downloaded module, it is the argument that switches the failure on, or the call.
func blame(p *plan.Plan, f *plan.Failure) hcl.Range {
	if step := f.Step(value.DependsOn); step != nil && isOwn(p, *step) {
		return step.At.Range()
	}
	for i, step := range f.Steps {
		leadsToSink := step.Module == f.Site.Node.Key || strings.HasPrefix(f.Site.Node.Key, step.Module+".")
		if step.Kind == value.Argument && leadsToSink && isOwn(p, step) {
			return underline(step.At.(*hclsyntax.Attribute), f.Steps[:i])
		}
	}
	found := switches(f)
	if len(found) > 0 && !p.Sources.Editable(f.Sink.Filename) && p.Sources.Editable(found[0].Range().Filename) {
		return underline(found[0], nil)
	}
	return p.Editable(f.Sink, f.Site.Node)
}

// underline returns the first of some steps that lies in a list or object, or in an argument of several
// lines. Otherwise it returns the whole argument, or just its name if it takes several lines.
func underline(argument *hclsyntax.Attribute, steps []value.Step) hcl.Range {
	whole := argument.Range()
	isShort, isCollection := whole.Start.Line == whole.End.Line, false
	switch argument.Expr.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		isCollection = true
	}
	for _, step := range steps {
		if at := step.At.Range(); (isCollection || !isShort) && at.Overlaps(whole) && at.Start.Line == at.End.Line {
			return at
		}
	}
	if isShort {
		return whole
	}
	return argument.NameRange
}

// maxSwitches bounds the arguments that a trace names for switching a failure on.
const maxSwitches = 2

// switches lists the arguments of the call of the failing module that decide whether the plan gets to the
// failure, and do not carry the value: var.on in `var.on ? length(var.ids) : 0`, or in the block's count.
func switches(f *plan.Failure) []*hclsyntax.Attribute {
	node := f.Site.Node
	if node.Parent == nil {
		return nil
	}
	isOnTheWay := func(branch hclsyntax.Expression) bool {
		return slices.ContainsFunc(f.Steps, func(step value.Step) bool { return step.At.Range().Overlaps(branch.Range()) })
	}
	var deciders []hclsyntax.Expression
	for _, expr := range withLocals(node.Module, f.Site.Argument.Expr) {
		_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
			if c, ok := n.(*hclsyntax.ConditionalExpr); ok && (isOnTheWay(c.TrueResult) || isOnTheWay(c.FalseResult)) {
				deciders = append(deciders, c.Condition)
			}
			return nil
		})
	}
	if count := f.Site.Block.Count; count != nil && !f.Site.Demand.Repeats {
		deciders = append(deciders, count.Expr)
	}
	if forEach := f.Site.Block.ForEach; forEach != nil && !f.Site.Demand.Repeats {
		deciders = append(deciders, forEach.Expr)
	}
	var found []*hclsyntax.Attribute
	for _, expr := range withLocals(node.Module, deciders...) {
		for _, reference := range expr.Variables() {
			argument := node.Call.Body.Attributes[secondName(reference, "var")]
			carries := func(step value.Step) bool { return step.At.Range() == argument.Range() }
			if argument != nil && len(found) < maxSwitches && !slices.Contains(found, argument) &&
				!slices.ContainsFunc(f.Steps, carries) {
				found = append(found, argument)
			}
		}
	}
	return found
}

// withLocals returns some expressions, and after them those of the locals that they read, at any depth.
func withLocals(module *config.Module, exprs ...hclsyntax.Expression) []hclsyntax.Expression {
	seen := map[*config.Local]bool{nil: true}
	for i := 0; i < len(exprs); i++ {
		for _, reference := range exprs[i].Variables() {
			if local := module.Locals[secondName(reference, "local")]; !seen[local] && local.Expr != nil {
				exprs, seen[local] = append(exprs, local.Expr), true
			}
		}
	}
	return exprs
}

// switchSteps tells the arguments that switch a failure on.
func switchSteps(f *plan.Failure) (steps []diag.Step) {
	for _, argument := range switches(f) {
		text := argument.Name + " is set here, which makes the plan evaluate the part that fails"
		steps = append(steps, diag.Step{Range: underline(argument, nil), Message: text})
	}
	return steps
}

// attributeRead returns the attribute that later steps read of a whole resource, as name in
// `for s in x.all : s.name => s` or in var.secret.name, or "" if that is not plain.
func attributeRead(steps []value.Step) string {
	for _, step := range steps {
		reference, ok := step.At.(*hclsyntax.ScopeTraversalExpr)
		switch {
		case step.Kind == value.Output, step.Kind == value.Argument, step.Kind == value.ForSource:
		case !ok:
			return ""
		default:
			own := 1 // the steps that only say which value it is: here the symbol of a for expression
			if step.Kind == value.Reference {
				_, own = addrs.Parse(reference.Traversal)
			}
			last, ok := reference.Traversal[len(reference.Traversal)-1].(hcl.TraverseAttr)
			if ok && len(reference.Traversal) > own {
				return last.Name
			}
		}
	}
	return ""
}

// waitInputNote tells of an input for waiting in the module whose call has an entry of depends_on.
func waitInputNote(p *plan.Plan, entry value.Step) string {
	if node := p.World.Root.Find(entry.Module); node != nil && node.Module != nil {
		for _, call := range node.Module.Blocks {
			if call.Kind != config.Call || call.Syntax == nil || !call.Syntax.Range().Overlaps(entry.At.Range()) {
				continue
			}
			if called := node.Child(call).Module; called != nil && WaitInput(called) != nil {
				return "; the module has the input " + WaitInput(called).Name + " for waiting"
			}
		}
	}
	return ""
}
