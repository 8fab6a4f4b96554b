package recipes

import (
	"strings"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// ReadThroughLocal moves a data source's references to resources into locals. A read waits for every
// resource that its own block names, even for an attribute that is known, but not for one that a local names.
var ReadThroughLocal = &Recipe{
	ID:      "read-through-local",
	Codes:   unknownValues(),
	Advice:  "Give the data source these attributes through locals, so that it is read during the plan.",
	Propose: readThroughLocal,
	Rounds:  3,
}

func readThroughLocal(p *problem.Problem) []Candidate {
	deferred := p.Hop(value.Deferred)
	if deferred < 1 || p.Hops[deferred-1].Kind != value.Reference || p.Hops[deferred-1].Name == "" ||
		!p.Editable(p.Hops[deferred].Range) {
		return nil
	}
	reader := p.BlockAt(p.Hops[deferred].Range)
	if reader == nil || !provider.OnlyCalculates(reader.Labels[0]) {
		return nil
	}
	var edits []source.Edit
	var lines []string
	locals, taken := map[string]string{}, map[string]bool{}
	for _, use := range p.UsesIn(reader.Range()) {
		block, _ := p.BlockOf(use)
		if block == nil || block.Kind != config.Managed || p.IsInDependsOn(use) {
			continue
		}
		// An index stays behind, because a local is evaluated even where there is no such instance.
		names := syntax.NamesOf(use)
		names = names[:min(3, len(names))]
		moved := strings.Join(names, ".")
		if locals[moved] == "" {
			name := syntax.FreshName(strings.Join(names[max(0, len(names)-2):], "_"), func(name string) bool {
				return taken[name] || p.ModuleOf(use).Locals[name] != nil
			})
			locals[moved], taken[name] = name, true
			lines = append(lines, name+" = "+moved)
		}
		edits = append(edits, syntax.Replace(syntax.Prefix(use, len(names)), "local."+locals[moved]))
	}
	edits = append(edits, p.AddBlock(reader,
		"# A data source waits for a resource that it names, but not for one that a local names.\nlocals {\n"+strings.Join(lines, "\n")+"\n}"))
	return propose(edits,
		"Move the references to resources in data."+strings.Join(reader.Labels, ".")+" into locals",
		"the data source is then read during the plan, before those resources change")
}
