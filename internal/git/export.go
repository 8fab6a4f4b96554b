package git

import (
	"os"
	"os/exec"
	"slices"
	"sync"

	"tfknown-ls/internal/files"
)

// Export says what the .gitignore files exclude in a folder that is no repository, such as an
// unpacked archive. It lasts only as long as the disk does not change, and is safe for concurrent use.
type Export struct {
	mutex      sync.Mutex
	repository *repository
	// empty is a temporary repository. Git needs one to start, but not once it has answered.
	empty string
}

// OpenExport returns the export whose top folder is given. It runs nothing yet.
func OpenExport(top string, environ []string) *Export {
	e := &Export{repository: openRepository(top, environ)}
	e.repository.ignores.command = func() *exec.Cmd {
		var err error
		if e.empty, err = os.MkdirTemp("", "tfknown-git-"); err != nil {
			return &exec.Cmd{Err: err}
		}
		r := openRepository(e.empty, environ)
		if _, err := r.run("init", "--quiet", "--template="); err != nil {
			return &exec.Cmd{Err: err}
		}
		command := r.command(slices.Concat([]string{"--work-tree", top}, checkIgnore)...)
		command.Dir = top
		return command
	}
	return e
}

// Ignores reports whether the .gitignore files exclude a path.
func (e *Export) Ignores(path string) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	isIgnored := e.repository.isIgnored(files.Relative(e.repository.top, path))
	if e.empty != "" {
		_ = os.RemoveAll(e.empty)
		e.empty = ""
	}
	return isIgnored
}

// Pause ends the git process. The next question starts another.
func (e *Export) Pause() { e.repository.ignores.restart() }
