// Package problem is what a recipe sees: a finding, the code that it is about, and what the
// evaluator says of that code.
package problem

import (
	"context"
	"sync"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/config"
)

// MaxDepth bounds how many declarations a recipe looks through, which also ends cycles.
const MaxDepth = 8

// Repository finds the callers of a module beyond one root.
type Repository interface {
	// Callers lists the modules that call the one in a folder. It fails if there are more than
	// most, if the list may be incomplete, or if the folder is also planned by itself.
	Callers(ctx context.Context, dir string, most int) ([]*config.Module, error)
	// NewerRelease finds in the cache a newer release of the module that a block calls. It returns its
	// version, and the argument with its new value that selects it. All are empty if there is none.
	NewerRelease(call *config.Block) (version, argument, text string)
}

// Root is what the problems of one root share. It is safe for concurrent use.
type Root struct {
	syntax.Files
	Repository
	Target *plan.Target
	// Losses lists the objects that exist, and that the next plan does not keep for certain.
	Losses func() []prior.Loss

	ctx context.Context

	// mutex guards the evaluations, which remember as they go: the next plan, and each module by its
	// folder, with any inputs and after apply.
	mutex   sync.Mutex
	next    func() *plan.Plan
	applied map[string]*eval.Instance
}

// NewRoot returns a root that has evaluated nothing yet.
func NewRoot(ctx context.Context, target *plan.Target, repository Repository) *Root {
	r := &Root{ctx: ctx, Target: target, Repository: repository, applied: map[string]*eval.Instance{}}
	r.next = sync.OnceValue(func() *plan.Plan { return plan.New(ctx, target) })
	r.Losses = sync.OnceValue(func() []prior.Loss {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		return withoutForgotten(r.next().World.Root, resource.Losses(r.next().Next))
	})
	return r
}

// Problem returns the problem of one of the root's findings. With upstream, downloaded modules count
// as editable too.
func (r *Root) Problem(finding diag.Finding, upstream bool) *Problem {
	s := &Scope{Root: r, Upstream: upstream, modules: map[string]*Module{}, owners: map[string]*Module{}}
	p := &Problem{Finding: finding, Scope: s}
	top := s.Enter(graph.NewRoot(r.Target.Module, r.Target.Sources))
	for _, hop := range finding.Hops {
		for node := top.Node.Find(hop.Module); node != nil; node = node.Parent {
			s.Enter(node)
		}
	}
	module := top
	for _, header := range finding.Calls {
		if call := module.BlockWithin(header); call != nil {
			if module = s.Enter(module.Node.Child(call)); module == nil {
				break
			}
			p.Path = append(p.Path, module)
		}
	}
	return p
}
