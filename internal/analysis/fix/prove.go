package fix

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// maxSteps bounds the steps of one fix, over all the blocks that its cause breaks.
const maxSteps = 40

// stepsPerSite stands for the work of describing a site and its finding, which takes no evaluation step.
const stepsPerSite = 20

// step is a candidate with the problem and the recipe that it comes from.
type step struct {
	problem *problem.Problem
	recipe  *recipes.Recipe
	recipes.Candidate
}

// attempt takes a first step, and goes on with whatever is left of the cause, until none of its
// findings remains.
func (pv *Prover) attempt(cause []diag.Finding, first step) (diag.Fix, bool) {
	drafts, steps := syntax.Drafts{}, []step{first}
	for last := first; len(steps) <= maxSteps && last.addTo(drafts); steps = append(steps, last) {
		edits := drafts.Edits()
		edited, after := pv.try(edits)
		if after == nil {
			break
		}
		left := pv.baseline().remaining(cause, after, last.recipe == recipes.AddMovedBlock)
		if left == nil {
			return describe(cause[0], steps, edits), pv.holds(cause, edits, edited, after)
		}
		next := pv.open(edited)
		if next == nil || last.Alone || subjectOf(*left) == subjectOf(last.problem.Finding) && left.Code != last.problem.Code {
			break
		}
		var found bool
		if last, found = nextStep(next.Problem(*left), steps); !found {
			break
		}
	}
	return diag.Fix{}, false
}

func (s step) addTo(drafts syntax.Drafts) bool {
	return !slices.ContainsFunc(s.Edits, func(edit source.Edit) bool { return !s.problem.Editable(edit.Range) }) && drafts.Add(s.problem.Files, s.Edits)
}

// nextStep returns the best candidate of the first recipe, or else of its sequels, that has rounds
// left for the site and does not repeat a step.
func nextStep(p *problem.Problem, taken []step) (step, bool) {
	first := taken[0].recipe
	choices := append([]*recipes.Recipe{first}, recipes.Sequels[first]...)
	for _, r := range choices {
		own := slices.DeleteFunc(slices.Clone(taken), func(s step) bool {
			return s.recipe != r || subjectOf(s.problem.Finding) != subjectOf(p.Finding)
		})
		if len(own) >= r.Rounds {
			continue
		}
		for _, c := range r.Propose(p) {
			repeats := func(s step) bool {
				return s.Action == c.Action && s.Edits[0].Range.Filename == c.Edits[0].Range.Filename
			}
			if len(c.Edits) > 0 && !c.Alone && !slices.ContainsFunc(own[max(0, len(own)-1):], repeats) {
				return step{p, r, c}, true
			}
		}
	}
	return step{}, false
}

// try analyses the root with edits. The outcome is nil on any failure.
func (pv *Prover) try(edits []source.Edit) (Project, *outcome) {
	edited, err := pv.project.WithEdits(edits)
	if err != nil {
		return nil, nil
	}
	after, err := edited.Analyze(pv.ctx)
	if err != nil {
		return nil, nil
	}
	pv.work.Add(int64(after.Steps + stepsPerSite*len(after.Sites)))
	return edited, newOutcome(after)
}

// holds reports whether edits that have removed some findings are a cure, and change nothing that worked.
func (pv *Prover) holds(cured []diag.Finding, edits []source.Edit, edited Project, after *outcome) bool {
	if slices.ContainsFunc(cured, after.lostSightOf) || harms(pv.baseline().outcome, after) {
		return false
	}
	target, err := edited.Target()
	return err == nil && keepsInstances(pv.ctx, pv.unedited().target, target, cured) && !pv.project.HarmsOthers(pv.ctx, edits)
}
