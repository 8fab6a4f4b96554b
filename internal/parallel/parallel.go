// Package parallel spreads work over the cores, and confines a panic to the work that raised it.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/heap"
)

// helpers holds a token for each goroutine that works beside its caller, so that nested loops
// together use all cores and no more.
var helpers = make(chan struct{}, runtime.GOMAXPROCS(0)-1)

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
			<-helpers
			if cause := recover(); cause != nil {
				failure.Store(describePanic(cause))
			}
		}()
		for i, ok := take(); ok; i, ok = take() {
			work(i)
		}
	}
	for i, ok := take(); ok; i, ok = take() {
		for idle := true; idle && int(next.Load()) < n; {
			select {
			case helpers <- struct{}{}:
				group.Go(help)
			default:
				idle = false
			}
		}
		work(i)
	}
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}
