package fix

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

const (
	// maxCandidates bounds the ways in which one recipe is tried for one finding.
	maxCandidates = 5
	// maxSteps bounds the steps of one fix, over all the blocks that its cause breaks.
	maxSteps = 40
	// stepsPerSite stands for the work of describing a site and its finding, which takes no evaluation step.
	stepsPerSite = 20
)

// step is a candidate with the problem and the recipe that it comes from.
type step struct {
	problem *problem.Problem
	recipe  *recipes.Recipe
	recipes.Candidate
}

// stepsOf lists the candidates of a recipe whose edits can be made.
func stepsOf(p *problem.Problem, r *recipes.Recipe) []step {
	var steps []step
	for _, c := range r.Propose(p) {
		isForeign := slices.ContainsFunc(c.Edits, func(edit source.Edit) bool { return !p.Editable(edit.Range) })
		if len(steps) < maxCandidates && !isForeign && p.Accepts(c.Edits) {
			steps = append(steps, step{p, r, c})
		}
	}
	return steps
}

// job is the fix of one cause, with its steps so far.
type job struct {
	// cause has the findings that must go.
	cause []diag.Finding
	steps []step
	// failed means that the steps lead to no cure.
	failed bool
}

// trial is the root with the steps of some jobs taken.
type trial struct {
	*version
	prover *Prover
	jobs   []*job
	drafts syntax.Drafts
	edits  []source.Edit
	// proven means that every job's cause is gone, and that nothing which planned has changed.
	proven bool
	// losses are the objects that the plan then does not keep, in any root.
	losses []Loss
}

// attempt takes the first step of each job, and goes on with whatever is left of its cause until none of
// its findings remains. All jobs share each analysis. withMoves ends with the moved blocks that are needed.
func (pv *Prover) attempt(jobs []*job, withMoves bool) *trial {
	t := &trial{version: pv.unedited(), prover: pv, jobs: jobs, drafts: syntax.Drafts{}}
	for pending := jobs; len(pending) > 0; {
		if !t.take(pending) {
			return t
		}
		pending = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !t.advance(j) })
		if slices.ContainsFunc(jobs, func(j *job) bool { return j.failed }) {
			return t
		}
	}
	// One moved block may bring more renamed blocks into sight.
	for round := 0; withMoves && round < recipes.AddMovedBlock.Rounds; round++ {
		moves := stepsOf(t.Problem(diag.Finding{}, false), recipes.AddMovedBlock)
		if len(moves) == 0 {
			break
		}
		if jobs[0].steps = append(jobs[0].steps, moves[0]); !t.take(jobs[:1]) {
			return t
		}
	}
	t.judge()
	return t
}

// take makes the last step of some jobs, and analyses the result.
func (t *trial) take(jobs []*job) bool {
	var edits []source.Edit
	for _, j := range jobs {
		edits = append(edits, j.steps[len(j.steps)-1].Edits...)
	}
	if !t.drafts.Add(&t.Files, edits) {
		return false
	}
	t.edits = t.drafts.Edits()
	edited, err := t.prover.unedited().project.WithEdits(t.edits)
	if err != nil {
		return false
	}
	if t.version = open(t.prover.ctx, edited); t.version != nil {
		t.prover.work.Add(int64(t.Steps + stepsPerSite*len(t.Sites)))
	}
	return t.version != nil
}

// advance gives a job its next step, and reports whether it has one. It has none if it is done or has failed.
func (t *trial) advance(j *job) bool {
	left, last := t.remaining(j), j.steps[len(j.steps)-1]
	if left == nil {
		return false
	}
	if !last.Alone && len(j.steps) < maxSteps {
		if next, found := nextStep(t.Problem(*left, last.problem.Upstream), j.steps); found {
			j.steps = append(j.steps, next)
			return true
		}
	}
	j.failed = true
	return false
}

// nextStep returns the best candidate of the first recipe, or else of its sequels, that has rounds
// left for the site and does not repeat a step.
func nextStep(p *problem.Problem, taken []step) (step, bool) {
	for _, r := range taken[0].recipe.Continuations() {
		own := slices.DeleteFunc(slices.Clone(taken), func(s step) bool {
			return s.recipe != r || s.problem.ID() != p.ID()
		})
		if len(own) >= r.Rounds {
			continue
		}
		for _, next := range stepsOf(p, r) {
			repeats := len(own) > 0 && slices.EqualFunc(own[len(own)-1].Edits, next.Edits, sameText) &&
				own[len(own)-1].Action == next.Action
			if !next.Alone && !repeats {
				return next, true
			}
		}
	}
	return step{}, false
}

func sameText(a, b source.Edit) bool { return a.Range.Filename == b.Range.Filename && a.Text == b.Text }

// remaining returns the first finding of a cause that is still there.
// That an older engine would refuse a mended block does not count, unless that was the finding. Nor
// does a new environment after objects have moved: it failed before as well, and no move can cure it.
func (t *trial) remaining(j *job) *diag.Finding {
	// A fix that keeps the old keys is for the objects that exist too.
	forExisting := j.steps[0].recipe == recipes.AddMovedBlock || j.steps[0].KeepsKeys
	for _, finding := range j.cause {
		left := t.findings[finding.ID()]
		if left != nil && (t.failsNow(left) || !t.prover.unedited().failsNow(&finding)) &&
			(!forExisting || !left.NewEnvironment) {
			return left
		}
	}
	return nil
}

// judge decides whether edits that have removed the findings of the jobs are a cure, and what they cost.
func (t *trial) judge() {
	ctx, before := t.prover.ctx, t.prover.unedited()
	var cured []diag.Finding
	rekeys := false
	for _, j := range t.jobs {
		// A newer release need not have the block at all.
		isHidden := j.steps[0].recipe != recipes.UpgradeModule && slices.ContainsFunc(j.cause, t.lostSightOf)
		j.failed = isHidden || t.remaining(j) != nil
		if j.failed {
			return
		}
		cured, rekeys = append(cured, j.cause...), rekeys || j.rekeys()
	}
	if harms(before, t.version) || !keepsInstances(ctx, before.Target, t.Target, cured) {
		return
	}
	elsewhere, err := before.project.Elsewhere(ctx, t.edits, rekeys)
	if t.proven = err == nil && !elsewhere.Harms; t.proven {
		t.losses = append(lossesOf(before, t.version, cured, rekeys), elsewhere.Losses...)
	}
}

func (j *job) rekeys() bool {
	return slices.ContainsFunc(j.steps, func(s step) bool { return s.Rekeys })
}
