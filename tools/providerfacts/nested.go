package main

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// halving tries a group, and then its halves for as long as a try fails.
func halving[T any](group []T, try func([]T) bool) {
	if len(group) > 0 && !try(group) && len(group) > 1 {
		halving(group[:len(group)/2], try)
		halving(group[len(group)/2:], try)
	}
}

// measureBlocks measures the nested blocks, and returns those that plan. A plan costs the same
// whatever it holds, so all the blocks of one depth share their plans.
func (r *resource) measureBlocks() (measured []path) {
	level := r.blocksIn("", r.schema)
	for depth := 0; depth < maxDepth && len(level) > 0; depth++ {
		seen := map[*provider.Attribute][]cty.Value{}
		for _, text := range []cty.Value{sampleTexts[0], unknownText} {
			for way := range 2 {
				r.planBlocks(level, func(schema *provider.Schema) arguments {
					if ways := smallestBlocks(schema); way < len(ways) {
						return arguments{}.with(schema, text, ways[way]...)
					}
					return nil
				}, func(schema *provider.Schema, set arguments, planned cty.Value) {
					schema.Measured, schema.Legacy = true, r.schema.Legacy
					for name, attribute := range schema.Attributes {
						if !set.has(name) {
							seen[attribute] = append(seen[attribute], planned.GetAttr(name))
						}
					}
				})
			}
		}
		for attribute, values := range seen {
			classify(attribute, r.schema.Legacy, values...)
		}
		var next []path
		for _, p := range level {
			if schema := p.attribute(r.schema).Nested; schema.Measured {
				measured, next = append(measured, p), append(next, r.blocksIn(p+".", schema)...)
			}
		}
		level = next
	}
	return measured
}

func (r *resource) blocksIn(prefix path, schema *provider.Schema) (found []path) {
	for _, name := range schema.Names {
		// Providers never look at timeouts during a plan, and nearly every type has them.
		if attribute := schema.Attributes[name]; attribute.Nested != nil && isSettable(attribute) && name != "timeouts" {
			found = append(found, prefix+path(name))
		}
	}
	return found
}

// planBlocks gives each block the arguments that fill returns, if any, and shows what is planned for it.
func (r *resource) planBlocks(blocks []path, fill func(*provider.Schema) arguments, see func(*provider.Schema, arguments, cty.Value)) {
	given := map[*provider.Attribute]arguments{}
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(p path) bool {
		attribute := p.attribute(r.schema)
		given[attribute] = fill(attribute.Nested)
		return given[attribute] == nil
	})
	halving(blocks, func(group []path) bool {
		planned, ok := r.planWith(group, func(a *provider.Attribute) cty.Value { return holding(a.Type, given[a].object(a.Nested)) })
		if !ok {
			return false
		}
		for _, p := range group {
			if attribute, block := p.attribute(r.schema), onlyElement(p.in(planned)); block.IsKnown() && !block.IsNull() {
				see(attribute.Nested, given[attribute], block)
			}
		}
		return true
	})
}

// planWith plans the base with some attributes set, at any depth.
func (r *resource) planWith(set []path, pick func(*provider.Attribute) cty.Value) (cty.Value, bool) {
	given := r.valid.overlay(r.schema, r.base.object(r.schema), set, pick).AsValueMap()
	maps.DeleteFunc(given, func(_ string, v cty.Value) bool { return onlyElement(v).IsNull() })
	return r.plan(given)
}

// findSwitches marks the nested blocks that forget their unknown arguments when they are switched off.
func (r *resource) findSwitches(blocks []path) {
	for _, p := range blocks {
		r.planBlocks([]path{p}, func(schema *provider.Schema) arguments {
			simple := namesWhere(schema, func(a *provider.Attribute) bool { return isSettable(a) && a.Nested == nil })
			if len(simple) < 2 || !slices.Contains(simple, provider.BlockSwitch) || schema.Attributes[provider.BlockSwitch].Type != cty.Bool {
				return nil
			}
			set := r.valid.required(schema).with(schema, unknownText, simple...)
			set[provider.BlockSwitch], schema.SwitchesOff = cty.False, true // until a plan shows otherwise
			return set
		}, func(schema *provider.Schema, set arguments, planned cty.Value) {
			schema.SwitchesOff = slices.ContainsFunc(slices.Collect(maps.Keys(set)), func(name string) bool {
				return !set[name].IsKnown() && planned.GetAttr(name).IsKnown()
			})
		})
	}
}
