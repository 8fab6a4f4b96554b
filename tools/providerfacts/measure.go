package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

const (
	// maxBlocks limits the nested blocks measured in one type, shallowest first.
	maxBlocks = 40
	// maxAttributes is the expanded size above which each plan is too slow to measure nested blocks.
	maxAttributes = 4000
	// maxCrashes limits how often one type may cost a restart of its provider.
	maxCrashes = 12
)

// planner plans one block with the given arguments, and returns the planned object.
type planner func(arguments) (planned cty.Value, ok bool)

// measureType replaces the guesses in schema with what the provider plans, where it will.
func measureType(ctx context.Context, server *plugin, typeName string, schema *provider.Schema) error {
	var fatal, first error
	crashes := 0
	measure(schema, func(set arguments) (cty.Value, bool) {
		if fatal != nil || crashes >= maxCrashes {
			return cty.NilVal, false
		}
		planned, legacy, err := server.planCreate(ctx, typeName, schema.Type, set.object(schema))
		switch {
		case err == nil:
			schema.Legacy = legacy
		case errors.Is(err, errCrashed):
			slog.Debug("provider crashed", "type", typeName, "error", err)
			crashes++
			if !server.configured() && !schema.Measured {
				crashes = maxCrashes // it crashes for want of settings, whatever the arguments
			}
		case !errors.Is(err, errRefused):
			fatal = err
		}
		if first == nil {
			first = err
		}
		return planned, err == nil
	})
	if !schema.Measured {
		slog.Debug("not measured", "type", typeName, "error", first)
	}
	return fatal
}

// block is a resource, or one of its nested blocks, under measurement.
type block struct {
	schema *provider.Schema
	plan   planner
	// base holds the fewest arguments that plan, as many of them known as the provider accepts.
	base    arguments
	planned cty.Value
}

func measure(schema *provider.Schema, plan planner) {
	resource := &block{schema: schema, plan: plan}
	if !resource.findBase() {
		return
	}
	resource.measureResource()

	blocks := []*block{resource}
	if expandedSize(schema) <= maxAttributes {
		for i := 0; i < len(blocks); i++ {
			for _, name := range blocks[i].schema.Names {
				attribute := blocks[i].schema.Attributes[name]
				// Providers never look at timeouts during a plan, and nearly every type has them.
				if len(blocks) > maxBlocks || attribute.Nested == nil || !isSettable(attribute) || name == "timeouts" {
					continue
				}
				if child := blocks[i].child(name); child.measureNested() {
					blocks = append(blocks, child)
				}
			}
		}
	}
	// Engines let only the legacy SDK plan something other than what is configured.
	if schema.Legacy {
		for _, b := range blocks {
			for _, text := range untidyTexts {
				b.findRewritten(namesWhere(b.schema, func(a *provider.Attribute) bool { return isSettable(a) && holdsText(a) }), text)
			}
		}
	}
}

// try adopts set as the base if it plans.
func (b *block) try(set arguments) bool {
	planned, ok := b.plan(set)
	if ok {
		b.base, b.planned = set, planned
	}
	return ok
}

// findBase looks for arguments with which the resource plans.
func (b *block) findBase() bool {
	required := namesWhere(b.schema, isRequired)
	known := arguments{}.with(b.schema, sampleTexts[0], required...)
	if b.try(known) {
		return true
	}
	unknown := known.with(b.schema, unknownText, required...)
	withText := func(text cty.Value) bool { return b.try(known.with(b.schema, text, required...)) }
	if !b.try(unknown) && !slices.ContainsFunc(sampleTexts[1:], withText) && !b.addOptional(known, unknown) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(b.base)) {
		for _, text := range sampleTexts {
			if b.base[name].IsWhollyKnown() || b.try(b.base.with(b.schema, text, name)) {
				break
			}
		}
	}
	return true
}

