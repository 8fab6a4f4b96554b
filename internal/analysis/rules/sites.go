package rules

import (
	"cmp"
	"slices"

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
			return []*eval.Outcome{{Waived: true}}
		}
		return outcomes
	}
}

// sitesAmong returns the sites at those positions of a module that the plan may get to and that a
// rule has doubts about. After an edit, the earlier answer stands where nothing that it read has changed.
func sitesAmong(p *Pass, node *graph.Node, dynamic bool, doubtful func(config.Position) bool) []*plan.Site {
	touched := p.Earlier == nil || p.Earlier.Touches(node)
	var had Paths
	if p.Earlier != nil {
		had = p.Earlier.SitesIn(node)
	}
	if !touched && len(had) == 0 {
		return nil
	}
	var last *config.Block
	var reached bool
	inReach := func(block *config.Block) bool {
		if dynamic {
			block = anyBlock // validation looks at a block whatever its count
		}
		if block != last {
			last, reached = block, p.Next.Reaches(node, block)
		}
		return reached
	}
	if p.Earlier == nil && !inReach(anyBlock) {
		return nil
	}
	var asked graph.Place
	var edited bool
	stands := func(at config.Position) bool {
		if place := plan.PlaceAt(node, at); touched && place != asked {
			asked, edited = place, p.Earlier.Reaches(place)
		}
		return !edited
	}
	var sites []*plan.Site
	for _, at := range config.Positions(node.Module) {
		if (at.Role == config.DynamicForEach) != dynamic || at.Block.Kind == config.Action && !p.Engine.Rules().Actions || !p.wants(at.Block) {
			continue
		}
		switch {
		case p.Earlier != nil && stands(at):
			if had[at.Block.Address][at.Path] {
				sites = append(sites, plan.SiteAt(node, at))
			}
		case inReach(at.Block) && doubtful(at):
			sites = append(sites, plan.SiteAt(node, at))
		}
	}
	return sites
}

// anyBlock has an instance wherever its module has.
var anyBlock = &config.Block{}

// judgeValue decides on the value of an expression from what a demand makes of each of its arms. A
// null that breaks another declaration is left to that one.
func judgeValue(v *value.Value, expr hclsyntax.Expression, demand func(*value.Value) *eval.Outcome) *eval.Outcome {
	outcome := eval.Combine(v, func(arm *value.Value) *eval.Outcome {
		switch {
		case arm.Kind == value.Failed && arm.Fault().FromNull() && !arm.Fault().Fatal:
			return eval.Broken(arm)
		case arm.Kind == value.Failed || arm.Kind == value.Unsure:
			return &eval.Outcome{}
		}
		outcome := demand(arm)
		outcome.Sink = cmp.Or(outcome.Sink, expr.Range())
		return outcome
	})
	outcome.Delicate = outcome.Delicate || hasLogic(expr)
	return outcome
}
