package resource

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// comparison holds one argument of an object, with the blocks inside it, against what exists.
type comparison struct {
	*object
	old      *prior.Object
	argument string
}

// compare returns the planned change that one argument calls for, or nil if it is unchanged.
func (o *object) compare(name string, old *prior.Object) *plannedChange {
	at := field{name, name, o.schema.Attribute(name)}
	if !at.isArgument() {
		return nil
	}
	return comparison{o, old, name}.field(at, o.unignored(name, old), old.Argument(name))
}

func (o *object) isStrict() bool { return o.schema != nil && o.schema.Strict }

func (at field) isArgument() bool {
	return at.attribute == nil || at.attribute.Configurable && !at.attribute.WriteOnly
}

// effectOf says what a change of an argument does.
func (o *object) effectOf(name string) action {
	attribute := o.schema.Attribute(name)
	if attribute != nil && attribute.HasTwin && o.set(name) == nil {
		return alter
	}
	return actionOf(attribute.Overall())
}

func actionOf(change provider.Change) action {
	switch {
	case change == provider.Replaces:
		return replace
	case change.InPlace():
		return update
	}
	return alter
}

// field compares the value that the configuration gives with the one that the object has. Either may be nil.
func (c comparison) field(at field, given, held *value.Value) *plannedChange {
	a, isSet := at.attribute, given != nil && !given.IsNull()
	if c.planner.Base == nil && a.Upgrades(viewOf(held), isSet) {
		return nil
	}
	switch {
	case isSet && (a == nil || a.Nested == nil || !isEmpty(given)):
	case a == nil || a.HasTwin && a.Unset != provider.Defaulted || c.ignoresPart(c.argument) && !c.isStrict():
		return nil
	case a.Unset == provider.Defaulted:
		given = value.Of(a.Default)
	case a.Computed || a.Unset > provider.Defaulted:
		return nil
	default:
		given = value.UntypedNull
	}
	if blocks, ok := blocksOf(a, given); ok {
		if others, ok := blocksOf(a, held); ok {
			return c.blocks(at, blocks, others)
		}
	}
	survey := value.Examine(given)
	switch {
	case survey.Unknown != nil:
		return c.edited(at, a.Overall(), survey.Unknown.Trail, "is unknown", "")
	case survey.Unsure != nil:
		return &plannedChange{action: undecided, prior: c.old, cause: survey.Unsure}
	case slices.ContainsFunc(survey.Inputs, isPlanTime) && isPlanTime(given.Self()):
		return c.edited(at, a.Overall(), nil, "is the time of each plan", "")
	case slices.ContainsFunc(survey.Inputs, isPlanTime):
		return c.edited(at, a.Overall(), nil, "depends on the time of each plan", fmt.Sprintf("%s may come out as it did last time", at.path))
	}
	if at.name == at.path {
		given = c.asSet(at.name, given)
	}
	return c.values(at, given, held)
}

func isPlanTime(input *value.Input) bool {
	return input != nil && input.Name == funcs.PlanTimestamp+"()"
}

func isEmpty(v *value.Value) bool {
	v = v.Expand()
	return v.Kind == value.Composite && v.Shape().Sequence() && v.Len() == 0
}

// values compares two values that the plan knows.
func (c comparison) values(at field, given, held *value.Value) *plannedChange {
	a, change := at.attribute, at.attribute.Overall()
	if c.planner.Base != nil && held == nil && a != nil { // the base's blocks are as written
		held = value.UntypedNull
		if a.Unset == provider.Defaulted {
			held = value.Of(a.Default)
		} else if a.Computed || a.Unset > provider.Defaulted {
			held = c.filled(at)
		}
	}
	like := c.schema.Likeness(a)
	var doubt string
	switch result := c.old.Compare(given, held, like); {
	case result == prior.Same && like == provider.Identical && at.ty() == cty.DynamicPseudoType && isRetyped(given, held):
		return c.edited(at, change, nil, fmt.Sprintf("has another type than in %s", c.planner.priorName()), "")
	case result == prior.Same:
		return nil
	case result == prior.Undecided:
		return c.edited(at, change, nil, fmt.Sprintf("may differ from %s", c.planner.priorName()), fmt.Sprintf("whether %s of %s changes rests on values that are out of sight", at.path, c.address()))
	case like < provider.NothingMore || a != nil && change != provider.Unmeasured && c.isPlain(a, given, held):
	case c.planner.Base == nil && a != nil && (a.Rewritten || given.IsNull() && a.Change == provider.MayUpdate):
		return nil
	default:
		doubt = fmt.Sprintf("the provider may see no difference in %s", at.path)
	}
	return c.edited(at, change, nil, fmt.Sprintf("differs from %s", c.planner.priorName()), doubt)
}

// isPlain reports whether two values differ in a way that no provider would normalise away. A state may hold
// more than was configured, so only a base can show that something was removed.
func (c comparison) isPlain(a *provider.Attribute, given, held *value.Value) bool {
	now, before := plainView(given), plainView(held)
	switch {
	case c.planner.Base == nil:
		return a.PlainlyDiffers(now, before)
	case a.Nested == nil && (!now.IsWhollyKnown() || !before.IsWhollyKnown()):
		return true // the base was found to differ in a part that is written out
	}
	return a.PlainlyDiffers(now, before) || a.PlainlyDiffers(before, now)
}

