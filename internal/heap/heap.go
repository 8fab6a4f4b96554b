// Package heap paces the garbage collector during a check.
//
// The runtime collects while the program runs. That keeps pauses short, which a check does not
// need, and costs it a fifth of its time: every pointer write is logged, and all that is allocated
// meanwhile counts as live. So the workers stop at a Checkpoint and collect before the runtime would.
package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

const (
	// usual is the heap at which a collection is due, while what is live leaves room to work.
	usual = 76 << 20
	// large is the live size from which the heap may double, so that the collector's share of the time stays flat.
	large = 128 << 20
	// overhead allows for the runtime's own tables.
	overhead = 16 << 20
)

var (
	// pacers counts the checks under way. Without one, checkpoints do nothing.
	pacers atomic.Int32
	// mutex is held during a collection, so that the other workers wait for it.
	mutex sync.Mutex
	due   uint64
	// percent and limit are the runtime's settings from before the first check.
	percent int
	limit   int64
)

// Pace makes checkpoints collect, and returns the function that ends this.
func Pace() (stop func()) {
	mutex.Lock()
	defer mutex.Unlock()
	if pacers.Add(1) == 1 {
		percent, limit = debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
		schedule()
		afterCollection()
	}
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		if pacers.Add(-1) == 0 {
			debug.SetGCPercent(percent)
			debug.SetMemoryLimit(limit)
		}
	}
}

// Checkpoint collects if that is due, or waits while another worker does. Work that allocates much
// calls it about once a millisecond.
func Checkpoint() {
	if pacers.Load() == 0 {
		return
	}
	mutex.Lock()
	defer mutex.Unlock()
	if pacers.Load() > 0 && read("/memory/classes/heap/objects:bytes") >= due {
		runtime.GC()
		schedule()
	}
}

// afterCollection schedules anew after each collection, as the runtime starts its own where no checkpoint comes.
func afterCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		mutex.Lock()
		defer mutex.Unlock()
		if pacers.Load() > 0 {
			schedule()
			afterCollection()
		}
	}, struct{}{})
}

func schedule() {
	live := read("/gc/heap/live:bytes")
	due = dueAt(live)
	// The runtime starts when 70% of the room below its limit is used.
	debug.SetMemoryLimit(int64(overhead + 2*read("/gc/scan/stack:bytes") + due + (due-live)/2))
}

// dueAt returns the size of the heap at which to collect next, while so much is live.
func dueAt(live uint64) uint64 {
	if live >= large {
		return 2 * live
	}
	return max(usual, live*4/3)
}

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
