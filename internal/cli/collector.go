package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pace says how far the heap may grow before garbage is collected. Go's own rule is twice what is in use,
// from 4 MiB up. That costs a small repository a third of its time, and a large one more memory than it needs.
type pace struct {
	// comfortable is a size that nobody minds. A heap that does not fit in it may take growth times what is in use.
	comfortable uint64
	growth      float64
	// settles keeps to that growth once the heap has needed it. A run that is soon over gains nothing by shrinking.
	settles bool
}

var (
	checkPace  = pace{comfortable: 190 << 20, growth: 2.25, settles: true}
	serverPace = pace{comfortable: 80 << 20, growth: 1.7}
)

const goStartsAt = 4 << 20

// apply sets the collector now and after each collection, unless GOGC or GOMEMLIMIT is set.
func (p pace) apply() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), goStartsAt)
	goal := p.goal(live)
	debug.SetGCPercent(int(100*goal/live) - 100)
	if !p.settles || goal <= p.comfortable {
		runtime.AddCleanup(new([64]byte), pace.apply, p)
	}
}

// goal is the size of the heap at which garbage is next collected, given what is in use.
func (p pace) goal(live uint64) uint64 {
	if goal := min(48<<20+4*live, p.comfortable); goal >= live+live/2 {
		return goal
	}
	return uint64(p.growth * float64(live))
}
