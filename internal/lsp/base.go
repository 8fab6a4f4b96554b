package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/workspace"
)

// referenceFiles are the entries of a git folder that change with a commit, a switch, a merge or a fetch.
var referenceFiles = []string{"HEAD", "MERGE_HEAD", "packed-refs", "refs", "reftable", "shallow"}

// baseWatcher notices that a base revision may have moved. Few clients watch git's own folder.
type baseWatcher struct {
	// dirs are the git folders that had been asked about after a number of analyses.
	dirs     []string
	analyses int
	written  map[string]time.Time
}

// followBases analyses all again once a base revision is another.
func (s *server) followBases(watcher *baseWatcher) {
	var bases *git.Bases
	var analyses int
	s.locked(func() { bases, analyses = s.snapshot.Options().Bases, s.finished })
	if !watcher.sawChange(bases, analyses) {
		return
	}
	if fresh := bases.Refresh(); fresh != bases {
		s.locked(func() {
			options := s.snapshot.Options()
			options.Bases = fresh
			s.snapshot = s.snapshot.WithOptions(options)
			s.invalidate(everyRoot)
		})
	}
}

// sawChange reports whether any reference was written since the last call.
func (w *baseWatcher) sawChange(bases *git.Bases, analyses int) bool {
	if analyses != w.analyses {
		w.dirs, w.analyses = bases.GitDirs(), analyses
	}
	before := w.written
	w.written = map[string]time.Time{}
	for _, dir := range w.dirs {
		for _, name := range referenceFiles {
			// What cannot be read is left out, and so counts as a change when it comes or goes.
			_ = filepath.WalkDir(filepath.Join(dir, name), func(path string, _ fs.DirEntry, _ error) error {
				if info, err := os.Lstat(path); err == nil {
					w.written[path] = info.ModTime()
				}
				return nil
			})
		}
	}
	return !maps.EqualFunc(before, w.written, time.Time.Equal)
}

// baseProblems says why a root's base cannot be read, if one of the root's own files is open.
// All the roots of a shallow clone have the same problem.
func baseProblems(full *workspace.Analysis, v *view) []diag.Finding {
	for path := range v.documents {
		if filepath.Dir(path) == full.Root.Dir {
			return workspace.BaseProblems([]*workspace.Analysis{full})
		}
	}
	return nil
}
