package main

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// maxAttributes is the expanded size above which a plan takes seconds, so that a type gets only one.
const maxAttributes = 4000

// planner plans a new object with the given arguments, and returns the planned object.
type planner func(arguments) (planned cty.Value, ok bool)

// resource is a new object under measurement.
type resource struct {
	schema *provider.Schema
	plan   planner
	valid  samples
	// base holds the fewest arguments that plan, as many of them known as the provider accepts.
	base    arguments
	planned cty.Value
}

// measureCreation replaces the guesses in schema with what the provider plans for a new object.
// It returns the fewest arguments that plan, or nil.
func measureCreation(schema *provider.Schema, valid samples, plan planner) arguments {
	r := &resource{schema: schema, plan: plan, valid: valid}
	if !r.findBase() {
		return nil
	}
	r.classifyUnset()
	if isVast(schema) {
		return r.base
	}
	r.findInfluences()
	blocks := r.measureBlocks()
	// Engines let only the legacy SDK plan something other than what is configured.
	if schema.Legacy {
		r.findRewritten()
		r.findFilledWhenEmpty()
		r.findSwitches(blocks)
	}
	return r.base
}

// try adopts set as the base if it plans.
func (r *resource) try(set arguments) bool {
	planned, ok := r.plan(set)
	if ok {
		r.base, r.planned = set, planned
	}
	return ok
}

// findBase looks for arguments with which the resource plans.
func (r *resource) findBase() bool {
	required := namesWhere(r.schema, isRequired)
	known := arguments{}.with(r.schema, sampleTexts[0], required...)
	if r.try(r.valid.required(r.schema)) || r.try(known) {
		return true
	}
	unknown := known.with(r.schema, unknownText, required...)
	withText := func(text cty.Value) bool { return r.try(known.with(r.schema, text, required...)) }
	if !r.try(unknown) && !slices.ContainsFunc(sampleTexts[1:], withText) && !r.addOptional(known, unknown) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(r.base)) {
		for _, text := range sampleTexts {
			if r.base[name].IsWhollyKnown() || r.try(r.base.with(r.schema, text, name)) {
				break
			}
		}
	}
	return true
}

// addOptional finds a base for a type that needs some of its optional arguments.
func (r *resource) addOptional(known, unknown arguments) bool {
	optional := namesWhere(r.schema, isOptional)
	for _, name := range optional {
		if r.try(known.with(r.schema, sampleTexts[0], name)) || r.try(unknown.with(r.schema, unknownText, name)) {
			return true
		}
	}
	simple := slices.DeleteFunc(optional, func(name string) bool { return r.schema.Attributes[name].Nested != nil })
	if !r.try(unknown.with(r.schema, unknownText, simple...)) {
		return false
	}
	for _, name := range simple {
		fewer := maps.Clone(r.base)
		delete(fewer, name)
		r.try(fewer)
	}
	return true
}

func (r *resource) classifyUnset() {
	r.schema.Measured = true
	unset := slices.DeleteFunc(slices.Clone(r.schema.Names), r.base.has)
	allKnown := cty.ObjectVal(r.base).IsWhollyKnown()
	for _, name := range unset {
		attribute := r.schema.Attributes[name]
		classify(attribute, r.schema.Legacy, r.planned.GetAttr(name))
		// Had it accepted known arguments, the provider might have filled in a default.
		if !allKnown && attribute.Unset == provider.Unknown && attribute.Configurable && name != "id" {
			attribute.Unset = provider.AssumedUnknown
		}
	}
}

// findInfluences finds the attributes that depend on an argument.
func (r *resource) findInfluences() {
	r.findDerived()
	unset := slices.DeleteFunc(slices.Clone(r.schema.Names), r.base.has)
	var plain, computed []string
	for _, name := range unset {
		switch attribute := r.schema.Attributes[name]; {
		case !isOptional(attribute) || name == "id" || name == "timeouts":
		case !attribute.Computed && r.planned.GetAttr(name).IsKnown():
			plain = append(plain, name)
		case attribute.Unset != provider.Filled: // those are settings, such as region
			computed = append(computed, name)
		}
	}
	r.vary(plain)
	r.varyComputed(computed)
	r.tryVariants()
	r.obscure(slices.DeleteFunc(unset, func(name string) bool {
		attribute := r.schema.Attributes[name]
		return !isOptional(attribute) || name == "id" || attribute.Nested != nil || !holdsText(attribute)
	}))
}

