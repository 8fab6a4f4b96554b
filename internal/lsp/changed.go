package lsp

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"sync"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// changeTracker tells which roots the user's change reaches. The overview asks several times a second,
// so it keeps its answers until the disk, the bases or the set of unsaved files is another.
type changeTracker struct {
	mu      sync.Mutex
	disk    files.Tree
	bases   *git.Bases
	unsaved []string
	// changes has nil for a base that git could not compare with.
	changes map[*git.Base]*workspace.Change
	reached map[*outcome]bool
}

// reaches returns those of some outcomes whose roots differ from their base revision. It needs no lock.
func (c *changeTracker) reaches(v *view, outcomes []*outcome) map[*outcome]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	disk, bases, unsaved := v.snapshot.Files().Tree(), v.snapshot.Options().Bases, v.unsaved()
	if disk != c.disk || bases != c.bases || !slices.Equal(unsaved, c.unsaved) {
		c.disk, c.bases, c.unsaved = disk, bases, unsaved
		c.changes, c.reached = map[*git.Base]*workspace.Change{}, nil
	}
	reached := map[*outcome]bool{}
	for _, last := range outcomes {
		answer, known := c.reached[last]
		if !known && last != nil {
			change := c.changeAt(v.snapshot, last.Root.Dir)
			answer = change != nil && change.Reaches(last.Analysis)
		}
		reached[last] = answer
	}
	c.reached = reached
	return reached
}

// changeAt returns nil for a folder that has no base.
func (c *changeTracker) changeAt(snapshot *workspace.Snapshot, dir string) *workspace.Change {
	base := snapshot.Loader().Base(dir)
	if base == nil || base.Err != nil {
		return nil
	}
	if _, asked := c.changes[base]; !asked {
		c.changes[base], _ = snapshot.Change(base, c.unsaved...) // then no root is shown as changed
	}
	return c.changes[base]
}

// unsaved lists the open files whose text is not that on disk.
func (v *view) unsaved() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.documents)), func(path string) bool {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false
		}
		saved, err := os.ReadFile(path)
		return err == nil && bytes.Equal(source.Decode(saved), v.documents[path].file.Text)
	})
}
