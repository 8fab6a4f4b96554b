package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"tfknown-ls/internal/workspace"
)

const (
	// maxJobs bounds the memory that analyses take at once.
	maxJobs = 4
	// manyChanges is where analysing every root costs less than finding those that the changes reach.
	manyChanges = 200
	// quickWork is too short for a person to notice whether it is spread over all cores.
	quickWork = 100 * time.Millisecond
)

// schedule has the stale roots. Each is either queued or running.
type schedule struct {
	queue   []*root
	sorted  bool
	running map[*root]*job
	// focus is the file that was opened or edited last.
	focus string
}

// job is one analysis under way.
type job struct {
	began     time.Time
	cancel    context.CancelFunc
	view      *view
	snapshot  *workspace.Snapshot
	previous  *outcome
	typedIn   []string
	midLine   string
	urgent    bool
	overtaken []string // the buffers that changed since it began
}

func everyRoot(*root) bool { return true }

// bufferOpened also analyses the roots for which the file may be a new one in a folder that they list.
func (s *server) bufferOpened(path string) {
	appeared := outermostUnsaved(path)
	for _, candidate := range s.roots {
		if candidate.outcome != nil && (candidate.outcome.DependsOn(path) || candidate.outcome.DependsOn(appeared)) {
			candidate.documents[path] = true
		}
	}
	for _, job := range s.running {
		job.overtaken = append(job.overtaken, appeared)
	}
	s.bufferChanged(path)
}

// bufferChanged analyses the roots that read an open file again.
func (s *server) bufferChanged(path string) {
	for _, job := range s.running {
		job.overtaken = append(job.overtaken, path)
	}
	s.invalidate(func(candidate *root) bool { return candidate.documents[path] })
}

// diskChanged analyses again the roots that read paths which the snapshot has just forgotten.
func (s *server) diskChanged(paths []string) {
	s.invalidate(func(candidate *root) bool {
		// What a running job reads from now on is recorded in the old snapshot, which nobody polls.
		return s.running[candidate] != nil || len(paths) > manyChanges ||
			candidate.outcome != nil && slices.ContainsFunc(paths, candidate.outcome.DependsOn)
	})
}

// invalidate follows every change of the snapshot.
func (s *server) invalidate(affected func(*root) bool) {
	for _, candidate := range s.roots {
		if job := s.running[candidate]; job != nil && affected(candidate) {
			job.cancel()
		} else if !candidate.stale && affected(candidate) {
			s.enqueue(candidate)
		}
	}
	s.revision++
	s.interim = nil
	clear(s.due)
	s.sorted = false
	s.advance()
	signal(s.chores.index)
}

func (s *server) enqueue(stale *root) {
	stale.stale = true
	s.queue, s.sorted = append(s.queue, stale), false
}

// advance starts the jobs that there is room for, and publishes what is ready.
func (s *server) advance() {
	if s.lifetime.Err() != nil {
		return
	}
	if !s.sorted {
		s.sortQueue()
	}
	room := min(runtime.GOMAXPROCS(0), maxJobs)
	if s.isQuick() {
		room = max(1, min(runtime.GOMAXPROCS(0)-1, maxJobs)) // the editor needs a core to show the first answer
	}
	for len(s.queue) > 0 {
		// A root that reads an open file does not wait for those that do not.
		busy := 0
		for _, job := range s.running {
			if job.urgent || !s.queue[0].isUrgent() {
				busy++
			}
		}
		if busy >= room {
			break
		}
		s.start(s.queue[0])
		s.queue = s.queue[1:]
	}
	s.publish()
}

// isQuick reports whether all the stale roots read an open file, and together took less than quickWork last time.
func (s *server) isQuick() bool {
	left := quickWork
	fits := func(stale *root) bool {
		left -= stale.took
		return stale.isUrgent() && stale.took > 0 && left > 0
	}
	for running := range s.running {
		if !fits(running) {
			return false
		}
	}
	return !slices.ContainsFunc(s.queue, func(queued *root) bool { return !fits(queued) })
}

func (r *root) isUrgent() bool { return len(r.documents) > 0 }

// sortQueue puts first the roots that read the file in focus, then those that read another open file.
func (s *server) sortQueue() {
	rank := func(queued *root) int {
		switch {
		case queued.documents[s.focus]:
			return 0
		case queued.isUrgent():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(s.queue, func(a, b *root) int {
		if order := cmp.Compare(rank(a), rank(b)); order != 0 || !a.isUrgent() {
			return order
		}
		// Of those that are equally near, the quickest gives the first answer soonest.
		return cmp.Or(cmp.Compare(distance(s.focus, a.Dir), distance(s.focus, b.Dir)), cmp.Compare(a.took, b.took))
	})
	s.sorted = true
}

func compareNearness(path string, a, b *root) int {
	return cmp.Or(
		cmp.Compare(distance(path, a.Dir), distance(path, b.Dir)),
		cmp.Compare(a.Dir, b.Dir),
		cmp.Compare(a.Environment, b.Environment),
	)
}

// distance counts the steps up and down the tree of folders from a file to a folder.
func distance(path, dir string) int {
	const separator = string(filepath.Separator)
	dir += separator
	shared := 0
	for shared < min(len(path), len(dir)) && path[shared] == dir[shared] {
		shared++
	}
	return strings.Count(path[shared:], separator) + strings.Count(dir[shared:], separator)
}

func (s *server) start(stale *root) {
	ctx, cancel := context.WithCancel(s.lifetime)
	started := &job{
		began: time.Now(), cancel: cancel, view: s.view(), snapshot: s.snapshotFor(stale.Dir), previous: stale.outcome,
		typedIn: slices.Collect(maps.Keys(s.typedIn)), midLine: s.midLine, urgent: stale.isUrgent(),
	}
	s.running[stale] = started
	s.spawn(func() {
		defer cancel()
		var result *outcome
		s.survive(func() { result = started.analyze(ctx, stale.Root) })
		s.locked(func() { s.finish(stale, result, ctx.Err() != nil) })
	})
}

// snapshotFor adds the provider schemas that the client gave for one root.
func (s *server) snapshotFor(dir string) *workspace.Snapshot {
	schemas := s.choices[dir].schemas
	if schemas == nil {
		return s.snapshot
	}
	options := s.snapshot.Options()
	options.Schemas = append(slices.Clip(options.Schemas), schemas)
	return s.snapshot.WithOptions(options)
}

// finish takes a nil result from a job that was cancelled or panicked.
func (s *server) finish(analysed *root, result *outcome, cancelled bool) {
	finished := s.running[analysed]
	delete(s.running, analysed)
	s.finished++
	defer s.advance()
	switch {
	case s.roots[analysed.Root] != analysed:
		return
	case cancelled, result != nil && slices.ContainsFunc(finished.overtaken, result.DependsOn):
		s.enqueue(analysed)
		return
	}

	analysed.stale, analysed.took = false, time.Since(finished.began)
	clear(analysed.documents)
	if result != nil {
		for path := range s.documents {
			if result.read(path) {
				analysed.documents[path] = true
			}
		}
		if result.Crash != "" {
			s.logCrash(result.Crash)
		}
	}
	s.setOutcome(analysed, result)
	if s.hasLooseRoots && analysed.isUrgent() {
		s.reconcile() // it may call the folder of another open file, or have ceased to
	}
}
