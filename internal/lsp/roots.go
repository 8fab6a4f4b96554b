package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// rootSet is what the server analyses: the roots in the index, and the folders of open files that
// the index does not cover.
type rootSet struct {
	roots map[unit.Root]*root
	// surveyor stands in for a root, to tell of mistakes in settings and of unreadable folders.
	surveyor root
	// hasLooseRoots means that some are there for an open file, and not because of the index.
	hasLooseRoots bool
	// index is nil until the first is built.
	index *workspace.Index
	// revision counts the changes that may bear on the index, from one. indexed is the last
	// revision that it was checked against.
	revision, indexed int
}

// root is the state of one root's analysis.
type root struct {
	unit.Root
	// outcome is the last that was finished, or nil. It is out of date while the root is stale.
	outcome *outcome
	// stale means that the root is in the queue or running.
	stale bool
	// took is how long the last analysis did.
	took time.Duration
	// documents holds the open files that the root reads, or is expected to.
	documents map[string]bool
}

// reindex brings the set of roots up to date. An edit does not cancel it, so that it ends even
// under steady typing.
func (s *server) reindex() {
	var current *view
	var previous, index *workspace.Index
	var notes *outcome
	var typedIn []string
	var revision int
	s.locked(func() {
		s.followReported()
		current, previous, revision = s.view(), s.index, s.revision
		typedIn = slices.Collect(maps.Keys(s.typedIn))
	})
	defer s.locked(func() { // even after a panic, or requests would wait for ever
		s.indexed = revision
		if notes != nil {
			s.index = index
			s.setOutcome(&s.surveyor, notes)
			s.reconcile()
		}
		s.advance()
	})

	index, err := current.snapshot.Index(s.lifetime)
	if err != nil || index == previous {
		return
	}
	// A half-typed module call would turn the module that it calls into a root for a moment.
	if previous == nil || !slices.ContainsFunc(typedIn, func(path string) bool { return isBroken(current.snapshot, path) }) {
		notes = survey(current, index)
	}
}

// survey reports what keeps roots out of the index, which no root can.
func survey(v *view, index *workspace.Index) *outcome {
	var problems []config.Problem
	for dir, err := range index.Unreadable {
		problems = append(problems, config.Problem{Range: source.StartOf(dir), Message: fmt.Sprintf("This folder cannot be searched: %v.", err)})
	}
	for _, settings := range index.Settings {
		problems = append(problems, v.snapshot.SettingsProblems(settings)...)
	}
	notes := &outcome{Analysis: &workspace.Analysis{}}
	for _, problem := range problems {
		notes.shown = append(notes.shown, workspace.NotAnalysed("", problem))
	}
	notes.locate(v)
	return notes
}

// reconcile adds and drops roots to match the index and the open files.
func (s *server) reconcile() {
	wanted := map[unit.Root]bool{}
	s.hasLooseRoots, s.sorted = false, false
	if s.index != nil {
		for _, id := range s.index.Roots() {
			wanted[id] = true
			s.addRoot(id)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		dir := filepath.Dir(path)
		if s.index != nil {
			for _, id := range s.index.RootsReaching(append(s.index.Including(path), dir)...) {
				if reaching := s.roots[id]; reaching.outcome == nil {
					reaching.documents[path] = true
				}
			}
		}
		loose := s.needsOwnRoot(path)
		for _, id := range s.snapshot.RootsAt(dir) {
			if loose {
				wanted[id], s.hasLooseRoots = true, true
				s.addRoot(id).documents[path] = true
			} else if known := s.roots[id]; known != nil && !wanted[id] && config.IsConfigFile(path) {
				// Dropping it now keeps two folders that call each other from both giving way.
				s.dropRoot(known)
			}
		}
	}
	before := len(s.roots)
	for id, known := range s.roots {
		if !wanted[id] {
			s.dropRoot(known)
		}
	}
	if len(s.roots) < before {
		s.reconcile() // an open file may have lost its only reader
	}
}

func (s *server) needsOwnRoot(path string) bool {
	dir := filepath.Dir(path)
	if !isPlannedFile(path) || s.snapshot.Skips(path) {
		return false
	}
	if s.index == nil && isTerragruntFile(path) {
		return false // only the index can tell a unit from a file that units include
	}
	if s.index != nil && (s.index.Has(dir) || len(s.index.Callers(dir)) > 0) {
		return false
	}
	return !slices.ContainsFunc(s.readers(path), func(reader *root) bool { return reader.Dir != dir })
}

func (s *server) addRoot(id unit.Root) *root {
	if s.roots[id] == nil {
		s.roots[id] = &root{Root: id, documents: map[string]bool{}}
		s.enqueue(s.roots[id])
	}
	return s.roots[id]
}

func (s *server) dropRoot(dropped *root) {
	delete(s.roots, dropped.Root)
	s.queue = slices.DeleteFunc(s.queue, func(queued *root) bool { return queued == dropped })
	if job := s.running[dropped]; job != nil {
		job.cancel()
	}
	if dropped.isUrgent() {
		s.statusChanged()
	}
	if dropped.outcome != nil {
		s.forget(dropped.outcome.Paths())
	}
	s.setOutcome(dropped, nil)
}

// forget frees the syntax trees among the paths that a dropped root read, unless other roots may
// need them.
func (s *server) forget(paths []string) {
	for _, path := range paths {
		if s.index == nil || !s.index.Has(path) {
			s.snapshot.Release(path)
		}
	}
}

// isProvisional reports whether a root looks like a module whose callers the index has yet to
// find. What would be said of it alone is kept back, so as not to be taken back.
func (s *server) isProvisional(candidate *root) bool {
	return s.index == nil && candidate.outcome != nil && candidate.outcome.Setup.Reusable
}

// awaitRoots returns all the roots of the workspace, once the index is up to date. It takes the lock.
func (s *server) awaitRoots(ctx context.Context) (snapshot *workspace.Snapshot, roots []unit.Root, err error) {
	err = s.await(ctx, func() bool {
		if s.indexed == s.revision {
			snapshot, roots = s.snapshot, slices.Collect(maps.Keys(s.roots))
		}
		return snapshot != nil
	})
	slices.SortFunc(roots, func(a, b unit.Root) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Environment, b.Environment))
	})
	return snapshot, roots, err
}

// isIdle reports whether every root is known and analysed.
func (s *server) isIdle() bool {
	return s.indexed == s.revision && len(s.queue) == 0 && len(s.running) == 0
}

// isSettled reports whether all that can be said of a file is known.
func (s *server) isSettled(path string) bool {
	if s.documents[path] == nil {
		return s.isIdle()
	}
	if s.indexed > 0 && s.indexed != s.revision {
		return false
	}
	// This is asked after each analysis, and the queue has such a root first.
	if len(s.queue) > 0 && s.queue[0].documents[path] {
		return false
	}
	answered := s.indexed > 0
	for _, candidate := range s.roots {
		if candidate.documents[path] {
			if candidate.stale || s.isProvisional(candidate) {
				return false
			}
			answered = true
		}
	}
	return answered
}
