package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"tfknown-ls/internal/unit"
)

const (
	// heapGrowth is the percentage by which the heap may grow between collections.
	heapGrowth = 400
	// usualMemory is what the collector keeps a check within, while what is live leaves it room to work.
	usualMemory = 100 << 20
	// largeHeap is the size from which the collector gets the runtime's usual room, so that its share
	// of the time stays flat.
	largeHeap = 128 << 20
	// runtimeMemory allows for the stacks and the runtime's own tables.
	runtimeMemory = 16 << 20
)

// collectLessOften trades memory for time during a check, whose parsing and evaluation make much
// short-lived garbage. It returns the function that ends this.
func (p *Process) collectLessOften() (restore func()) {
	if p.getenv("GOGC") != "" || p.getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	growth, limit := debug.SetGCPercent(heapGrowth), debug.SetMemoryLimit(usualMemory)
	var ended atomic.Bool
	var adjust func(struct{})
	adjust = func(struct{}) {
		if ended.Load() {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(memoryFor(int64(live[0].Value.Uint64() + 2*live[1].Value.Uint64())))
		runtime.AddCleanup(new(*byte), adjust, struct{}{}) // runs after the next collection
	}
	adjust(struct{}{})
	return func() {
		ended.Store(true)
		debug.SetGCPercent(growth)
		debug.SetMemoryLimit(limit)
	}
}

// releaser returns the function to call when one of some roots is done. It frees the syntax trees
// that none of the others needs, which are most of what a check keeps.
func (r *checkRun) releaser(pending []int) func(unit.Root) {
	needs := func(root unit.Root) []string {
		if r.index == nil || r.flags.fixes() { // fixing comes back to the called modules
			return []string{root.Dir}
		}
		return r.index.Reached(root.Dir)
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

// memoryFor returns the memory that the collector may use while so much is live.
func memoryFor(live int64) int64 {
	if live >= largeHeap {
		return runtimeMemory + 2*live
	}
	return max(usualMemory, runtimeMemory+live*4/3)
}
