package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/workspace"
)

const (
	// pollRest keeps each poll to about one part in this many of a core, however large the workspace.
	pollRest = 50
	// watchedSlowdown is how much rarer polls are when the client watches files.
	watchedSlowdown = 15
)

// watchDisk asks the client to report changes on disk, and polls for those that it does not: all,
// if it cannot watch, and else those outside its folders or in folders that it ignores.
func (s *server) watchDisk() {
	var watched atomic.Bool
	if s.can.watchFiles && len(s.snapshot.Options().Folders) > 0 {
		// File functions read files of any name, and a folder's removal is reported by its own name.
		options := &protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}}}
		s.spawn(func() { watched.Store(s.register(protocol.MethodWorkspaceDidChangeWatchedFiles, options)) })
	}
	slowdown := func() time.Duration {
		if watched.Load() {
			return watchedSlowdown
		}
		return 1
	}
	s.poll(s.chores.poll, slowdown, s.rereading(func(snapshot *workspace.Snapshot) []string { return snapshot.ChangedOnDisk() }))
	// Looking at all of a monorepo has to be rare, and what the user sees must not wait for that.
	s.poll(make(chan struct{}, 1), slowdown, s.rereading(func(snapshot *workspace.Snapshot) []string {
		if paths := s.pathsBehindOpenFiles(); len(paths) > 0 {
			return snapshot.ChangedOnDisk(paths...)
		}
		return nil
	}))
	watcher := &baseWatcher{}
	s.poll(make(chan struct{}, 1), func() time.Duration { return 1 }, func() { s.followBases(watcher) })
}

// poll starts a chore that looks for changes again and again.
func (s *server) poll(wake chan struct{}, slowdown func() time.Duration, look func()) {
	timer := time.AfterFunc(s.delays.poll, func() { signal(wake) })
	s.onSignal(wake, func() {
		began := time.Now()
		defer func() { timer.Reset(max(s.delays.poll, time.Since(began)*pollRest) * slowdown()) }()
		look()
	})
}

// rereading makes a look at the disk that the snapshot then follows.
func (s *server) rereading(changed func(*workspace.Snapshot) []string) func() {
	return func() {
		var snapshot *workspace.Snapshot
		s.locked(func() { snapshot = s.snapshot })
		if paths := changed(snapshot); len(paths) > 0 {
			s.locked(func() { s.reread(paths) })
		}
	}
}

// pathsBehindOpenFiles lists what the roots that read an open file have read. It takes the lock.
func (s *server) pathsBehindOpenFiles() (paths []string) {
	var outcomes []*outcome
	s.locked(func() {
		for _, candidate := range s.roots {
			if candidate.isUrgent() && candidate.outcome != nil {
				outcomes = append(outcomes, candidate.outcome)
			}
		}
	})
	for _, known := range outcomes {
		paths = append(paths, known.Paths()...)
	}
	return paths
}

// didChangeWatchedFiles leaves the changes to the indexer. A checkout is reported in many parts,
// so it waits a moment for more, and those that come while it is busy are followed at once too.
func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	const moment = 30 * time.Millisecond
	if len(s.reported) == 0 {
		time.AfterFunc(moment, func() { signal(s.chores.index) })
	}
	s.reported = append(s.reported, params.Changes...)
	if s.indexed == 0 {
		s.followReported() // open files do not wait for the first index
	}
	s.revision++
}

func (s *server) followReported() {
	events := s.reported
	if s.reported = nil; len(events) > manyChanges {
		signal(s.chores.poll) // which finds the few that matter when a package manager runs
		return
	}
	var changed []string
	above := map[string]bool{}
	for _, event := range events {
		path, ok := hostPlatform.path(event.URI)
		if !ok || !s.matters(path, event.Type) {
			continue
		}
		changed = append(changed, path)
		for dir := filepath.Dir(path); event.Type != protocol.FileChangeTypeChanged && !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	// Not every client reports the folders that came or went with a file.
	if len(above) > 0 {
		changed = append(changed, s.snapshot.ChangedOnDisk(slices.Collect(maps.Keys(above))...)...)
	}
	if len(changed) > 0 {
		s.reread(changed)
	}
}

// matters keeps the churn of builds, logs and version control from causing work.
func (s *server) matters(path string, change protocol.FileChangeType) bool {
	isEdit := change == protocol.FileChangeTypeChanged
	switch {
	case isEdit && s.documents[path] != nil:
		return false // the buffer counts, and closing it reads the file again
	case isPlannedFile(path), isHCLFile(path):
		return true
	case !isEdit && !s.snapshot.Skips(path):
		return true // it may be a folder with modules in it
	}
	for _, candidate := range s.roots {
		if known := candidate.outcome; known.read(path) || !isEdit && known != nil && known.DependsOn(path) {
			return true
		}
	}
	return false
}

func (s *server) reread(paths []string) {
	s.snapshot = s.snapshot.Invalidate(paths...)
	s.diskChanged(paths)
	s.refitChoices()
}
