package analysis

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Inspect describes the declaration, reference or module argument at a byte offset of a file.
func Inspect(ctx context.Context, target *Target, path string, offset int) ([]diag.Insight, error) {
	a := newAnalyzer(ctx, target)
	var insights []diag.Insight
	var contract *subject
	a.world.Root.Walk(func(node *eval.Node) {
		if fileOf(node.Module, path) == nil {
			return
		}
		s := subjectAt(node, cursor{path, offset})
		if s == nil {
			return
		}
		if s.variable != nil && contract == nil {
			contract = s
		}
		if s.variable == nil || s.owner.Parent != nil || !a.Reusable {
			insights = append(insights, a.insights(node, s)...)
		}
	})
	if contract != nil {
		insights = append(insights, a.contractInsight(ctx, contract))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return insights, nil
}

type cursor struct {
	path   string
	offset int
}

func (c cursor) in(span hcl.Range) bool {
	return span.Filename == c.path && span.Start.Byte <= c.offset && c.offset <= span.End.Byte
}

// subject is what the cursor is on.
type subject struct {
	at   hcl.Range
	name string
	// owner is the module in whose instances evaluate, or data, is to be looked at.
	owner    *eval.Node
	evaluate func(*eval.Instance) *value.Value
	data     *config.Block
	variable *config.Variable
}

func variableSubject(at hcl.Range, owner *eval.Node, variable *config.Variable) *subject {
	return &subject{
		at: at, name: "var." + variable.Name, owner: owner, variable: variable,
		evaluate: func(in *eval.Instance) *value.Value { return in.Variable(variable) },
	}
}

func subjectAt(node *eval.Node, c cursor) *subject {
	module := node.Module
	var syntax []hclsyntax.Node
	for _, variable := range module.Variables {
		if c.in(variable.Header) && !variable.Broken {
			return variableSubject(variable.Header, node, variable)
		}
	}
	for _, local := range module.Locals {
		if c.in(local.NameRange) {
			return &subject{at: local.NameRange, name: "local." + local.Name, owner: node, evaluate: func(in *eval.Instance) *value.Value { return in.Local(local) }}
		}
		if local.Expr != nil && c.in(local.Expr.Range()) {
			syntax = append(syntax, local.Expr)
		}
	}
	for _, output := range module.Outputs {
		if c.in(output.Header) {
			return &subject{at: output.Header, name: "output " + output.Name, owner: node, evaluate: func(in *eval.Instance) *value.Value { return in.Output(output) }}
		}
		if output.Expr != nil && c.in(output.Expr.Range()) {
			syntax = append(syntax, output.Expr)
		}
	}
	for _, block := range module.Blocks {
		if s := blockSubject(node, block, c); s != nil {
			return s
		}
		if !block.Broken && block.Syntax != nil && c.in(block.Syntax.Range()) {
			syntax = append(syntax, block.Syntax)
		}
	}
	for _, traversal := range eval.References(syntax...) {
		if c.in(traversal.SourceRange()) {
			return referenceSubject(node, traversal)
		}
	}
	return nil
}

func blockSubject(node *eval.Node, block *config.Block, c cursor) *subject {
	switch {
	case block.Broken:
	case block.Kind == config.Data && c.in(block.Header):
		return &subject{at: block.Header, name: block.Address, owner: node, data: block}
	case block.Kind == config.Call:
		for name, argument := range block.Body.Attributes {
			if !c.in(argument.NameRange) {
				continue
			}
			if child := node.Child(block); child.Module != nil && child.Module.Variables[name] != nil {
				return variableSubject(argument.NameRange, child, child.Module.Variables[name])
			}
		}
	}
	return nil
}

func referenceSubject(node *eval.Node, traversal hcl.Traversal) *subject {
	at := traversal.SourceRange()
	s := &subject{at: at, name: string(fileOf(node.Module, at.Filename).Slice(at)), owner: node}
	s.evaluate = func(in *eval.Instance) *value.Value {
		return in.Evaluate(&hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: at})
	}
	if variable := node.Module.Variables[strings.TrimPrefix(s.name, "var.")]; variable != nil && traversal.RootName() == "var" {
		return variableSubject(at, node, variable)
	}
	if block, _ := eval.BlockOf(node.Module, traversal); block == nil && traversal.RootName() != "var" && traversal.RootName() != "local" {
		return nil
	}
	return s
}

