package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pace says when garbage is collected. Go's own rule is whenever the heap has doubled, from 4 MiB up, which
// costs a small repository a third of its time.
type pace struct {
	// comfortable is a size that nobody minds. Nothing is collected below it.
	comfortable int64
	// percent is GOGC for a workspace that does not fit in that size.
	percent int
}

var (
	checkPace  = pace{comfortable: 220 << 20, percent: 150}
	serverPace = pace{comfortable: 96 << 20, percent: 70}
)

// apply sets the collector, unless GOGC or GOMEMLIMIT is set.
func (p pace) apply() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(p.comfortable)
		debug.SetGCPercent(-1)
		p.liftIfTight()
	}
}

// liftIfTight runs after each collection, until what is in use leaves too little room.
func (p pace) liftIfTight() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); int64(live[0].Value.Uint64()) < p.comfortable/2 {
		runtime.AddCleanup(new([64]byte), pace.liftIfTight, p)
		return
	}
	debug.SetGCPercent(p.percent)
	debug.SetMemoryLimit(math.MaxInt64)
}