// addOptional finds a base for a type that needs some of its optional arguments.
func (b *block) addOptional(known, unknown arguments) bool {
	optional := namesWhere(b.schema, isOptional)
	for _, name := range optional {
		if b.try(known.with(b.schema, sampleTexts[0], name)) || b.try(unknown.with(b.schema, unknownText, name)) {
			return true
		}
	}
	simple := slices.DeleteFunc(optional, func(name string) bool { return b.schema.Attributes[name].Nested != nil })
	if !b.try(unknown.with(b.schema, unknownText, simple...)) {
		return false
	}
	for _, name := range simple {
		fewer := maps.Clone(b.base)
		delete(fewer, name)
		b.try(fewer)
	}
	return true
}

func (b *block) measureResource() {
	b.schema.Measured = true
	set := slices.Sorted(maps.Keys(b.base))
	unset := slices.DeleteFunc(slices.Clone(b.schema.Names), b.base.has)
	allKnown := cty.ObjectVal(b.base).IsWhollyKnown()
	for _, name := range unset {
		attribute := b.schema.Attributes[name]
		classify(attribute, b.schema.Legacy, b.planned.GetAttr(name))
		// Had it accepted known arguments, the provider might have filled in a default.
		if !allKnown && attribute.Unset == provider.Unknown && attribute.Configurable && name != "id" {
			attribute.Unset = provider.AssumedUnknown
		}
	}

	// What turns unknown with an argument is worked out from it.
	for _, argument := range set {
		planned, ok := b.plan(b.base.with(b.schema, unknownText, argument))
		if !ok {
			continue
		}
		for _, name := range b.changed(planned, b.base) {
			attribute := b.schema.Attributes[name]
			if !planned.GetAttr(name).IsKnown() && b.planned.GetAttr(name).IsKnown() {
				attribute.Unset, attribute.Default = provider.Unknown, cty.NilVal
				attribute.KnownGiven = append(attribute.KnownGiven, argument)
			} else if len(attribute.KnownGiven) == 0 {
				fill(attribute)
			}
		}
	}

	var plain, computed []string
	for _, name := range unset {
		switch attribute := b.schema.Attributes[name]; {
		case !isOptional(attribute) || name == "id" || name == "timeouts":
		case !attribute.Computed && b.planned.GetAttr(name).IsKnown():
			plain = append(plain, name)
		case attribute.Unset != provider.Filled: // those are settings, such as region
			computed = append(computed, name)
		}
	}
	b.vary(plain)
	// Singly, since setting a computed argument hides what another does to it.
	for _, name := range computed {
		b.vary([]string{name})
	}
	b.obscure(slices.DeleteFunc(unset, func(name string) bool {
		attribute := b.schema.Attributes[name]
		return !isOptional(attribute) || name == "id" || attribute.Nested != nil || !holdsText(attribute)
	}))
}

// obscure makes optional arguments unknown, and halves the group until it has found each one that
// takes a computed attribute with it.
func (b *block) obscure(names []string) {
	if len(names) == 0 {
		return
	}
	set := maps.Clone(b.base)
	for _, name := range names {
		set[name] = holding(b.schema.Attributes[name].Type, unknownText)
	}
	planned, ok := b.plan(set)
	var lost []string
	if ok {
		lost = slices.DeleteFunc(b.changed(planned, set), func(name string) bool {
			return !b.schema.Attributes[name].Computed || !b.planned.GetAttr(name).IsKnown() || planned.GetAttr(name).IsKnown()
		})
	}
	if len(names) > 1 && (!ok || len(lost) > 0) {
		b.obscure(names[:len(names)/2])
		b.obscure(names[len(names)/2:])
		return
	}
	for _, name := range lost {
		b.schema.Attributes[name].UnknownGiven = append(b.schema.Attributes[name].UnknownGiven, names[0])
	}
}