// insights describes a subject in each instance of its module, leaving out repeats.
func (a *analyzer) insights(node *eval.Node, s *subject) []diag.Insight {
	var insights []diag.Insight
	add := func(text string, trace []diag.Step) {
		if len(insights) < few && !slices.ContainsFunc(insights, func(other diag.Insight) bool { return other.Text == text }) {
			insights = append(insights, diag.Insight{Range: s.at, Subject: s.name, Root: a.Module.Dir, Caller: node.Address(), Text: text, Trace: trace})
		}
	}
	for _, in := range a.plan.Instances(s.owner) {
		if s.data == nil {
			add(a.describeValue(s.evaluate(in)))
			continue
		}
		for _, cause := range in.Deferrals(s.data) {
			add(a.describeRead(cause))
		}
	}
	if len(insights) == 0 {
		add("It has no instances, so the plan does not evaluate it.", nil)
	}
	return insights
}

func (a *analyzer) describeValue(v *value.Value) (string, []diag.Step) {
	if v.Kind == value.Failed {
		return sentence("It cannot be evaluated: " + v.Fault().Text), a.narrate(eval.Null, v.Trail.Steps())
	}
	survey := value.Examine(v)
	inputs := survey.Inputs.Only(value.Variable, value.Reading, value.Fixed)
	switch {
	case v.Kind == value.Unknown && v.NotNull():
		return a.describeUnknown("Known only after apply, except that it is not null", v)
	case v.Kind == value.Unknown:
		return a.describeUnknown("Known only after apply", v)
	case survey.Unknown != nil && v.Shape() == value.Set:
		return a.describeUnknown("A set with elements that are known only after apply", survey.Unknown)
	case survey.Unknown != nil && v.Shape().Keyed():
		return a.describeUnknown("Its keys are known at plan time, but some values only after apply", survey.Unknown)
	case survey.Unknown != nil:
		return a.describeUnknown("Its length is known at plan time, but some elements only after apply", survey.Unknown)
	case survey.Suspect != nil:
		return a.describeUnknown("For some inputs it is wholly or partly known only after apply"+decidedBy(inputs), survey.Suspect)
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Detail, nil
	case survey.Opaque:
		return "Known at plan time" + decidedBy(inputs) + ".", inputSteps(inputs)
	case survey.Marks != 0:
		return "Known at plan time. Its value is not shown, as it derives from state or from something sensitive.", nil
	}
	return "Known at plan time: " + show(v.Unmarked()), nil
}

func (a *analyzer) describeUnknown(text string, unknown *value.Value) (string, []diag.Step) {
	steps := unknown.Trail.Steps()
	if unknown.Trail.Doubtful() {
		text += ", as far as can be told"
	}
	if why := a.whyUnknown(steps, false); why != "" {
		text += ". " + why
	}
	return sentence(text), a.narrate(eval.Unknown, steps)
}

func (a *analyzer) describeRead(cause *value.Value) (string, []diag.Step) {
	if cause == nil {
		return "Read during the plan, so its results are known.", nil
	}
	switch survey := value.Examine(cause); {
	case survey.Unknown != nil:
		return "Read only during apply, so its results are unknown.", a.narrate(eval.Unknown, survey.Unknown.Trail.Steps())
	case survey.Suspect != nil:
		return "For some inputs it is read only during apply" + decidedBy(cause.Inputs) + ".", a.narrate(eval.Unknown, survey.Suspect.Trail.Steps())
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Detail, nil
	}
	return a.describeRead(nil)
}

// contractInsight analyses the variable's module by itself, as any caller would meet it.
func (a *analyzer) contractInsight(ctx context.Context, s *subject) diag.Insight {
	alone := newAnalyzer(ctx, &Target{
		Module: s.owner.Module, Reusable: true, Engine: a.Engine, Providers: a.Providers,
		Sources: sourcesBelow{a.Sources, s.owner.Key},
	})
	alone.world.Root.Walk(alone.visit)
	text, trace := alone.contract(s.variable)
	return diag.Insight{Range: s.at, Subject: s.name, Text: text, Trace: trace}
}

// sourcesBelow finds the callees of a module that is analysed as if it were the root.
type sourcesBelow struct {
	Sources
	key string
}

func (s sourcesBelow) Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	return s.Sources.Callee(caller, call, eval.Qualify(s.key, key))
}
