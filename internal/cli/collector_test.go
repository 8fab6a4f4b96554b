package cli

import "testing"

func TestTheHeapHasRoomToGrowAtEverySize(t *testing.T) {
	for _, p := range []pace{checkPace, serverPace} {
		for live := uint64(goStartsAt); live < 2<<30; live += 1 << 20 {
			most := max(p.comfortable, uint64(p.growth*float64(live)))
			if goal := p.goal(live); goal < live+live/2 || goal > most {
				t.Fatalf("%+v: with %d MiB in use, garbage is collected at %d MiB", p, live>>20, goal>>20)
			}
		}
	}
}
