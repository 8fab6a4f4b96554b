package cli

import (
	"sync/atomic"

	"tfknown-ls/internal/unit"
)

// releaser returns the function to call when one of some roots is done. It frees the syntax trees
// that none of the others needs, which are most of what a check keeps.
func (r *checkRun) releaser(pending []int) func(unit.Root) {
	needs := func(root unit.Root) []string {
		if r.callers == nil || r.flags.fixes() { // fixing comes back to the called modules
			return []string{root.Dir}
		}
		return r.callers.Reached(root.Dir)
	}
	users := map[string]*atomic.Int32{}
	for _, i := range pending {
		for _, dir := range needs(r.roots[i]) {
			if users[dir] == nil {
				users[dir] = new(atomic.Int32)
			}
			users[dir].Add(1)
		}
	}
	return func(root unit.Root) {
		for _, dir := range needs(root) {
			if users[dir].Add(-1) == 0 {
				r.snapshot.Release(dir)
			}
		}
	}
}
