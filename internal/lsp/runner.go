package lsp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

const (
	// manyChanges is where analysing every root costs less than finding those that the changes reach.
	manyChanges = 200
	// maxBasisSites bounds the memory for incremental analysis, in sites over all roots. The roots
	// nearest to the edit get it, and the others are analysed afresh.
	maxBasisSites = 20_000
)

// runner works out which roots a change makes stale, and analyses them.
type runner struct {
	monitor     *monitor
	client      *client
	texts       *texts
	typing      *typing
	roots       *rootSet
	publisher   *publisher
	wakeIndexer chore
	// basisSites adds up the sizes of the roots that have a basis.
	basisSites int
}

func everyRoot(*root) bool { return true }

// bufferOpened also analyses the roots for which the file may be a new one in a folder that they list.
func (r *runner) bufferOpened(path string) {
	appeared := outermostUnsaved(path)
	for _, candidate := range r.roots.all {
		if candidate.outcome.dependsOn(path) || candidate.outcome.dependsOn(appeared) {
			candidate.documents[path] = true
		}
	}
	for _, job := range r.roots.schedule.running {
		job.overtaken = append(job.overtaken, appeared)
	}
	r.bufferChanged(path)
}

// bufferChanged analyses again the roots that use an open file.
//
// Of a root's many environments, few have an instance of any one module. The others all see the same
// of it, such as its syntax errors and providers, so one stands in for the rest (see finish).
func (r *runner) bufferChanged(path string) {
	for _, job := range r.roots.schedule.running {
		job.overtaken = append(job.overtaken, path)
	}
	r.roots.schedule.editedAt, r.roots.schedule.hasLeader = time.Now(), false
	r.monitor.after(headStart, r.advance)
	folders := r.roots.foldersWith(path)
	standIns := map[string]*root{}
	r.basisSites = 0
	for _, candidate := range r.roots.all {
		if !candidate.documents[path] {
			candidate.basis = nil
			continue
		}
		if candidate.basis != nil {
			r.basisSites += candidate.size
		}
		if chosen := standIns[candidate.Dir]; candidate.canSkip(path, folders) {
			candidate.skipped = true
			if chosen == nil || candidate.Environment < chosen.Environment {
				standIns[candidate.Dir] = candidate
			}
		}
	}
	for _, chosen := range standIns {
		chosen.standsIn = true
	}
	r.invalidate(func(candidate *root) bool {
		return candidate.documents[path] && (candidate.standsIn || !candidate.canSkip(path, folders))
	})
}

// canSkip reports whether a file is in a module of which an environment has no instance, and no finding.
func (r *root) canSkip(path string, folders []string) bool {
	if r.outcome == nil || r.outcome.Reached == nil || !config.IsConfigFile(path) || r.stale && !r.standsIn {
		return false
	}
	isReached := slices.ContainsFunc(folders, func(folder string) bool { return r.outcome.Reached[folder] })
	return !isReached && !r.outcome.mentions(path)
}

// diskChanged analyses again the roots that read paths which the snapshot has just forgotten.
func (r *runner) diskChanged(paths []string) {
	areMany := len(paths) > manyChanges
	r.invalidate(func(candidate *root) bool {
		// What a running job reads from now on is recorded in the old snapshot, which nobody polls.
		isRunning := r.roots.schedule.running[candidate] != nil
		return isRunning || areMany || slices.ContainsFunc(paths, candidate.outcome.dependsOn)
	})
}

// startAfresh analyses every root again, and keeps no verdict from before.
func (r *runner) startAfresh() {
	r.basisSites = 0
	for _, candidate := range r.roots.all {
		candidate.basis = nil
	}
	r.invalidate(everyRoot)
}

// releaseHeld analyses again whatever half-typed text may have held back.
func (r *runner) releaseHeld() {
	r.invalidate(func(candidate *root) bool {
		if job := r.roots.schedule.running[candidate]; job != nil {
			return len(job.typed.files) > 0
		}
		return candidate.outcome != nil && candidate.outcome.held
	})
}

// invalidate follows every change of the snapshot.
func (r *runner) invalidate(affected func(*root) bool) {
	schedule := &r.roots.schedule
	for _, candidate := range r.roots.all {
		if job := schedule.running[candidate]; job != nil && affected(candidate) {
			job.cancel()
		} else if !candidate.stale && affected(candidate) {
			schedule.add(candidate)
		}
	}
	schedule.sorted = false
	r.roots.revision++
	r.publisher.snapshotChanged()
	r.advance()
	r.wakeIndexer.wake()
}