// vary sets optional arguments, and halves the group until it has found each one that changes another attribute.
func (b *block) vary(names []string) {
	if len(names) == 0 {
		return
	}
	if len(names) > 1 {
		set := b.varied(sampleTexts[0], names)
		if planned, ok := b.plan(set); !ok || len(b.changed(planned, set)) > 0 {
			b.vary(names[:len(names)/2])
			b.vary(names[len(names)/2:])
		}
		return
	}
	texts := sampleTexts
	if !holdsText(b.schema.Attributes[names[0]]) {
		texts = texts[:1]
	}
	for _, text := range texts {
		set := b.varied(text, names)
		planned, ok := b.plan(set)
		if !ok {
			continue
		}
		for _, name := range b.changed(planned, set) {
			switch attribute := b.schema.Attributes[name]; {
			case !b.planned.GetAttr(name).IsKnown() && planned.GetAttr(name).IsKnown():
				attribute.KnownGiven = append(attribute.KnownGiven, names[0])
			case attribute.Unset == provider.Null || attribute.Unset == provider.Defaulted:
				fill(attribute)
			}
		}
		return
	}
}

// varied returns the base with names set to something other than their defaults.
func (b *block) varied(text cty.Value, names []string) arguments {
	set := b.base.with(b.schema, text, names...)
	for _, name := range names {
		if b.planned.GetAttr(name).RawEquals(cty.True) {
			set[name] = cty.False
		}
	}
	return set
}

// changed lists the attributes outside set that differ from the base plan.
func (b *block) changed(planned cty.Value, set arguments) []string {
	return slices.DeleteFunc(slices.Clone(b.schema.Names), func(name string) bool {
		return set.has(name) || planned.GetAttr(name).RawEquals(b.planned.GetAttr(name))
	})
}

// child returns the block nested under name, which is planned as the only one of its kind in b's base.
func (b *block) child(name string) *block {
	attribute := b.schema.Attributes[name]
	attribute.Nested.Legacy = b.schema.Legacy
	return &block{schema: attribute.Nested, plan: func(set arguments) (cty.Value, bool) {
		outer := maps.Clone(b.base)
		outer[name] = holding(attribute.Type, set.object(attribute.Nested))
		parent, ok := b.plan(outer)
		if !ok {
			return cty.NilVal, false
		}
		planned := parent.GetAttr(name)
		if attribute.Type.IsCollectionType() {
			if !planned.IsKnown() || planned.IsNull() || planned.LengthInt() != 1 {
				return cty.NilVal, false
			}
			planned = planned.AsValueSlice()[0]
		}
		return planned, planned.IsKnown() && !planned.IsNull()
	}}
}

// measureNested plans the block with known and with unknown arguments, and keeps what the plans agree on.
func (b *block) measureNested() bool {
	seen := map[string][]cty.Value{}
	for _, text := range []cty.Value{sampleTexts[0], unknownText} {
		for _, names := range smallestBlocks(b.schema) {
			set := arguments{}.with(b.schema, text, names...)
			planned, ok := b.plan(set)
			if !ok {
				continue
			}
			if !b.schema.Measured {
				b.schema.Measured, b.base, b.planned = true, set, planned
			}
			for _, name := range b.schema.Names {
				if !set.has(name) {
					seen[name] = append(seen[name], planned.GetAttr(name))
				}
			}
		}
	}
	for name, values := range seen {
		classify(b.schema.Attributes[name], b.schema.Legacy, values...)
	}
	return b.schema.Measured
}

// findRewritten marks those of names that the plan does not hold as they were configured.
func (b *block) findRewritten(names []string, text cty.Value) {
	if len(names) == 0 {
		return
	}
	set := b.base.with(b.schema, text, names...)
	planned, ok := b.plan(set)
	switch {
	case ok:
		for _, name := range names {
			if value := planned.GetAttr(name); value.IsKnown() && !value.RawEquals(set[name]) {
				b.schema.Attributes[name].Rewritten = true
			}
		}
	case len(names) > 1:
		b.findRewritten(names[:len(names)/2], text)
		b.findRewritten(names[len(names)/2:], text)
	}
}

func holdsText(a *provider.Attribute) bool {
	return a.Type == cty.String || a.Type.IsCollectionType() && a.Type.ElementType() == cty.String
}

func expandedSize(schema *provider.Schema) int {
	size := len(schema.Attributes)
	for _, attribute := range schema.Attributes {
		if attribute.Nested != nil {
			size += expandedSize(attribute.Nested)
		}
	}
	return size
}
