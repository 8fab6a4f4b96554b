// Package parallel spreads work over the cores, and confines a panic to the work that raised it.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/heap"
)

// busy counts the goroutines that work beside their callers, so that nested loops together use all
// cores and no more.
var (
	busy        atomic.Int32
	mostHelpers = int32(runtime.GOMAXPROCS(0) - 1)
)

// For calls work for each index below n, on as many cores as are idle. A panic in work is
// raised again in the caller, where it can be recovered.
func For(n int, work func(i int)) {
	var (
		next    atomic.Int64
		group   sync.WaitGroup
		failure atomic.Value
	)
	take := func() (int, bool) {
		heap.Checkpoint()
		i := int(next.Add(1)) - 1
		return i, i < n
	}
	help := func() {
		defer func() {
			busy.Add(-1)
			if cause := recover(); cause != nil {
				failure.Store(describePanic(cause))
			}
		}()
		for busy.Load() <= mostHelpers { // a core that was lent may have been taken back
			i, ok := take()
			if !ok {
				return
			}
			work(i)
		}
	}
	for i, ok := take(); ok; i, ok = take() {
		for left := n - int(next.Load()); left > 0 && claimCore(); left-- {
			group.Go(help)
		}
		work(i)
	}
	lending(group.Wait)
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}

func claimCore() bool {
	for {
		if now := busy.Load(); now >= mostHelpers {
			return false
		} else if busy.CompareAndSwap(now, now+1) {
			return true
		}
	}
}

// Lock locks a mutex that is held during long work. While it waits, that work may use its core.
func Lock(mutex *sync.Mutex) {
	if !mutex.TryLock() {
		lending(mutex.Lock)
	}
}

func lending(wait func()) {
	busy.Add(-1)
	defer busy.Add(1)
	wait()
}
