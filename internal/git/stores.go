package git

import (
	"errors"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/files"
)

// blob is the store of a file that differs from the disk's.
type blob []byte

func (b blob) Read(string, int64, int64) ([]byte, error) { return b, nil }

func (blob) List(string) ([]files.Child, error) { return nil, errors.ErrUnsupported }

// redirect is the store of a link.
type redirect struct {
	tree   *Tree
	target string
}

func (r redirect) Read(_ string, _, limit int64) ([]byte, error) {
	return files.NewView(r.tree).Content(r.target).Bytes(limit)
}

func (r redirect) List(string) ([]files.Child, error) { return files.NewView(r.tree).List(r.target) }

// listing is the store of a folder of the base.
type listing struct{ tree *Tree }

func (listing) Read(string, int64, int64) ([]byte, error) { return nil, errors.ErrUnsupported }

// List adds what stands as it is on disk to what the base has.
func (l listing) List(dir string) ([]files.Child, error) {
	var children []files.Child
	for _, it := range l.tree.lookup(dir, 0).items {
		if !l.tree.isLocal(filepath.Join(dir, it.name), true) {
			children = append(children, files.Child{Name: it.name, IsDir: it.isFolder(), IsLink: it.mode == modeLink})
		}
	}
	inBase := children[:len(children):len(children)]
	onDisk, _ := l.tree.disk.List(dir)
	for _, child := range onDisk {
		_, found := slices.BinarySearchFunc(inBase, child, files.CompareChildren)
		if !found && l.tree.Entry(filepath.Join(dir, child.Name)).Err == nil {
			children = append(children, child)
		}
	}
	slices.SortFunc(children, files.CompareChildren)
	return children, nil
}
