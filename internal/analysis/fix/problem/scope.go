package problem

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Scope is the modules that have been looked at for one problem. It is not safe for concurrent use.
type Scope struct {
	*Root
	// Upstream means that downloaded modules count as editable, for a patch to their authors.
	Upstream bool

	// modules is keyed by folder, and owners by file: a Terragrunt unit adds files from another folder.
	modules, owners map[string]*Module
}

// Module is a module with one of its module paths.
type Module struct {
	*config.Module
	Node *graph.Node
}

// BlockWithin returns the block whose header lies in a range, or nil.
func (m *Module) BlockWithin(at hcl.Range) *config.Block {
	if i := slices.IndexFunc(m.Blocks, func(block *config.Block) bool { return syntax.Covers(at, block.Header) }); i >= 0 {
		return m.Blocks[i]
	}
	return nil
}

// Enter makes the files of a node's module known, and returns it. It returns nil if the node is nil or
// cannot be loaded.
func (s *Scope) Enter(node *graph.Node) *Module {
	if node == nil || node.Module == nil {
		return nil
	}
	found := &Module{node.Module, node}
	if s.modules[found.Dir] == nil {
		s.modules[found.Dir] = found
		for _, file := range found.Files {
			s.owners[file.Path] = found
			s.Add(file, node.Module)
		}
	}
	return found
}

// Callee returns the module that a top-level block calls, or nil.
func (s *Scope) Callee(call *hclsyntax.Block) *Module {
	if call.Type != "module" || len(call.Labels) == 0 {
		return nil
	}
	return s.Enter(s.ModuleOf(call).Node.Called("module." + call.Labels[0]))
}

// ModuleIn returns the module in a folder, or nil if it has not been looked at.
func (s *Scope) ModuleIn(dir string) *Module { return s.modules[dir] }

// ModuleOf returns the module that a node is written in.
func (s *Scope) ModuleOf(node hclsyntax.Node) *Module {
	return s.owners[node.Range().Filename]
}

// CallsOf lists every call of a module in the repository. It reports false unless all are in sight,
// can be edited, and number no more than most.
func (s *Scope) CallsOf(module *Module, most int) ([]*hclsyntax.Block, bool) {
	callers, err := s.Callers(s.ctx, module.Dir, most)
	if err != nil {
		return nil, false
	}
	var calls []*hclsyntax.Block
	for _, caller := range callers {
		s.Enter(graph.NewRoot(caller, s.Target.Sources))
		if len(caller.Problems) > 0 {
			return nil, false
		}
		for _, call := range caller.Blocks {
			if call.Kind != config.Call || !config.IsLocalSource(call.Source) ||
				filepath.Join(caller.Dir, filepath.FromSlash(call.Source)) != module.Dir {
				continue
			}
			block := s.BlockAt(call.Header)
			if block == nil || !s.Editable(call.Header) || IsOverridden(caller, call.Name) {
				return nil, false
			}
			calls = append(calls, block)
		}
	}
	// A caller that reaches the module by another path, such as a link, would be left behind.
	return calls, len(calls) >= len(callers) && len(calls) <= most
}

// HasOneCall reports whether the repository calls a module exactly once.
func (s *Scope) HasOneCall(module *Module) bool {
	calls, ok := s.CallsOf(module, 1)
	return ok && len(calls) == 1
}

// Editable reports whether a range is in the user's own, well-formed native syntax.
func (s *Scope) Editable(at hcl.Range) bool {
	return (s.Upstream || !s.IsDownloaded(at)) && s.Body(at.Filename) != nil
}

// Load makes a file known that is in no module, such as a var file or a Terragrunt unit. One that cannot
// be read is simply not Editable.
func (r *Root) Load(path string) {
	if r.File(path) != nil {
		return
	}
	if raw, err := r.Target.Sources.ReadFile(path); err == nil {
		if file, err := source.NewFile(path, raw); err == nil {
			r.Add(file, nil)
		}
	}
}

// IsDownloaded reports whether a range is in a module that is not the user's own.
func (r *Root) IsDownloaded(at hcl.Range) bool { return !r.Target.Sources.Editable(at.Filename) }

// EveryEngine reports whether something holds for the engine in use and the older ones allowed.
func (s *Scope) EveryEngine(holds func(dialect.Engine) bool) bool {
	return holds(s.Target.Engine) &&
		!slices.ContainsFunc(s.Target.OlderEngines, func(engine dialect.Engine) bool { return !holds(engine) })
}
