package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Exclusion returns the place that keeps Terragrunt from planning the unit, if there is one.
// A feature flag or an environment variable in its condition has its default.
func (u *Unit) Exclusion() (hcl.Range, bool) {
	for _, layer := range slices.Backward(u.top.merged()) {
		// Releases before 1.0 had this argument.
		if skip := layer.body.Attributes["skip"]; skip != nil {
			return skip.Range(), is(layer.withDefaults().evaluate(skip.Expr), cty.True)
		}
		if len(layer.blocks("exclude")) > 0 {
			settings := layer.withDefaults().blocks("exclude")[0]
			condition := settings.Attributes["if"]
			if condition == nil {
				break
			}
			return condition.Range(), is(settings.get("if"), cty.True) && u.excludesPlan(settings)
		}
	}
	return hcl.Range{}, false
}

// excludesPlan reads an exclude block whose condition holds. `run --all` leaves the unit out, and a run
// of the one unit stops only with no_run.
func (u *Unit) excludesPlan(settings block) bool {
	if u.Exact && !is(settings.get("no_run"), cty.True) {
		return false
	}
	actions, _ := textList(settings.get("actions"))
	return slices.ContainsFunc(actions, func(action string) bool {
		return action == "plan" || action == "all" || action == "all_except_output"
	})
}
