package parallel

import (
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
