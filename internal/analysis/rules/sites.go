package rules

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// siteOf returns the site of an argument that is written directly in a block.
func siteOf(node *graph.Node, block *config.Block, argument *hclsyntax.Attribute) *plan.Site {
	return &plan.Site{Place: graph.Place{Node: node, Block: block}, Path: argument.Name, Argument: argument}
}

// eachValue makes a Judge of a demand on the value that a site has in each of its scopes.
func eachValue(demand func(*eval.Scope, *value.Value) *eval.Outcome) func(*eval.Instance, *plan.Site) []*eval.Outcome {
	return func(in *eval.Instance, site *plan.Site) []*eval.Outcome {
		return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
			return []*eval.Outcome{judgeValue(s.Value(site.Argument.Expr), site.Argument.Expr, func(v *value.Value) *eval.Outcome { return demand(s, v) })}
		})
	}
}

// plainText demands a known string or number that the engine may show.
func plainText(v *value.Value) *eval.Outcome {
	switch outcome := eval.JudgeScalar(v, cty.String, "it is not a string or a number"); {
	case outcome.Problem != "":
		return outcome
	case v.Is(value.Sensitive):
		return eval.Refuse(value.SensitiveValue, v, "the engine would have to show it")
	case v.Is(value.Ephemeral):
		return eval.Refuse(value.InvalidValue, v, "it is ephemeral, so it may differ between plan and apply")
	}
	return &eval.Outcome{}
}

// evaluated leaves out the sites in a provider block that the engine never configures.
func evaluated(judge func(*eval.Instance, *plan.Site) []*eval.Outcome) func(*eval.Instance, *plan.Site) []*eval.Outcome {
	return func(in *eval.Instance, site *plan.Site) []*eval.Outcome {
		outcomes := judge(in, site)
		refused := slices.ContainsFunc(outcomes, func(o *eval.Outcome) bool { return o.Problem != "" })
		if refused && site.Block.Kind == config.ProviderBlock && !site.Node.UsesProvider(site.Block.Name) {
			return []*eval.Outcome{{NotReached: true}}
		}
		return outcomes
	}
}

// judgeValue decides on the value of an expression from what a demand makes of each of its arms. An
// error in another declaration is left to that one.
func judgeValue(v *value.Value, expr hclsyntax.Expression, demand func(*value.Value) *eval.Outcome) *eval.Outcome {
	return eval.Combine(v, func(arm *value.Value) *eval.Outcome {
		switch {
		case arm.Kind == value.Failed && arm.Fault().Problem != value.Possible && !arm.Fault().Fatal:
			return eval.Broken(arm)
		case arm.Kind == value.Failed || arm.Kind == value.Unsure:
			return &eval.Outcome{}
		}
		outcome := demand(arm)
		outcome.Sink = cmp.Or(outcome.Sink, expr.Range())
		return outcome
	})
}

// accept is the demand of an argument that takes any value.
func accept(*value.Value) *eval.Outcome { return &eval.Outcome{} }

// siteAround returns a site that is no expression, such as a block's header.
func siteAround(node *graph.Node, block *config.Block, path string, at hcl.Range) *plan.Site {
	return siteOf(node, block, config.ArgumentOf(path, &hclsyntax.LiteralValueExpr{SrcRange: at}))
}

// refuseSite is the outcome of a site that fails as a whole.
func refuseSite(site *plan.Site, problem value.Problem, why string, trail *value.Trail) []*eval.Outcome {
	return []*eval.Outcome{{Problem: problem, Why: why, Trail: trail, Sink: site.Argument.Range()}}
}

// staticDemand is that of the sites with a Refusal.
var staticDemand = &plan.Demand{
	RecheckAlways: true,
	Judge:         func(_ *eval.Instance, site *plan.Site) []*eval.Outcome { return []*eval.Outcome{site.Refusal} },
}
