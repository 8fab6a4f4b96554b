package lsp

import (
	"path/filepath"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/workspace"
)

// pollRest keeps polling to about one part in this many of a core, however large the workspace.
const pollRest = 50

// watchDisk asks the client to report changes on disk, and polls for those that it does not: all,
// if it cannot watch, and else those outside its folders or in folders that it ignores.
func (s *server) watchDisk() {
	var watched atomic.Bool
	if s.can.watchFiles && len(s.snapshot.Options().Folders) > 0 {
		// File functions read files of any name, and a folder's removal is reported by its own name.
		options := &protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}}}
		s.spawn(func() { watched.Store(s.register(protocol.MethodWorkspaceDidChangeWatchedFiles, options)) })
	}
	timer := time.AfterFunc(s.delays.poll, func() { signal(s.chores.poll) })
	s.onSignal(s.chores.poll, func() {
		began, delay := time.Now(), s.delays.poll
		defer func() {
			rest := time.Since(began) * pollRest
			if watched.Load() {
				delay, rest = s.delays.watchedPoll, rest*(s.delays.watchedPoll/s.delays.poll)
			}
			timer.Reset(max(delay, rest))
		}()
		var snapshot *workspace.Snapshot
		s.locked(func() { snapshot = s.snapshot })
		if changed := snapshot.ChangedOnDisk(); len(changed) > 0 {
			s.locked(func() { s.reread(changed) })
		}
	})
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	if len(params.Changes) > manyChanges {
		signal(s.chores.poll) // which finds the few that matter when a package manager runs
		return
	}
	var changed []string
	for _, event := range params.Changes {
		if path, ok := hostPlatform.path(event.URI); ok && s.matters(path, event.Type) {
			changed = append(changed, path)
		}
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
	case isTerraformFile(path), filepath.Base(path) == workspace.SettingsFile:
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
}
