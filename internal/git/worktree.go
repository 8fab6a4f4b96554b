package git

import (
	"strings"
	"sync"

	"tfknown-ls/internal/files"
)

// WorkTree says which files git tracks or ignores. It reads the index once, so it lasts only as long
// as the disk does not change. It is safe for concurrent use.
type WorkTree struct {
	repository *repository
	index      func() map[string]indexEntry
	// searches has the answers of Mentions.
	searches sync.Map
}

// OpenWorkTree returns the work tree whose top folder is given. It runs nothing yet.
func OpenWorkTree(top string, environ []string) *WorkTree {
	r := openRepository(top, environ)
	return &WorkTree{repository: r, index: sync.OnceValue(r.index)}
}

// Ignores reports whether the ignore files exclude a path, tracked or not.
func (w *WorkTree) Ignores(path string) bool {
	return w.repository.isIgnored(files.Relative(w.repository.top, path))
}

// Tracks reports whether git's index has a file or a submodule, whether or not it is on disk.
func (w *WorkTree) Tracks(path string) bool { return w.entry(path).id != "" }

// LeavesOut reports whether a sparse checkout keeps a tracked file off the disk.
func (w *WorkTree) LeavesOut(path string) bool { return w.entry(path).isLeftOut }

func (w *WorkTree) entry(path string) indexEntry {
	return w.index()[files.Relative(w.repository.top, path)]
}

// Mentions reports whether a text is in a tracked file whose name has none of some endings.
func (w *WorkTree) Mentions(text string, endings ...string) bool {
	arguments := []string{"grep", "--quiet", "--fixed-strings", "--no-textconv", "-I", "-e", text, "--"}
	for _, ending := range endings {
		arguments = append(arguments, ":(exclude)*"+ending)
	}
	question := strings.Join(arguments, "\x00")
	answer, _ := w.searches.LoadOrStore(question, sync.OnceValue(func() bool {
		_, err := w.repository.run(arguments...) // it exits with 1 if it finds nothing
		return err == nil
	}))
	return answer.(func() bool)()
}

// IndexAgrees reports whether git's index has a file just as the base does, or lacks it as the base does.
// Whatever is different on disk has then been written since the checkout.
func (b *Base) IndexAgrees(path string) bool {
	name := files.Relative(b.repository.top, path)
	staged, _, _ := b.repository.object(":0:" + name)
	committed, _, _ := b.repository.object(b.Commit + ":" + name)
	return staged == committed
}
