package problem

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// Problem is a finding with the code that it is about.
type Problem struct {
	diag.Finding
	*Scope
	// Path has the called modules from the root down to the sink.
	Path []*Module
}

// IsHint reports whether the finding is about a reusable module's input, and has no caller.
func (p *Problem) IsHint() bool {
	return p.Code == rules.FragileInput || p.Code == rules.NullableInput
}

// SiteExpr returns the failing argument's expression, or nil if it cannot be edited.
func (p *Problem) SiteExpr() hclsyntax.Expression {
	if argument, ok := p.NodeAt(p.Site).(*hclsyntax.Attribute); ok && p.Editable(p.Site) {
		return argument.Expr
	}
	return nil
}

// Hop returns the index of the first hop of one of the kinds, or -1.
func (p *Problem) Hop(kinds ...value.StepKind) int {
	return slices.IndexFunc(p.Hops, func(hop diag.Hop) bool { return slices.Contains(kinds, hop.Kind) })
}

// ExpressionsAt lists the editable expressions of the hops of some kinds, from the origin on.
func (p *Problem) ExpressionsAt(kinds ...value.StepKind) []hclsyntax.Expression {
	var found []hclsyntax.Expression
	for _, hop := range p.Hops {
		if slices.Contains(kinds, hop.Kind) && p.Editable(hop.Range) {
			if expr := p.ExprAt(hop.Range); expr != nil && !slices.Contains(found, expr) {
				found = append(found, expr)
			}
		}
	}
	return found
}

// Carries reports whether the failing value passes through a reference in an expression.
func (p *Problem) Carries(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(p.Hops, func(hop diag.Hop) bool {
		return hop.Kind == value.Reference && syntax.Covers(expr.Range(), hop.Range)
	})
}

// AssumingNothing returns the problem without its hops, so that no value counts as the one that fails.
func (p *Problem) AssumingNothing() *Problem {
	cautious := *p
	cautious.Hops = nil
	return &cautious
}

// ArgumentFor returns the editable argument by which the failing value enters a variable, or nil.
func (p *Problem) ArgumentFor(module *Module, name string) *hclsyntax.Attribute {
	for _, hop := range slices.Backward(p.Hops) {
		if hop.Kind == value.Argument && hop.Dir == module.Dir && hop.Name == name && p.Editable(hop.Range) {
			argument, _ := p.NodeAt(hop.Range).(*hclsyntax.Attribute)
			return argument
		}
	}
	return nil
}

// CannotFail reports whether an expression has a value whatever the inputs.
func (p *Problem) CannotFail(expr hclsyntax.Expression) bool {
	// Without a schema nothing says that an attribute exists, but the failing value came through it.
	if block, _ := p.BlockOf(expr); block != nil && p.Carries(expr) && p.ReadsOwnAttribute(expr) && !syntax.IsSplat(expr) {
		return block.Count == nil && block.ForEach == nil && block.Enabled == nil
	}
	return p.facts(expr).neverFails
}
