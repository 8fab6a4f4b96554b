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
	// usual is the memory in use at which a collection is due, while what is live leaves room to work.
	usual = 92 << 20
	// large is the live size from which the heap may double, so that the collector's share of the time stays flat.
	large = 128 << 20
	// overhead allows for the runtime's own tables.
	overhead = 16 << 20
	// leastRoom can always be taken before the next collection is due.
	leastRoom = 8 << 20
)

var (
	// pacers counts the checks under way. Without one, checkpoints do nothing.
	pacers atomic.Int32
	// mutex is held during a collection, so that the other workers wait for it.
	mutex sync.Mutex
	due   uint64
	// left is what the last checkpoint's collection left in use. Half-empty pages can make that much more than is live.
	left uint64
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
		left = 0
		schedule()
		useHugePages(usual - overhead)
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
func Checkpoint() { Reserve(0) }

// Reserve is a Checkpoint before work that has none, and that allocates about so many bytes.
func Reserve(size uint64) {
	if pacers.Load() == 0 {
		return
	}
	mutex.Lock()
	defer mutex.Unlock()
	if pacers.Load() > 0 && inUse()+size >= due {
		runtime.GC()
		left = inUse()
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
	sizes := read("/gc/heap/live:bytes", "/gc/scan/stack:bytes")
	live := sizes[0] + 2*sizes[1]
	room := live / 3
	if live >= large {
		room = live
	}
	due = max(usual, overhead+live+room, left+max(leastRoom, room/2))
	// The runtime starts when 70% of the room below its limit is used.
	debug.SetMemoryLimit(int64(due + (due-live)/2))
}

// inUse is all that the runtime holds but for free pages, which it fills before it takes more.
func inUse() uint64 {
	sizes := read("/memory/classes/total:bytes", "/memory/classes/heap/released:bytes", "/memory/classes/heap/free:bytes")
	return sizes[0] - sizes[1] - sizes[2]
}

func read(names ...string) []uint64 {
	samples := make([]metrics.Sample, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	values := make([]uint64, len(names))
	for i, sample := range samples {
		values[i] = sample.Value.Uint64()
	}
	return values
}