// advance starts the jobs that there is room for, and publishes what is ready.
func (r *runner) advance() {
	if r.monitor.lifetime.Err() != nil {
		return
	}
	for stale := r.roots.schedule.next(r.texts.focus); stale != nil; stale = r.roots.schedule.next(r.texts.focus) {
		r.start(stale)
	}
	r.publisher.publish()
}

func (r *runner) start(stale *root) {
	ctx, cancel := context.WithCancel(r.monitor.lifetime)
	started := &job{
		cancel: cancel, view: r.texts.view(), typed: r.typing.now(), urgent: stale.isUrgent(), previous: stale.outcome,
		isIncremental: stale.isUrgent() && (stale.basis != nil || r.basisSites < maxBasisSites), basis: stale.basis,
	}
	r.roots.schedule.running[stale] = started
	r.monitor.spawn(func() {
		defer cancel()
		var full *workspace.Analysis
		var result *outcome
		r.monitor.survive(func() { full, result = started.run(ctx, stale.Root) })
		r.monitor.locked(func() {
			r.finish(stale, full, result, ctx.Err() != nil)
			r.advance()
		})
	})
}

// finish takes a nil result from a job that was cancelled or panicked.
func (r *runner) finish(analysed *root, full *workspace.Analysis, result *outcome, cancelled bool) {
	schedule := &r.roots.schedule
	finished := schedule.running[analysed]
	delete(schedule.running, analysed)
	schedule.finished++
	switch {
	case r.roots.all[analysed.Root] != analysed:
		return
	case cancelled || slices.ContainsFunc(finished.overtaken, result.dependsOn):
		schedule.add(analysed)
		return
	}

	if analysed.basis != nil {
		r.basisSites -= analysed.size
	}
	analysed.stale, analysed.skipped = false, false
	analysed.basis, analysed.size = nil, len(orZero(full).Sites)
	if finished.isIncremental && full != nil {
		analysed.basis = full
		r.basisSites += analysed.size
	}
	if result == nil {
		r.client.warn("%s was not analysed because of a bug in tfknown-ls. The log has the details.", r.texts.shortName(analysed.Dir))
	} else if result.Crash != "" { // which is a warning among its findings
		r.monitor.logCrash(result.Crash)
	}
	if analysed.standsIn && !sameFindings(analysed.outcome, result) {
		for _, other := range r.roots.all {
			if other.skipped && !other.stale && other.Dir == analysed.Dir {
				schedule.add(other)
			}
		}
	}
	analysed.standsIn = analysed.standsIn && result != nil && result.held
	r.roots.setOutcome(analysed, result)
}

// reindex brings the set of roots up to date, and takes the lock. It first calls prepare under it.
// An edit does not cancel it, so that it ends even under steady typing.
func (r *runner) reindex(prepare func()) {
	var current *view
	var previous, index *workspace.Index
	var notes *outcome
	var typed halfTyped
	var revision int
	r.monitor.locked(func() {
		prepare()
		current, typed, previous, revision = r.texts.view(), r.typing.now(), r.roots.index, r.roots.revision
	})
	defer r.monitor.locked(func() { // even after a panic, or requests would wait for ever
		r.roots.indexed = revision
		if notes != nil {
			r.roots.setIndex(index, notes)
		}
		r.advance()
	})

	index, err := current.snapshot.Index(r.monitor.lifetime)
	if err != nil || index == previous {
		return
	}
	// A half-typed module call would turn the module that it calls into a root for a moment.
	if previous == nil || !slices.ContainsFunc(typed.files, func(path string) bool { return isBroken(current.snapshot, path) }) {
		notes = indexProblems(r.monitor.lifetime, current, index)
	}
}

// indexProblems reports the unreadable folders and the mistakes in settings files, which belong to no root.
func indexProblems(ctx context.Context, v *view, index *workspace.Index) *outcome {
	var problems []config.Problem
	for dir, err := range index.Unreadable {
		message := fmt.Sprintf("This folder cannot be searched: %v.", err)
		problems = append(problems, config.Problem{Range: source.StartOf(dir), Message: message})
	}
	for _, settings := range index.Settings {
		problems = append(problems, v.snapshot.SettingsProblems(settings)...)
	}
	var findings []diag.Finding
	for _, problem := range problems {
		findings = append(findings, workspace.NotAnalysed("", problem))
	}
	notes := &outcome{Analysis: &workspace.Analysis{}, shown: findings}
	notes.locate(ctx, v)
	return notes
}
