package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
)

var garbage []byte

func TestCheckpointsKeepTheHeapWithinItsBoundAndStopRestoresTheRuntime(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(123))
	const piece = 1 << 20
	stop := Pace()
	most := uint64(0)
	for range 4 * usual / piece {
		garbage = make([]byte, piece)
		most = max(most, inUse())
		Checkpoint()
	}
	stop()
	if most < usual-piece || most > usual+2*piece {
		t.Errorf("the most in use was %d MiB, want about %d", most>>20, usual>>20)
	}
	if percent := debug.SetGCPercent(123); percent != 123 {
		t.Errorf("the runtime's setting is %d after the check", percent)
	}
}

func TestHalfEmptyPagesDoNotMakeEveryCheckpointCollect(t *testing.T) {
	defer Pace()()
	// One object in each page of 8 KiB stays, so little is live and much is in use.
	const size, perPage = 1 << 10, 8
	all := make([][]byte, (usual+overhead)/size)
	for i := range all {
		all[i] = make([]byte, size)
	}
	for i := range all {
		if i%perPage != 0 {
			all[i] = nil
		}
	}
	const cycles = "/gc/cycles/forced:gc-cycles"
	before := read(cycles)[0]
	for range 20 {
		Checkpoint()
	}
	if made := read(cycles)[0] - before; made > 1 || inUse() < usual {
		t.Errorf("%d collections with %d MiB in use, want at most one with over %d", made, inUse()>>20, usual>>20)
	}
	runtime.KeepAlive(all)
}