// findDerived makes the base's arguments unknown. What turns unknown with one is worked out from it.
func (r *resource) findDerived() {
	halving(slices.Sorted(maps.Keys(r.base)), func(group []string) bool {
		planned, ok := r.plan(r.base.with(r.schema, unknownText, group...))
		if !ok {
			return false
		}
		changed := r.changed(planned, r.base)
		if len(group) > 1 {
			return len(changed) == 0
		}
		for _, name := range changed {
			attribute := r.schema.Attributes[name]
			if !planned.GetAttr(name).IsKnown() && r.planned.GetAttr(name).IsKnown() {
				attribute.Unset, attribute.Default = provider.Unknown, cty.NilVal
				attribute.KnownGiven = append(attribute.KnownGiven, group[0])
			} else if len(attribute.KnownGiven) == 0 {
				fill(attribute)
			}
		}
		return true
	})
}

// varyComputed is vary for computed arguments, where setting one hides what another does to it.
// Splitting them by each bit of their index sets every one without every other at least once.
func (r *resource) varyComputed(names []string) {
	for bit := 1; bit < len(names); bit <<= 1 {
		var sides [2][]string
		for i, name := range names {
			sides[min(i&bit, 1)] = append(sides[min(i&bit, 1)], name)
		}
		r.vary(sides[0])
		r.vary(sides[1])
	}
	if len(names) == 1 {
		r.vary(names)
	}
}

// obscure makes optional arguments unknown, and halves the group until it has found each one that
// takes a computed attribute with it.
func (r *resource) obscure(names []string) {
	if len(names) == 0 {
		return
	}
	set := maps.Clone(r.base)
	for _, name := range names {
		set[name] = holding(r.schema.Attributes[name].Type, unknownText)
	}
	planned, ok := r.plan(set)
	var lost []string
	if ok {
		lost = slices.DeleteFunc(r.changed(planned, set), func(name string) bool {
			return !r.schema.Attributes[name].Computed || !r.planned.GetAttr(name).IsKnown() || planned.GetAttr(name).IsKnown()
		})
	}
	if len(names) > 1 && (!ok || len(lost) > 0) {
		r.obscure(names[:len(names)/2])
		r.obscure(names[len(names)/2:])
		return
	}
	for _, name := range lost {
		r.schema.Attributes[name].UnknownGiven = append(r.schema.Attributes[name].UnknownGiven, names[0])
	}
}

// vary sets optional arguments, and halves the group until it has found each one that changes another attribute.
func (r *resource) vary(names []string) {
	if len(names) == 0 {
		return
	}
	if len(names) > 1 {
		set := r.varied(sampleTexts[0], names)
		if planned, ok := r.plan(set); !ok || len(r.changed(planned, set)) > 0 {
			r.vary(names[:len(names)/2])
			r.vary(names[len(names)/2:])
		}
		return
	}
	texts := sampleTexts
	if !holdsText(r.schema.Attributes[names[0]]) {
		texts = texts[:1]
	}
	for _, text := range texts {
		set := r.varied(text, names)
		planned, ok := r.plan(set)
		if !ok {
			continue
		}
		r.noteInfluence(names[0], planned, set)
		return
	}
}

// noteInfluence records what one argument did to the other attributes of a plan.
func (r *resource) noteInfluence(argument string, planned cty.Value, set arguments) {
	for _, name := range r.changed(planned, set) {
		switch attribute := r.schema.Attributes[name]; {
		case slices.Contains(attribute.KnownGiven, argument):
		case !r.planned.GetAttr(name).IsKnown() && planned.GetAttr(name).IsKnown():
			attribute.KnownGiven = append(attribute.KnownGiven, argument)
		case attribute.Unset == provider.Null || attribute.Unset == provider.Defaulted:
			fill(attribute)
		}
	}
}

// varied returns the base with names set to something other than their defaults.
func (r *resource) varied(text cty.Value, names []string) arguments {
	set := r.base.with(r.schema, text, names...)
	for _, name := range names {
		if r.planned.GetAttr(name).RawEquals(cty.True) {
			set[name] = cty.False
		}
	}
	return set
}

// changed lists the attributes outside set that differ from the base plan.
func (r *resource) changed(planned cty.Value, set arguments) []string {
	return slices.DeleteFunc(slices.Clone(r.schema.Names), func(name string) bool {
		return set.has(name) || planned.GetAttr(name).RawEquals(r.planned.GetAttr(name))
	})
}

func holdsText(a *provider.Attribute) bool {
	return a.Type == cty.String || a.Type.IsCollectionType() && a.Type.ElementType() == cty.String
}

func isVast(schema *provider.Schema) bool { return expandedSize(schema) > maxAttributes }

func expandedSize(schema *provider.Schema) int {
	size := len(schema.Attributes)
	for _, attribute := range schema.Attributes {
		if attribute.Nested != nil {
			size += expandedSize(attribute.Nested)
		}
	}
	return size
}
