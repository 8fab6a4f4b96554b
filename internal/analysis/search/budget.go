package search

import (
	"slices"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Steps is the budget of one search, such as for the inputs that make one count unknown. Each search
// has its own, so that no verdict depends on which block was asked for first.
const Steps = 20_000

// stepsFor is the budget for finding inputs with which an assessed site fails.
func stepsFor(seen *plan.Assessment) int {
	switch {
	case seen.MayBeUnknown():
		return Steps
	case ReadsUnseenFile(seen):
		return 0
	}
	return eval.CostlySteps // nearly any input could lead to a null, and few do
}

// searchIn names the searches for nulls in the arguments of one block.
type searchIn struct {
	evaluation *eval.Evaluator
	place      graph.Place
}

// maxHalvings leaves each argument enough steps for a few replays.
const maxHalvings = 4

// stepsIn is stepsFor, halved for each argument of the block whose search for a null has given up. The
// arguments of a block mostly depend on the same inputs, so where one search gets nowhere, the next does too.
func (s *Searcher) stepsIn(in searchIn, seen *plan.Assessment) int {
	switch {
	case seen.MayBeUnknown():
		return Steps
	case slices.ContainsFunc(seen.Outcomes, func(o *eval.Outcome) bool { return o.Costly }):
		return 0 // the first replay would use them all
	}
	return stepsFor(seen) >> min(s.gaveUp[in], maxHalvings)
}

// ReadsUnseenFile reports whether a file that we cannot name decides a site, as in
// yamldecode(file(var.path)). A replay cannot choose what it holds, so a search seldom ends in a failure.
func ReadsUnseenFile(seen *plan.Assessment) bool {
	unread := func(input *value.Input) bool { return input.Unread }
	return slices.ContainsFunc(seen.Inputs, unread) || slices.ContainsFunc(seen.Existence, unread)
}

// budget is what is left of a search's steps.
type budget struct {
	world *eval.World
	until int
}

func (s *Searcher) newBudget(steps int) *budget {
	return &budget{s.World, s.World.Steps() + steps}
}

func (b *budget) left() int { return b.until - b.world.Steps() }

func (b *budget) spent() bool { return b.left() <= 0 }