func isRetyped(given, held *value.Value) bool {
	if held == nil || given.IsNull() || !given.Constant() || !held.Constant() || value.Examine(given, held).InexactType {
		return false
	}
	now, before := plainView(given).Type(), plainView(held).Type()
	return !now.HasDynamicTypes() && !before.HasDynamicTypes() && !now.Equals(before)
}

// blocksOf lists the blocks of a list, or the one of an object, if they can be told apart. A set of
// blocks is compared as one value.
func blocksOf(a *provider.Attribute, v *value.Value) ([]*value.Value, bool) {
	if a == nil || a.Nested == nil || a.Type.IsSetType() || a.Type.IsMapType() {
		return nil, false
	}
	if v == nil || v.IsNull() {
		return nil, true
	}
	if v = v.Expand(); v.Kind != value.Composite {
		return nil, false
	}
	blocks := []*value.Value{v}
	if v.Shape().Sequence() {
		blocks = v.Elements()
	}
	for i := range blocks {
		if blocks[i] = blocks[i].Expand(); blocks[i].Kind != value.Composite || !blocks[i].Shape().Keyed() {
			return nil, false
		}
	}
	return blocks, true
}

// blocks compares lists of blocks: their number, and each argument of those in the same position.
func (c comparison) blocks(at field, given, held []*value.Value) (result *plannedChange) {
	a := at.attribute
	if len(given) > 1 {
		now := value.NewSequence(value.Tuple, given)
		if c.planner.Base == nil && !now.MayHave(value.NotWhollyKnown) && c.old.Compare(now, value.NewSequence(value.Tuple, held), provider.Roughly) == prior.Same {
			return nil // a service may answer in another order
		}
	}
	// A service may add blocks of its own, and leave out those that say nothing.
	switch doubt := fmt.Sprintf("the provider may see no difference in %s", at.path); {
	case len(given) == len(held):
	case c.planner.Base == nil && len(given) == 0 && (a.Change == provider.Unmeasured || a.Change == provider.MayUpdate):
	case a.Change == provider.Unmeasured, c.planner.Base == nil && len(given) < len(held), len(held) == 0 && a.Unset != provider.Null,
		len(given) > len(held) && !a.PlainlyDiffers(plainView(given[len(held)]), cty.EmptyObjectVal):
		result = c.edited(at, a.Change, nil, fmt.Sprintf("differs from %s", c.planner.priorName()), doubt)
	default:
		result = c.edited(at, a.Change, nil, fmt.Sprintf("differs from %s", c.planner.priorName()), "")
	}
	for i, block := range given {
		if i >= len(held) {
			if unknown := value.Examine(block).Unknown; unknown != nil {
				result = worse(result, c.edited(at, a.Overall(), unknown.Trail, "is unknown", ""))
			}
			continue
		}
		for _, name := range a.Nested.Names {
			inner := field{name, at.path + "." + name, a.Nested.Attributes[name]}
			if now, before := block.Get(name), held[i].Get(name); inner.isArgument() && (now != nil || before != nil) {
				result = worse(result, c.field(inner, now, before))
			}
		}
	}
	return result
}

// edited is the update or replacement that a changed attribute calls for. The trail, if any, says why it
// changed.
func (c comparison) edited(at field, change provider.Change, trail *value.Trail, how, doubt string) *plannedChange {
	switch {
	case doubt != "":
	case change == provider.MayUpdate:
		doubt = fmt.Sprintf("the provider may see no difference in %s", at.path)
	case trail == nil && c.ignoresLess(c.argument, c.old):
		doubt = fmt.Sprintf("%s ignores changes to %s, so the object may have the new value already", c.planner.priorName(), c.argument)
	}
	effect := actionOf(change)
	if effect == replace && doubt != "" && !c.isStrict() {
		effect = alter
	}
	step := c.changeStep(effect, fmt.Sprintf("its %s %s", at.path, how), doubt)
	if c.planner.Base != nil && trail == nil {
		step.Note.Edit = func() (hcl.Range, bool) { return c.editBehindArgument(c.argument) }
	}
	return &plannedChange{action: effect, prior: c.old, cause: value.NewUnknown(cty.DynamicVal, trail.Then(step))}
}

// sensitivityChange returns the update that an engine plans when an argument becomes sensitive or ceases to be, or nil.
func (o *object) sensitivityChange(name string, old *prior.Object) *plannedChange {
	given, held, attribute := o.set(name), old.Argument(name), o.schema.Attribute(name)
	if attribute == nil || attribute.Sensitive || attribute.WriteOnly || held == nil || given == nil || given.Kind != value.Known || given.IsNull() {
		return nil
	}
	was, is := old.Sensitive(name) || held.Is(value.Sensitive), given.Is(value.Sensitive)
	if was == is || was && given.Is(value.Private) || held.Kind != value.Known {
		return nil // what comes from the state may have marks that we do not follow
	}
	return comparison{o, old, name}.edited(field{name, name, attribute}, provider.Updates, nil, fmt.Sprintf("differs in sensitivity from %s", o.planner.priorName()), "")
}

// viewOf is cty.NilVal for nil.
func viewOf(v *value.Value) cty.Value {
	if v == nil {
		return cty.NilVal
	}
	return v.Unmarked()
}

func plainView(v *value.Value) cty.Value {
	view, _ := v.View().UnmarkDeep()
	return view
}
