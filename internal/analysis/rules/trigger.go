package rules

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/value"
)

// UnknownTrigger is the condition of an action_trigger that is not known. A null one counts as false
// (trigger-condition-null).
const UnknownTrigger diag.Code = "unknown-trigger"

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownTrigger: "The condition of an action trigger is not known until apply",
	},
	Sites: triggerConditions,
	Demand: &plan.Demand{
		Codes:                map[value.Problem]diag.Code{value.UnknownValue: UnknownTrigger, value.NullValue: NullOperand},
		Heading:              "Condition must be known",
		Judge:                judgeTrigger,
		RecheckOnAnyResource: true,
		Advice:               map[value.Problem]string{value.UnknownValue: "Decide it from variables, or from arguments that are written in the configuration."},
	},
})

func triggerConditions(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, block := range node.Module.Blocks {
		for _, trigger := range block.Triggers {
			if condition := trigger.Body.Attributes["condition"]; condition != nil && p.Next.Rules.Actions && !block.Broken && p.wants(block) {
				site := siteOf(node, block, condition)
				site.Path, sites = "action_trigger.condition", append(sites, site)
			}
		}
	}
	return sites
}

// judgeTrigger demands a known condition of the instances for which one of the trigger's events happens.
func judgeTrigger(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if in.Evaluator().Phase == eval.Validation {
		return nil
	}
	triggers := site.Block.Triggers
	trigger := triggers[slices.IndexFunc(triggers, func(b *hclsyntax.Block) bool { return b.Body.Attributes["condition"] == site.Argument })]
	var events []string
	if listed := trigger.Body.Attributes["events"]; listed != nil {
		for _, event := range graph.References(listed) {
			events = append(events, event.RootName())
		}
	}
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		action, cause := resource.Action(in, site.Block, s.Position())
		if !slices.Contains(events, "before_"+action) && !slices.Contains(events, "after_"+action) {
			return []*eval.Outcome{{NotReached: true}}
		}
		outcome := judgeValue(s.Value(site.Argument.Expr), site.Argument.Expr, func(v *value.Value) *eval.Outcome {
			if v.Kind == value.Unknown {
				return eval.Refuse(value.UnknownValue, v, "")
			}
			return &eval.Outcome{}
		})
		if outcome.Problem != "" && outcome.Problem != value.UnknownValue {
			outcome.Trail = outcome.Trail.Concat(cause.Trail) // it fails only because of that change
		}
		return []*eval.Outcome{outcome}
	})
}
