package lsp

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// maxJobs bounds the memory that analyses take at once.
const maxJobs = 4

// headStart is how long the root that is nearest to an edit runs alone. With every core busy, its answer
// would wait to be sent, and the editor to show it.
const headStart = 10 * time.Millisecond

// schedule has the stale roots. Each is either queued or running.
type schedule struct {
	queue   []*root
	sorted  bool
	running map[*root]*job
	// editedAt is the time of the last edit. hasLeader means that an analysis has been started since.
	editedAt  time.Time
	hasLeader bool
	// finished counts the analyses that have ended.
	finished int
}

func (s *schedule) add(stale *root) {
	stale.stale, stale.skipped = true, false
	s.queue, s.sorted = append(s.queue, stale), false
}

func (s *schedule) remove(dropped *root) {
	s.queue = slices.DeleteFunc(s.queue, func(queued *root) bool { return queued == dropped })
	if job := s.running[dropped]; job != nil {
		job.cancel()
	}
}

func (s *schedule) len() int { return len(s.queue) + len(s.running) }

// next takes the root to analyse now from the queue, or returns nil if there is none or no room for one.
func (s *schedule) next(focus string) *root {
	if !s.sorted {
		s.sort(focus)
	}
	if len(s.queue) == 0 || s.hasLeader && time.Since(s.editedAt) < headStart {
		return nil
	}
	// A root that reads an open file does not wait for those that do not.
	first, busy := s.queue[0], 0
	for _, job := range s.running {
		if job.urgent || !first.isUrgent() {
			busy++
		}
	}
	if busy >= min(runtime.GOMAXPROCS(0), maxJobs) {
		return nil
	}
	s.queue, s.hasLeader = s.queue[1:], true
	return first
}

// sort puts first the roots that read the file in focus, then those that read another open file.
func (s *schedule) sort(focus string) {
	rank := func(queued *root) int {
		switch {
		case queued.documents[focus]:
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
		// Of those that are equally near, the smallest gives the first answer soonest.
		return cmp.Or(cmp.Compare(distance(focus, a.Dir), distance(focus, b.Dir)), cmp.Compare(a.size, b.size), compareRoots(a.Root, b.Root))
	})
	s.sorted = true
}

func compareNearness(path string, a, b *root) int {
	return cmp.Or(cmp.Compare(distance(path, a.Dir), distance(path, b.Dir)), compareRoots(a.Root, b.Root))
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
