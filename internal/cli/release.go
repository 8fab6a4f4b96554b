package cli

import (
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

// modulesOf lists, for the folder of each of some roots, the folders of the modules that it reaches.
func (r *checkRun) modulesOf(pending []int) map[string][]string {
	modules := map[string][]string{}
	for _, i := range pending {
		switch dir := r.roots[i].Dir; {
		case modules[dir] != nil:
		case r.callers == nil:
			modules[dir] = []string{dir}
		default:
			modules[dir] = r.callers.Reached(dir)
		}
	}
	return modules
}

// releaser returns the function to call with the folder of one of some roots when that root is done. It
// frees the syntax trees that none of the others needs, which are most of what a check keeps.
func (r *checkRun) releaser(pending []int, modules map[string][]string) func(root string) {
	needs := func(root string) []string {
		if r.flags.fixes() { // fixing comes back to the called modules
			return []string{root}
		}
		return modules[root]
	}
	environments, users := map[string]*atomic.Int32{}, map[string]*atomic.Int32{}
	add := func(counts map[string]*atomic.Int32, dir string) int32 {
		if counts[dir] == nil {
			counts[dir] = new(atomic.Int32)
		}
		return counts[dir].Add(1)
	}
	for _, i := range pending {
		if root := r.roots[i].Dir; add(environments, root) == 1 {
			for _, dir := range needs(root) {
				add(users, dir)
			}
		}
	}
	return func(root string) {
		if environments[root].Add(-1) > 0 {
			return
		}
		for _, dir := range needs(root) {
			if users[dir].Add(-1) == 0 {
				r.snapshot.Release(dir)
			}
		}
	}
}

// seenVerdicts has the verdicts that a check has kept for its summary.
type seenVerdicts struct {
	mutex sync.Mutex
	seen  map[placedVerdict]bool
}

type placedVerdict struct {
	path    string
	offset  int
	verdict diag.Verdict
	reason  string
}

// withoutRepeats drops the sites that add nothing to the summary. Most have the same verdict in every
// environment, and hundreds of environments would otherwise keep a copy each.
func (s *seenVerdicts) withoutRepeats(result *workspace.Analysis) *workspace.Analysis {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.seen == nil {
		s.seen = map[placedVerdict]bool{}
	}
	return result.Reduced(func(site *diag.Site) bool {
		key := placedVerdict{site.Range.Filename, site.Range.Start.Byte, site.Verdict, site.Reason}
		isNew := !s.seen[key]
		if isNew {
			s.seen[key] = true
		}
		return isNew
	})
}
