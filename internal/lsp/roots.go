package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// rootSet is what the server analyses: the roots in the index, and the folders of open files that
// the index does not cover.
type rootSet struct {
	monitor *monitor
	texts   *texts
	// changed is called after a root's outcome was replaced.
	changed func(analysed *root, previous *outcome)

	all      map[unit.Root]*root
	schedule schedule
	// hasLooseRoots means that some are there for an open file, and not because of the index.
	hasLooseRoots bool

	// index is nil until the first is built. indexNotes stands in for a root, to show its problems.
	index      *workspace.Index
	indexNotes root
	// revision counts the changes that may bear on the index, from one. indexed is the last
	// revision that it was checked against.
	revision, indexed int
}

// root is the state of the analysis of one root in one environment.
type root struct {
	unit.Root
	// outcome is the last that was finished, or nil. It is out of date while the root is stale.
	outcome *outcome
	// stale means that the root is in the queue or running.
	stale bool
	// documents holds the open files that the root reads, or is expected to.
	documents map[string]bool
	// basis is the whole of the last analysis, for the next to start from, or nil. size counts its sites.
	basis *workspace.Analysis
	size  int
	// skipped means that a module with no instance here was edited since the last analysis.
	// standsIn marks the one such environment of a root that is analysed for them all.
	skipped, standsIn bool
}

func (r *root) isUrgent() bool { return len(r.documents) > 0 }

func compareRoots(a, b unit.Root) int {
	return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Environment, b.Environment))
}

func newRootSet(m *monitor, texts *texts, changed func(*root, *outcome)) *rootSet {
	return &rootSet{
		monitor: m, texts: texts, changed: changed,
		all: map[unit.Root]*root{}, schedule: schedule{running: map[*root]*job{}}, revision: 1,
	}
}

func (s *rootSet) setIndex(index *workspace.Index, notes *outcome) {
	previous := s.indexNotes.outcome
	s.index, s.indexNotes.outcome = index, notes
	s.changed(&s.indexNotes, previous)
	s.reconcile()
}

// setOutcome takes the result of an analysis, which is nil after a panic.
func (s *rootSet) setOutcome(analysed *root, next *outcome) {
	previous := analysed.outcome
	analysed.outcome = next
	clear(analysed.documents)
	for path := range s.texts.documents {
		if next.read(path) {
			analysed.documents[path] = true
		}
	}
	s.changed(analysed, previous)
	if s.hasLooseRoots && analysed.isUrgent() {
		s.reconcile() // it may call the folder of another open file, or have ceased to
	}
}

// reconcile adds and drops roots to match the index and the open files.
func (s *rootSet) reconcile() {
	wanted := map[unit.Root]bool{}
	s.hasLooseRoots, s.schedule.sorted = false, false
	if s.index != nil {
		for _, id := range s.index.Roots() {
			wanted[id] = true
			s.add(id)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.texts.documents)) {
		s.expectReaders(path)
		loose := s.needsOwnRoot(path)
		for _, id := range s.texts.snapshot.RootsAt(filepath.Dir(path)) {
			if loose {
				wanted[id], s.hasLooseRoots = true, true
				s.add(id).documents[path] = true
			} else if known := s.all[id]; known != nil && !wanted[id] && config.IsConfigFile(path) {
				// Dropping it now keeps two folders that call each other from both giving way.
				s.drop(known)
			}
		}
	}
	before := len(s.all)
	for id, known := range s.all {
		if !wanted[id] {
			s.drop(known)
		}
	}
	if len(s.all) < before {
		s.reconcile() // an open file may have lost its only reader
	}
}

// expectReaders makes urgent the roots that have yet to be analysed, and will read an open file.
func (s *rootSet) expectReaders(path string) {
	if s.index == nil {
		return
	}
	for _, id := range s.index.RootsReaching(append(s.index.Including(path), filepath.Dir(path))...) {
		if reaching := s.all[id]; reaching.outcome == nil {
			reaching.documents[path] = true
		}
	}
}

func (s *rootSet) needsOwnRoot(path string) bool {
	dir := filepath.Dir(path)
	if !isPlannedFile(path) || s.texts.snapshot.Skips(path) {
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

func (s *rootSet) add(id unit.Root) *root {
	if s.all[id] == nil {
		s.all[id] = &root{Root: id, documents: map[string]bool{}}
		s.schedule.add(s.all[id])
	}
	return s.all[id]
}

func (s *rootSet) drop(dropped *root) {
	delete(s.all, dropped.Root)
	s.schedule.remove(dropped)
	previous := dropped.outcome
	dropped.outcome = nil
	s.changed(dropped, previous)
	if previous == nil {
		return
	}
	// Free the syntax trees that no other root will need.
	for _, path := range previous.Paths() {
		if s.index == nil || !s.index.Has(path) {
			s.texts.snapshot.Release(path)
		}
	}
}

// foldersWith lists the modules that have a file: its own folder, and those that link to it.
func (s *rootSet) foldersWith(path string) []string {
	if s.index == nil {
		return []string{filepath.Dir(path)}
	}
	return s.index.Sharing(path)
}

// readers lists the analysed roots that read a file, nearest first.
func (s *rootSet) readers(path string) []*root {
	var readers []*root
	for _, candidate := range s.all {
		if candidate.outcome.read(path) {
			readers = append(readers, candidate)
		}
	}
	slices.SortFunc(readers, func(a, b *root) int { return compareNearness(path, a, b) })
	return readers
}

// progressOn returns the roots that have analysed an open file as it is now, and counts those that are about to.
func (s *rootSet) progressOn(path string) (done []*root, waiting int) {
	open := s.texts.documents[path]
	for _, candidate := range s.all {
		switch {
		case open == nil || !candidate.documents[path]:
		case candidate.stale:
			waiting++
		case candidate.outcome != nil && candidate.outcome.buffers[path] == open.file:
			done = append(done, candidate)
		}
	}
	return done, waiting
}

// isProvisional reports whether a root looks like a module whose callers the index has yet to
// find. Its findings are kept back, since the callers may prove them wrong.
func (s *rootSet) isProvisional(candidate *root) bool {
	return s.index == nil && candidate.outcome != nil && candidate.outcome.Setup.Reusable
}

// awaitAll returns all the roots of the workspace, once the index is up to date. It takes the lock.
func (s *rootSet) awaitAll(ctx context.Context) (current *view, roots []unit.Root, err error) {
	err = s.monitor.await(ctx, func() bool {
		if s.indexed == s.revision {
			current, roots = s.texts.view(), slices.Collect(maps.Keys(s.all))
		}
		return current != nil
	})
	slices.SortFunc(roots, compareRoots)
	return current, roots, err
}

// isIdle reports whether every root is known and analysed.
func (s *rootSet) isIdle() bool { return s.indexed == s.revision && s.schedule.len() == 0 }

// isSettled reports whether all that can be said of a file is known.
func (s *rootSet) isSettled(path string) bool {
	if s.texts.documents[path] == nil {
		return s.isIdle()
	}
	if s.indexed > 0 && s.indexed != s.revision {
		return false
	}
	// This is asked after each analysis, and the queue has such a root first.
	if queue := s.schedule.queue; len(queue) > 0 && queue[0].documents[path] {
		return false
	}
	answered := s.indexed > 0
	for _, candidate := range s.all {
		if candidate.documents[path] {
			if candidate.stale || s.isProvisional(candidate) {
				return false
			}
			answered = true
		}
	}
	return answered
}
