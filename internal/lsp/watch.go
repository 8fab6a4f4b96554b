package lsp

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/git"
	"tfknown-ls/internal/workspace"
)

const (
	// pollRest keeps each poll to about one part in this many of a core, however large the workspace.
	pollRest = 50
	// watchedSlowdown is how much rarer polls are when the client watches files.
	watchedSlowdown = 15
)

// watcher follows changes on disk.
type watcher struct {
	monitor *monitor
	texts   *texts
	roots   *rootSet
	runner  *runner
	// changed is called after the snapshot has followed some.
	changed func()

	// interval is the least time between looks at the disk.
	interval   time.Duration
	wakePoller chore
	// reported has the changes that the client told of, and the snapshot has yet to follow.
	reported []protocol.FileEvent
}

func newWatcher(m *monitor, texts *texts, roots *rootSet, runner *runner, changed func()) *watcher {
	return &watcher{
		monitor: m, texts: texts, roots: roots, runner: runner, changed: changed,
		interval: time.Second, wakePoller: newChore(),
	}
}

// start asks the client to report changes on disk, and polls for those that it does not: all,
// if it cannot watch, and else those outside its folders or in folders that it ignores.
func (w *watcher) start(client *client) {
	var watched atomic.Bool
	if client.can.watchFiles && len(w.texts.snapshot.Options().Folders) > 0 {
		// File functions read files of any name, and a folder's removal is reported by its own name.
		everything := protocol.FileSystemWatcher{GlobPattern: protocol.Pattern("**/*")}
		options := &protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{everything}}
		w.monitor.spawn(func() { watched.Store(client.register(protocol.MethodWorkspaceDidChangeWatchedFiles, options)) })
	}
	slowdown := func() time.Duration {
		if watched.Load() {
			return watchedSlowdown
		}
		return 1
	}
	w.poll(w.wakePoller, slowdown, w.rereading(func(snapshot *workspace.Snapshot) []string { return snapshot.ChangedOnDisk() }))
	// Looking at all of a monorepo has to be rare, and what the user sees must not wait for that.
	w.poll(newChore(), slowdown, w.rereading(func(snapshot *workspace.Snapshot) []string {
		if paths := w.pathsBehindOpenFiles(); len(paths) > 0 {
			return snapshot.ChangedOnDisk(paths...)
		}
		return nil
	}))
	references := &baseWatcher{}
	w.poll(newChore(), func() time.Duration { return 1 }, func() { w.followBases(references) })
}

// poll starts a chore that looks for changes again and again.
func (w *watcher) poll(polling chore, slowdown func() time.Duration, look func()) {
	timer := time.AfterFunc(w.interval, polling.wake)
	w.monitor.attend(polling, func() {
		began := time.Now()
		defer func() { timer.Reset(max(w.interval, time.Since(began)*pollRest) * slowdown()) }()
		look()
	})
}

// rereading makes a look at the disk that the snapshot then follows.
func (w *watcher) rereading(changed func(*workspace.Snapshot) []string) func() {
	return func() {
		var snapshot *workspace.Snapshot
		w.monitor.locked(func() { snapshot = w.texts.snapshot })
		if paths := changed(snapshot); len(paths) > 0 {
			w.monitor.locked(func() { w.reread(paths) })
		}
	}
}

// pathsBehindOpenFiles lists what the roots that read an open file have read. It takes the lock.
func (w *watcher) pathsBehindOpenFiles() []string {
	var analyses []*workspace.Analysis
	w.monitor.locked(func() {
		for _, candidate := range w.roots.all {
			if candidate.isUrgent() && candidate.outcome != nil {
				analyses = append(analyses, candidate.outcome.Analysis)
			}
		}
	})
	return workspace.PathsOf(analyses)
}

// didChangeWatchedFiles leaves the changes to the indexer. A checkout is reported in many parts,
// so it waits a moment for more, and those that come while it is busy are followed at once too.
func (w *watcher) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	const moment = 30 * time.Millisecond
	if len(w.reported) == 0 {
		time.AfterFunc(moment, w.runner.wakeIndexer.wake)
	}
	w.reported = append(w.reported, params.Changes...)
	if w.roots.indexed == 0 {
		w.followReported() // open files do not wait for the first index
	}
	w.roots.revision++
}

func (w *watcher) followReported() {
	events := w.reported
	w.reported = nil
	if len(events) > manyChanges {
		w.wakePoller.wake() // which finds the few that matter when a package manager runs
		return
	}
	var changed []string
	above := map[string]bool{}
	for _, event := range events {
		path, ok := hostPlatform.path(event.URI)
		if !ok || !w.matters(path, event.Type) {
			continue
		}
		changed = append(changed, path)
		for dir := filepath.Dir(path); event.Type != protocol.FileChangeTypeChanged && !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	// Not every client reports the folders that came or went with a file.
	if len(above) > 0 {
		changed = append(changed, w.texts.snapshot.ChangedOnDisk(slices.Collect(maps.Keys(above))...)...)
	}
	if len(changed) > 0 {
		w.reread(changed)
	}
}

// matters keeps the churn of builds, logs and version control from causing work.
func (w *watcher) matters(path string, change protocol.FileChangeType) bool {
	isEdit := change == protocol.FileChangeTypeChanged
	switch {
	case isIgnoreFile(path):
		return true
	case isEdit && w.texts.documents[path] != nil:
		return false // the buffer counts, and closing it reads the file again
	case isPlannedFile(path), isHCLFile(path):
		return true
	case !isEdit && !w.texts.snapshot.Skips(path):
		return true // it may be a folder with modules in it
	}
	for _, candidate := range w.roots.all {
		if candidate.outcome.read(path) || !isEdit && candidate.outcome.dependsOn(path) {
			return true
		}
	}
	return false
}

// reread makes the snapshot look at some paths again.
func (w *watcher) reread(paths []string) {
	w.texts.snapshot = w.texts.snapshot.Invalidate(paths...)
	if slices.ContainsFunc(paths, isIgnoreFile) {
		w.replaceBases(git.NewBases(os.Environ()))
	}
	w.runner.diskChanged(paths)
	w.changed()
}
