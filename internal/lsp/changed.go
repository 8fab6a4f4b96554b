package lsp

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// changeTracker tells which roots the user's change reaches. The overview asks several times a second,
// so it keeps its answers until the disk, the bases or the set of edited documents is another.
type changeTracker struct {
	mu      sync.Mutex
	disk    files.Tree
	bases   *git.Bases
	changes map[*git.Base]trackedChange
	reached map[*outcome]bool
}

type trackedChange struct {
	// change is nil if git could not compare the files with the base.
	change *workspace.Change
	edited []string
}

// reaches returns those of some outcomes whose roots differ from their base revision. It needs no lock.
func (c *changeTracker) reaches(v *view, outcomes []*outcome) map[*outcome]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isCurrent(v) {
		c.disk, c.bases = v.snapshot.Files().Tree(), v.snapshot.Options().Bases
		c.changes, c.reached = map[*git.Base]trackedChange{}, nil
	}
	reached := map[*outcome]bool{}
	for _, last := range outcomes {
		answer, known := c.reached[last]
		if !known && last != nil {
			change := c.changeAt(v, last.Root.Dir)
			answer = change != nil && change.Reaches(last.Analysis)
		}
		reached[last] = answer
	}
	c.reached = reached
	return reached
}

func (c *changeTracker) isCurrent(v *view) bool {
	if c.disk != v.snapshot.Files().Tree() || c.bases != v.snapshot.Options().Bases {
		return false
	}
	for base, tracked := range c.changes {
		if !slices.Equal(tracked.edited, v.editedSince(base)) {
			return false
		}
	}
	return true
}

// changeAt returns nil for a folder that has no base.
func (c *changeTracker) changeAt(v *view, dir string) *workspace.Change {
	base := v.snapshot.Loader().Base(dir)
	if base == nil || base.Err != nil {
		return nil
	}
	tracked, asked := c.changes[base]
	if !asked {
		tracked.edited = v.editedSince(base)
		tracked.change, _ = v.snapshot.Change(base, tracked.edited...) // then no root is shown as changed
		c.changes[base] = tracked
	}
	return tracked.change
}

// editedSince lists the open documents whose text is not that of a base revision.
func (v *view) editedSince(base *git.Base) []string {
	atBase := files.NewView(v.snapshot.Loader().BaseTree(base))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.documents)), func(path string) bool {
		text, err := atBase.Content(path).Bytes(files.MaxFileSize)
		return err == nil && bytes.Equal(source.Decode(text), v.documents[path].file.Text)
	})
}
