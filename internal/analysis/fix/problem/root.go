// Package problem is what a recipe sees: a finding, the code that it is about, and what the
// evaluator says of that code.
package problem

import (
	"context"
	"strings"
	"sync"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// MaxDepth bounds how many declarations a recipe looks through, which also ends cycles.
const MaxDepth = 8

// Repository finds the callers of a module beyond one root.
type Repository interface {
	// Callers lists the modules that call the one in a folder. It fails if there are more than
	// most, if the list may be incomplete, or if the folder is also planned by itself.
	Callers(ctx context.Context, dir string, most int) ([]*config.Module, error)
}

// Root is what the problems of one root share. It is safe for concurrent use.
type Root struct {
	ctx        context.Context
	target     *plan.Target
	repository Repository
	forest     *syntax.Forest

	// mutex guards the evaluations, which remember as they go: the next plan, and a sketch of each
	// module by folder.
	mutex    sync.Mutex
	next     *plan.Plan
	sketches map[string]*eval.Instance
}

// NewRoot returns a root that has evaluated nothing yet.
func NewRoot(ctx context.Context, target *plan.Target, repository Repository, forest *syntax.Forest) *Root {
	return &Root{ctx: ctx, target: target, repository: repository, forest: forest, sketches: map[string]*eval.Instance{}}
}

// Problem returns the problem of one of the root's findings.
func (r *Root) Problem(finding diag.Finding) *Problem {
	s := &Scope{Files: syntax.NewFiles(r.forest), Target: r.target, root: r, modules: map[string]*Module{}, owners: map[string]*Module{}}
	top := s.remember(r.target.Module, "")
	seen := map[string]bool{"": true}
	for _, hop := range finding.Hops {
		if module := top; !seen[hop.Module] {
			seen[hop.Module] = true
			for name := range strings.SplitSeq(hop.Module, ".") {
				if module != nil {
					module = s.Callee(module, module.ByAddress["module."+name])
				}
			}
		}
	}
	module := top
	for _, header := range finding.Calls {
		if module != nil {
			module = s.Callee(module, module.BlockWithin(header))
		}
	}
	return &Problem{finding, s}
}
