package search

import (
	"slices"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// A search for failing inputs may take a share of the steps that the root has left. Most suspicions
// of a null come to nothing, so they get a smaller share. Cheap searches go on when nothing is left,
// until the evaluations that they start have overrun by much.
const (
	rootReplaySteps  = 40_000
	cheapReplaySteps = 1_500
	maxOverrun       = 8_000
	unknownShare     = 2
	nullShare        = 16
	// unreadSteps is for all the suspicions that a file out of sight has a say in. No replay can
	// choose its content, so they come to something only where other inputs bypass the file.
	unreadSteps = 4_000
)

// allowance counts the steps that a root has spent on searches.
type allowance struct{ replayed, overrun, unread int }

// grant returns the steps that a search may take, and the function that books those that it took.
func (l *allowance) grant(suspicion *plan.Assessment) (steps int, spend func(taken int)) {
	if needsUnreadFile(suspicion.Suspects) {
		return unreadSteps - l.unread, func(taken int) { l.unread += taken }
	}
	share := nullShare
	if suspicion.MayBeUnknown() {
		share = unknownShare
	}
	steps = max(0, rootReplaySteps-l.replayed) / share
	switch {
	case l.overrun < maxOverrun:
		steps = max(steps, cheapReplaySteps)
	case share == nullShare:
		steps = 0
	}
	return steps, func(taken int) {
		l.replayed += taken
		l.overrun += max(0, taken-steps)
	}
}

func needsUnreadFile(inputs value.Inputs) bool {
	return slices.ContainsFunc(inputs, func(input *value.Input) bool { return input.Unread })
}
