// Package parallel spreads work over the cores, and confines a panic to the work that raised it.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for each index below n, on all cores. A panic in work is raised again in the
// caller, where it can be recovered.
func For(n int, work func(i int)) {
	var (
		next    atomic.Int64
		group   sync.WaitGroup
		failure atomic.Value
	)
	worker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(describePanic(cause))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}
