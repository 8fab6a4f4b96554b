package main

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// suspect notes what an update in place did to the attributes that the configuration leaves alone.
func (e *editor) suspect(from object, answer plan) {
	for name, attribute := range e.schema.Attributes {
		switch p := path(name); {
		case p.isIn(from.configuration) || !attribute.Computed:
		case !answer.planned.GetAttr(name).IsKnown():
			e.suspects[name] = true
		case p.differs(from.state, answer.planned):
			attribute.Reworked = true
		}
	}
}

// updateOnly changes some leaves of an object that has little else, and reports whether that is an update in place.
func (e *editor) updateOnly(configuration cty.Value, group []path) (object, plan, bool) {
	from, ok := e.create(e.with(configuration, group, 0))
	if !ok {
		return object{}, plan{}, false
	}
	answer, ok := e.move(from, e.with(from.configuration, group, 1))
	return from, answer, ok && len(answer.replaces) == 0
}

// findLosses tells, for each suspect, which arguments make it unknown.
func (e *editor) findLosses() {
	if len(e.suspects) == 0 {
		return
	}
	byArgument := map[string][]path{}
	for _, leaf := range e.updatable {
		byArgument[leaf.top()] = append(byArgument[leaf.top()], leaf)
	}
	suspects := slices.Sorted(maps.Keys(e.suspects))
	// What is unknown with no edit at all may be so because of the made-up state.
	if idle, ok := e.move(e.base, e.base.configuration); ok && len(idle.replaces) == 0 {
		suspects = e.blame(e.base.configuration, "", byArgument, slices.DeleteFunc(suspects, func(name string) bool {
			return !idle.planned.GetAttr(name).IsKnown()
		}))
		e.blameWhileTrue(byArgument, suspects)
	}
	for name := range e.suspects {
		if attribute := e.schema.Attributes[name]; attribute.Loss == nil {
			attribute.Loss = &provider.Loss{PerhapsWith: slices.Sorted(maps.Keys(byArgument))}
		}
	}
}

// blame changes one argument at a time, and returns the suspects that none of them made unknown.
// A block is tried with its first and with its last leaf.
func (e *editor) blame(configuration cty.Value, while string, byArgument map[string][]path, suspects []string) []string {
	for _, argument := range slices.Sorted(maps.Keys(byArgument)) {
		if len(suspects) == 0 || argument == while {
			continue
		}
		all := byArgument[argument]
		tried := slices.Compact([]path{all[0], all[len(all)-1]})
		times := map[string]int{}
		for _, leaf := range tried {
			if _, answer, ok := e.updateOnly(configuration, []path{leaf}); ok {
				for _, name := range suspects {
					if !answer.planned.GetAttr(name).IsKnown() {
						times[name]++
					}
				}
			}
		}
		for name, n := range times {
			attribute := e.schema.Attributes[name]
			if attribute.Loss == nil {
				attribute.Loss = &provider.Loss{While: while}
			}
			if n == len(tried) {
				attribute.Loss.With = append(attribute.Loss.With, argument)
			} else {
				attribute.Loss.PerhapsWith = append(attribute.Loss.PerhapsWith, argument)
			}
		}
	}
	return slices.DeleteFunc(suspects, func(name string) bool { return e.schema.Attributes[name].Loss != nil })
}

// blameWhileTrue looks for an argument that, when true, lets other arguments make a suspect unknown.
func (e *editor) blameWhileTrue(byArgument map[string][]path, suspects []string) {
	var flags, others []path
	for _, leaf := range e.updatable {
		switch attribute := e.schema.Attributes[leaf.top()]; {
		case attribute.Type == cty.Bool:
			flags = append(flags, leaf)
		case !e.suspects[leaf.top()]:
			others = append(others, leaf)
		}
	}
	for _, flag := range flags {
		if len(suspects) == 0 {
			return
		}
		configuration := e.with(e.base.configuration, []path{flag}, 0)
		_, answer, ok := e.updateOnly(configuration, others)
		if ok && slices.ContainsFunc(suspects, func(name string) bool { return !answer.planned.GetAttr(name).IsKnown() }) {
			suspects = e.blame(configuration, string(flag), byArgument, suspects)
		}
	}
}
