package rules

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// unstableSearch finds the known values in resource arguments that may differ at apply.
type unstableSearch struct {
	*Pass
	// until is the step at which the search ends.
	until int
	// writers maps each file that the apply writes to its resource.
	writers map[string]writer
	told    map[*value.Input]bool
	// places counts the expressions that depend on where the engine runs. Each is told once.
	places int
	reach  *graph.Reach
}

func (s *unstableSearch) isOver() bool {
	return len(s.writers) == 0 && len(s.told) >= s.places || s.World.Steps() > s.until
}

// UnstablePlanValue is known at plan time, and may differ at apply.
const UnstablePlanValue diag.Code = "unstable-plan-value"

var _ = register(Rule{
	Titles: map[diag.Code]string{UnstablePlanValue: "A value may differ between plan and apply"},
	Check:  checkUnstableValues,
})

func checkUnstableValues(p *Pass) {
	s := &unstableSearch{Pass: p, writers: fileWriters(p.Plan), told: map[*value.Input]bool{}}
	var wanted origins
	for path := range s.writers {
		// Reading a file that does not exist yet fails the plan.
		if _, err := s.Sources.Stat(path); err == nil {
			wanted |= ofContent
		}
		wanted |= ofExistence
	}
	s.reach, s.places = originReach(p.Plan, wanted)
	if s.keepsEarlier() {
		return
	}
	s.until = p.World.Steps() + search.Steps
	p.EachCoveredModule(func(node *graph.Node) {
		if !s.reach.Touches(node) {
			return
		}
		for _, block := range node.Module.Blocks {
			if s.isReached(node, block) && !block.Broken && !s.isOver() && s.Next.Reaches(node, block) {
				s.inspect(node, block, config.ArgumentNames(block.Body))
			}
		}
	})
}

func (s *unstableSearch) isReached(node *graph.Node, block *config.Block) bool {
	return block.Kind == config.Managed && s.reach.Has(graph.Place{Node: node, Block: block}.Vertex())
}

// keepsEarlier reports the earlier findings again, unless the edit reaches a block that had one,
// writes a file, or is within reach of an origin.
func (s *unstableSearch) keepsEarlier() bool {
	if s.Earlier == nil {
		return false
	}
	found, holds := s.Earlier.Found(UnstablePlanValue)
	// The module of an earlier finding may be called no more.
	isGone := func(v graph.Vertex) bool { return v.Kind == addrs.Start || v.Kind == addrs.Block && v.Block() == nil }
	holds = holds && (len(found) == 0 || !slices.ContainsFunc(s.Earlier.Edited(), isGone))
	matters := func(node *graph.Node, block *config.Block) bool {
		_, writes := provider.WriterOf(resource.ModeOf(block), block.Type)
		return writes || block.Kind == config.Managed && (block.Broken || s.isReached(node, block) ||
			slices.ContainsFunc(found, func(f diag.Finding) bool { return f.Trace[len(f.Trace)-1].Range.Overlaps(block.Syntax.Range()) }))
	}
	s.EachModule(func(node *graph.Node) {
		holds = holds && (!s.Earlier.Touches(node) || !slices.ContainsFunc(node.Module.Blocks, func(block *config.Block) bool {
			return s.Earlier.Reaches(graph.Place{Node: node, Block: block}) && matters(node, block)
		}))
	})
	if holds {
		for _, finding := range found {
			s.Report(finding)
		}
	}
	return holds
}

func (s *unstableSearch) inspect(node *graph.Node, block *config.Block, arguments []string) {
	for _, name := range arguments {
		for _, in := range s.Next.Instances(node) {
			if s.isOver() {
				return
			}
			for _, v := range resource.Arguments(in, block, name) {
				for _, input := range recorded(v, s.keepsPrefixes(node, block)).Only(value.WorkingDir, value.FileContent) {
					s.report(input, in, block, name)
				}
			}
		}
	}
}

// keepsPrefixes reports whether a resource's values never travel to a plugin, which drops refinements.
func (s *unstableSearch) keepsPrefixes(node *graph.Node, block *config.Block) bool {
	schema := s.Providers.Schema(node.Module.ProviderAddress(block.Provider), provider.Managed, block.Type)
	return schema != nil && schema.InEngine
}

// recorded returns the inputs of the parts of a value that a plan records. With prefixes, it
// records the known prefix of an unknown string too.
func recorded(v *value.Value, prefixes bool) value.Inputs {
	switch {
	case v.Kind == value.Unknown && !prefixes:
		return nil
	case v.Kind != value.Composite:
		return value.Examine(v).Inputs
	}
	inputs := v.Inputs
	for i := range v.Len() {
		inputs = inputs.Union(recorded(v.Part(i), prefixes))
	}
	return inputs
}

// writerOf finds the resource that changes what a file function returns.
func (s *unstableSearch) writerOf(input *value.Input) (writer, bool) {
	for _, path := range slices.Sorted(maps.Keys(s.writers)) {
		if input.Name != "fileset" && input.Name != "fileexists" {
			if path == input.Path {
				return s.writers[path], true
			}
			continue
		}
		// These two see only whether a file exists.
		matches, _ := doublestar.PathMatch(input.Path, path)
		if _, err := s.Sources.Stat(path); errors.Is(err, fs.ErrNotExist) && (matches || path == input.Path) {
			return s.writers[path], true
		}
	}
	return writer{}, false
}

func (s *unstableSearch) report(input *value.Input, in *eval.Instance, block *config.Block, argument string) {
	by, rewritten := s.writerOf(input)
	if s.told[input] || input.Kind == value.FileContent && !rewritten {
		return
	}
	if reader := (graph.Place{Node: in.Node, Block: block}); rewritten {
		if _, readsFirst := graph.FirstOf([]graph.Place{reader})(by.place); readsFirst || reader == by.place {
			return
		}
	}
	s.told[input] = true

	use := explain.Use{Input: input, In: in, Block: block, Argument: argument}
	if rewritten {
		use.Writer, use.WriterHeader = by.address, by.place.Block.Header
	}
	s.Report(explain.Unstable(s.Plan, UnstablePlanValue, use))
}
