package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestFor(t *testing.T) {
	var sum atomic.Int64
	For(30, func(i int) { For(30, func(j int) { sum.Add(int64(i*30 + j)) }) })
	if sum.Load() != 899*900/2 {
		t.Errorf("each index must come once, and the sum is %d", sum.Load())
	}

	for failing := range 4 {
		func() {
			defer func() {
				if recover() == nil {
					t.Error("the panic must reach the caller")
				}
			}()
			For(4, func(i int) {
				if i == failing {
					panic("broken")
				}
			})
		}()
	}
}

func TestAWorkerThatWaitsForALockLendsItsCore(t *testing.T) {
	var mutex sync.Mutex
	mutex.Lock()
	locked := make(chan struct{})
	go func() {
		Lock(&mutex)
		close(locked)
	}()
	for busy.Load() != -1 {
		runtime.Gosched()
	}
	// Each of these waits for the others, so they end only if they all have a core.
	var started sync.WaitGroup
	started.Add(int(mostHelpers) + 2)
	For(int(mostHelpers)+2, func(int) {
		started.Done()
		started.Wait()
	})
	mutex.Unlock()
	<-locked
	if busy.Load() != 0 {
		t.Errorf("%d cores still count as busy", busy.Load())
	}
}
