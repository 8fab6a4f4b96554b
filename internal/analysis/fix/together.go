package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/source"
)

// Batch is the fixes of some findings, proven together.
type Batch struct {
	Edits   []source.Edit
	Choices []Choice
}

// Choice is one fix of a batch. Its own edits only tell which files it changes.
type Choice struct {
	diag.Fix
	Finding diag.Finding
}

// maxBlindTrials bounds the trials of one batch that fail without showing which fix is to blame.
const maxBlindTrials = 200

// Together chooses the best fix for as many findings as can be mended at once, and never a Manual one.
// The others must be asked about again after that. The fixes share their analyses, so the cost grows
// with the size of the root and not with its square.
func (pv *Prover) Together(findings []diag.Finding, unsafeToo bool) Batch {
	if len(findings) == 0 || pv.unedited() == nil {
		return Batch{}
	}
	if batch := ownFixes(findings, unsafeToo); len(batch.Choices) > 0 {
		return batch
	}
	queue := pv.queue(findings, unsafeToo)
	for size, blind := len(queue), 0; blind < maxBlindTrials && pv.ctx.Err() == nil; {
		queue = slices.DeleteFunc(queue, func(w *waiting) bool { return !w.hasStep() })
		chosen, jobs := independent(queue, size)
		if len(jobs) == 0 {
			break
		}
		t := pv.attempt(jobs, true)
		if t.proven {
			if batch, ok := t.batch(unsafeToo); ok {
				return batch
			}
		}
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.failed }) {
			if blind++; len(jobs) > 1 {
				size = len(jobs) / 2
				continue
			}
			jobs[0].failed = true
		}
		for i, j := range jobs {
			if j.failed {
				chosen[i].steps = chosen[i].steps[1:]
			}
		}
	}
	return Batch{}
}

// ownFixes takes the fixes that come with findings and need no proof, such as that of a lock file.
func ownFixes(findings []diag.Finding, unsafeToo bool) Batch {
	for _, finding := range findings {
		for _, fix := range finding.Fixes {
			if len(fix.Edits) > 0 && (fix.Safe || unsafeToo) {
				return Batch{fix.Edits, []Choice{{fix, finding}}}
			}
		}
	}
	return Batch{}
}

// waiting is a cause with the first steps that have not been tried for it.
type waiting struct {
	cause []diag.Finding
	steps []step
	// recipes are asked for more steps when those are used up.
	recipes []*recipes.Recipe
	propose func(*recipes.Recipe) []step
}

func (pv *Prover) queue(findings []diag.Finding, unsafeToo bool) []*waiting {
	var queue []*waiting
	seen := map[diag.ID]bool{}
	for _, finding := range findings {
		cause := pv.unedited().causeOf(finding)
		if seen[cause[0].ID()] {
			continue
		}
		seen[cause[0].ID()] = true
		p := pv.unedited().Problem(cause[0], false)
		queue = append(queue, &waiting{cause: cause, recipes: recipes.For(&p.Finding), propose: func(r *recipes.Recipe) []step {
			return slices.DeleteFunc(stepsOf(p, r), func(s step) bool { return s.Guess || !s.Safe() && !unsafeToo })
		}})
	}
	return queue
}

func (w *waiting) hasStep() bool {
	for ; len(w.steps) == 0 && len(w.recipes) > 0; w.recipes = w.recipes[1:] {
		w.steps = w.propose(w.recipes[0])
	}
	return len(w.steps) > 0
}

// independent makes up to most jobs of the next steps. Two are independent if neither edits an argument
// or block that the other edits, or that the other's failing value passes through.
func independent(queue []*waiting, most int) (chosen []*waiting, jobs []*job) {
	passed, edited := map[hcl.Range]bool{}, map[hcl.Range]bool{}
	for _, w := range queue {
		p := w.steps[0].problem
		statement := func(at hcl.Range) hcl.Range {
			if node := p.StatementAround(at); node != nil {
				return node.Range()
			}
			return at
		}
		passes, edits := []hcl.Range{statement(p.Range), statement(p.Sink)}, []hcl.Range(nil)
		for _, hop := range p.Hops {
			passes = append(passes, statement(hop.Range))
		}
		for _, edit := range w.steps[0].Edits {
			edits = append(edits, statement(edit.Range))
		}
		if len(jobs) == most || hasAny(edited, passes) || hasAny(edited, edits) || hasAny(passed, edits) {
			continue
		}
		for _, at := range passes {
			passed[at] = true
		}
		for _, at := range edits {
			edited[at] = true
		}
		chosen, jobs = append(chosen, w), append(jobs, &job{cause: w.cause, steps: w.steps[:1:1]})
	}
	return chosen, jobs
}

func hasAny(set map[hcl.Range]bool, ranges []hcl.Range) bool {
	return slices.ContainsFunc(ranges, func(at hcl.Range) bool { return set[at] })
}

// batch describes a proven trial. If check may not apply it, the jobs that are to blame have failed.
func (t *trial) batch(unsafeToo bool) (Batch, bool) {
	batch, ok := Batch{Edits: t.edits}, len(t.losses) == 0
	// Without new keys, the losses are the plan's own, and any fix would let them happen.
	lossesAreOwn := !ok && !slices.ContainsFunc(t.jobs, (*job).rekeys)
	for _, j := range t.jobs {
		var edits []source.Edit
		for _, s := range j.steps {
			edits = append(edits, s.Edits...)
		}
		fix := j.describe(edits, nil)
		j.failed = fix.Manual || !fix.Safe && !unsafeToo || lossesAreOwn
		batch.Choices, ok = append(batch.Choices, Choice{fix, j.cause[0]}), ok && !j.failed
	}
	return batch, ok
}
