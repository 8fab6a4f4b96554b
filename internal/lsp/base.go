package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/unit"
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

// followBases analyses all again once a base revision is another. It takes the lock.
func (w *watcher) followBases(references *baseWatcher) {
	var bases *git.Bases
	var analyses int
	w.monitor.locked(func() { bases, analyses = w.texts.snapshot.Options().Bases, w.roots.schedule.finished })
	if !references.sawChange(bases, analyses) {
		return
	}
	if fresh := bases.Refresh(); fresh != bases {
		w.monitor.locked(func() { w.replaceBases(fresh) })
	}
}

func (w *watcher) replaceBases(bases *git.Bases) {
	w.texts.changeOptions(func(options *unit.Options) { options.Bases = bases })
	w.runner.startAfresh()
}

// isIgnoreFile reports whether a file tells git what to ignore. An ignored file counts as unchanged since the base.
func isIgnoreFile(path string) bool {
	return filepath.Base(path) == ".gitignore" || strings.HasSuffix(filepath.ToSlash(path), "/.git/info/exclude")
}

// watchIgnoreFiles makes the snapshot look at those that bear on a root, so that polling finds their changes.
func watchIgnoreFiles(snapshot *workspace.Snapshot, analysed *workspace.Analysis) {
	top, inRepository := snapshot.Files().Repository(analysed.Root.Dir)
	if !inRepository {
		return
	}
	snapshot.Files().Exists(filepath.Join(top, ".git", "info", "exclude"))
	folders := []string{analysed.Root.Dir}
	for _, path := range analysed.Setup.VarFiles {
		folders = append(folders, filepath.Dir(path))
	}
	for _, folder := range folders {
		for dir := range files.Ancestors(folder) {
			if files.Within(top, dir) {
				snapshot.Files().Exists(filepath.Join(dir, ".gitignore"))
			}
		}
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
// All the roots of a shallow clone have the same problem. A mistyped setting gets one message instead.
func baseProblems(full *workspace.Analysis, v *view) []diag.Finding {
	if base := full.Setup.Base; base != nil && base.Err != nil && v.snapshot.Options().Since != "" {
		return nil
	}
	for path := range v.documents {
		if filepath.Dir(path) == full.Root.Dir {
			return workspace.BaseProblems([]*workspace.Analysis{full})
		}
	}
	return nil
}
