package reads

import (
	"reflect"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// Record is all that the verdicts of one analysis could read. It keeps no module alive.
type Record struct {
	setting plan.Target
	values  map[string]config.Assignment
	// modules is by the key of each node of the call tree.
	modules map[string]loaded
	answers map[question]uint64
}

// loaded is what a call led to: an outline, or else a gap.
type loaded struct {
	*outline
	editable bool
	gap      string
}

// Watch returns a target like the given one that notes which files are read through it.
func Watch(target *plan.Target) *plan.Target {
	watched := *target
	watched.Sources = &fileLog{target.Sources, map[question]uint64{}}
	return &watched
}

// Of starts the record of a plan whose target comes from Watch. It is complete when the analysis is.
// An earlier record of the root, which may be nil, only saves work.
func Of(p *plan.Plan, earlier *Record) *Record {
	var known map[string]loaded
	if earlier != nil {
		known = earlier.modules
	}
	r := &Record{
		setting: p.Setting(), values: map[string]config.Assignment{}, modules: map[string]loaded{},
		answers: p.Sources.(*fileLog).answers,
	}
	for _, assignment := range p.Values {
		r.values[assignment.Name] = assignment
	}
	p.World.Root.Walk(func(node *eval.Node) {
		if node.Module == nil {
			r.modules[node.Key] = loaded{gap: node.Gap.Why}
		} else {
			r.modules[node.Key] = loaded{outline: outlineOf(node.Module, known[node.Key].outline), editable: p.Sources.Editable(node.Module.Files[0].Path)}
		}
	})
	return r
}

// Since finds what differs between the plan of a record and that of an earlier one. It returns nil
// if no verdict can be kept.
func (r *Record) Since(earlier *Record, p *plan.Plan) *Changes {
	if !reflect.DeepEqual(r.setting, earlier.setting) {
		return nil
	}
	c := &Changes{hasPrior: p.HasPrior(), nodes: map[*eval.Node]*marks{}, moves: map[string]move{}}
	for variableName := range p.Module.Variables {
		// Equal expressions have equal ranges too.
		if !reflect.DeepEqual(r.values[variableName], earlier.values[variableName]) {
			c.mark(p.World.Root, name{kind: variable, name: variableName})
		}
	}
	edits := map[[2]*outline]edit{}
	p.World.Root.Walk(func(node *eval.Node) {
		before, after := earlier.modules[node.Key], r.modules[node.Key]
		switch pair := [2]*outline{before.outline, after.outline}; {
		case before == after:
		case before.outline == nil || after.outline == nil || before.dir != after.dir || before.editable != after.editable:
			c.markModule(node)
		case before.settings != after.settings:
			c.all = true
		default:
			if _, known := edits[pair]; !known {
				names := changed(before.outline, after.outline)
				edits[pair] = edit{names, reordered(before.outline, after.outline, names)}
				c.noteMoves(before.outline, after.outline)
				inheritReaders(node.Module, before.outline, names)
			}
			c.edit(node, edits[pair])
		}
	})
	// After an edit to a call of a file function, some of the files may no longer be wanted.
	if c.files = c.fileCall || !p.Sources.(*fileLog).confirm(earlier.answers); c.files {
		clear(r.answers)
		p.World.Root.Walk(func(node *eval.Node) {
			if node.Module != nil {
				c.mark(node, name{kind: files})
			}
		})
	}
	if c.spread(); c.all {
		return nil
	}
	return c
}
