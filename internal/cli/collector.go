package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go collects garbage each time that the heap doubles, starting at 4 MiB. That costs a small repository a
// third of its time, and a large one twice the memory that it needs. So a small heap may grow more, up to
// a size that nobody minds, and a large one less.
const (
	checkHeap  = 190 << 20
	serverHeap = 80 << 20
)

// paceCollector sets how far the heap may grow, now and after each collection, unless GOGC or GOMEMLIMIT is set.
func paceCollector(comfortable uint64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(growth(sample[0].Value.Uint64(), comfortable))
	runtime.AddCleanup(new([64]byte), paceCollector, comfortable)
}

// growth is the percentage by which a heap may grow before the next collection.
func growth(live, comfortable uint64) int {
	const goStartsAt, leastGrowth = 4 << 20, 100
	live = max(live, goStartsAt)
	goal := min(48<<20+4*live, comfortable)
	return max(int(100*goal/live)-100, leastGrowth)
}
