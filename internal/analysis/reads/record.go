package reads

import (
	"reflect"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// Record is all that the verdicts of one analysis could read. It keeps no module alive.
type Record struct {
	setting plan.Target
	values  map[string]config.Assignment
	// setElsewhere decides whether values other than the defaults are tried.
	setElsewhere bool
	// validated has the root variables with a validation block.
	validated map[string]bool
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
		answers: p.Sources.(*fileLog).answers, validated: map[string]bool{}, setElsewhere: p.IsSetElsewhere(),
	}
	for _, assignment := range p.Values {
		r.values[assignment.Name] = assignment
	}
	for name, variable := range p.Module.Variables {
		if len(variable.Validations) > 0 || variable.Broken {
			r.validated[name] = true
		}
	}
	p.World.Root.Walk(func(node *graph.Node) {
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
	if !reflect.DeepEqual(r.setting, earlier.setting) || r.setElsewhere != earlier.setElsewhere {
		return nil
	}
	root := p.World.Root
	c := &Changes{hasPrior: p.HasPrior(), moves: map[string]move{}}
	for name := range p.Module.Variables {
		// Equal expressions have equal ranges too.
		if !reflect.DeepEqual(r.values[name], earlier.values[name]) {
			c.add(root, addrs.Name{Kind: addrs.Variable, Name: name})
		}
	}
	edits, all := map[[2]*outline]edit{}, false
	root.Walk(func(node *graph.Node) {
		before, after := earlier.modules[node.Key], r.modules[node.Key]
		switch pair := [2]*outline{before.outline, after.outline}; {
		case before == after:
		case before.outline == nil || after.outline == nil || before.dir != after.dir || before.editable != after.editable:
			c.edit(node, edit{names: []addrs.Name{{Kind: addrs.Start}}})
		case before.settings != after.settings:
			all = true
		case before.problems != after.problems && c.hasPrior:
			all = true // a moved block may be among what cannot be read
		default:
			if _, known := edits[pair]; !known {
				names := changed(before.outline, after.outline)
				if before.problems != after.problems {
					// A name that seems undeclared may be in the text that cannot be read.
					names = append(append(names, graph.Undeclared(node.Module)...), addrs.Name{Kind: addrs.End})
					for name := range node.Module.Outputs { // so may the 0 of module.a[0].id, if the call has no count
						names = append(names, addrs.Name{Kind: addrs.Output, Name: name})
					}
				}
				edits[pair] = edit{names, reordered(before.outline, after.outline, names)}
				c.noteMoves(before.outline, after.outline)
			}
			c.edit(node, edits[pair])
		}
	})
	c.files = c.files || !p.Sources.(*fileLog).confirm(earlier.answers)
	if c.files {
		clear(r.answers)
		p.EachModule(func(node *graph.Node) { c.add(node, addrs.Name{Kind: addrs.Files}) })
	}
	// A replay must pass every validation block. In a root, which variables are set decides what is tried.
	concernsReplays := func(name string) bool { return !p.Reusable || r.validated[name] || earlier.validated[name] }
	if all || !c.sumUp(root, concernsReplays) {
		return nil
	}
	return c
}
