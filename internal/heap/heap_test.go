package heap

import (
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

func TestThereIsAlwaysRoomToWork(t *testing.T) {
	for live := uint64(0); live < 4<<30; live += 7 << 20 {
		if due := dueAt(live); due < overhead+live*4/3 || live >= large && due < 2*live {
			t.Errorf("with %d MiB live, a collection is due at %d", live>>20, due>>20)
		}
	}
}
