package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// roomyHeap is the size up to which the heap may grow however little of it is live.
	roomyHeap = 72 << 20
	// A heap near that size may grow by leastGrowth percent between collections. One of largeHeap
	// or more gets the runtime's usual growth, which keeps the collector's share of the time flat.
	leastGrowth, usualGrowth = 40, 100
	largeHeap                = 128 << 20
	// smallestHeap is what the runtime applies the percentage to while less is live.
	smallestHeap = 4 << 20
)

// collectLessOften sets the collector's pace anew after each collection of a check, whose parsing and
// evaluation make much short-lived garbage: rare while little is live, frequent near the memory
// that a check should stay within. It returns the function that ends this.
func (p *Process) collectLessOften() (restore func()) {
	if p.getenv("GOGC") != "" || p.getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	var ended atomic.Bool
	var pace func(struct{})
	pace = func(struct{}) {
		if ended.Load() {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(growthAt(live[0].Value.Uint64()))
		runtime.AddCleanup(new(*byte), pace, struct{}{}) // runs after the next collection
	}
	before := debug.SetGCPercent(usualGrowth)
	pace(struct{}{})
	return func() {
		ended.Store(true)
		debug.SetGCPercent(before)
	}
}

// growthAt returns the percentage by which the heap may grow.
func growthAt(live uint64) int {
	if live >= largeHeap {
		return usualGrowth
	}
	return max(leastGrowth, int(100*roomyHeap/max(live, smallestHeap))-100)
}
