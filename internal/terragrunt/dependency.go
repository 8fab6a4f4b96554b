package terragrunt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// dependency has the blocks of one name, which a deep merge joins. The strongest is last.
type dependency []block

// dependencies is the value of the name dependency.
func (c *configuration) dependencies() *value.Value {
	byName := map[string]dependency{}
	// Terragrunt lays what it has so far over each include, from the last to the first.
	for _, layer := range slices.Backward(c.merged()) {
		for _, b := range layer.blocks("dependency") {
			if stronger := byName[b.label]; stronger == nil || layer.strategy == "deep" {
				byName[b.label] = append(dependency{b}, stronger...)
			}
		}
	}
	return object(slices.Sorted(maps.Keys(byName)), func(name string) *value.Value {
		return openObject([]string{"outputs"}, func(string) *value.Value { return c.outputs(byName[name]) })
	})
}

// outputs are those of another unit's last apply, which the plan has, or else the mocks.
func (c *configuration) outputs(d dependency) *value.Value {
	hasNone := c.FirstApply || is(d.get("skip_outputs"), cty.True)
	if is(d.get("enabled"), cty.False) || hasNone && d.allowsMocks() {
		return d.mocks()
	}
	return opaque
}

// get evaluates the strongest argument of a name, or returns nil.
func (d dependency) get(name string) *value.Value {
	for _, b := range slices.Backward(d) {
		if v := b.get(name); v != nil {
			return v
		}
	}
	return nil
}

// allowsMocks reports whether they may stand in for a plan. An empty list of commands allows all.
func (d dependency) allowsMocks() bool {
	var allowed []string
	for _, b := range d {
		commands, inSight := textList(b.get("mock_outputs_allowed_terraform_commands"))
		if !inSight {
			return false
		}
		allowed = append(allowed, commands...)
	}
	return len(allowed) == 0 || slices.Contains(allowed, "plan")
}

func (d dependency) mocks() *value.Value {
	var merged *value.Value
	for _, b := range d {
		switch own := b.get("mock_outputs"); {
		case merged == nil:
			merged = own
		case own != nil:
			weaker, wasPrivate := export(merged)
			stronger, isPrivate := export(own)
			merged = Input{Value: mergeDeeply(weaker, stronger), Private: wasPrivate || isPrivate}.value()
		}
	}
	return cmp.Or(merged, opaque)
}
