package git

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"tfknown-ls/internal/files"
)

// maxLinks bounds a chain of symbolic links, which may be a loop.
const maxLinks = 40

var (
	errLinkLoop  = errors.New("it is a loop of links")
	errRewritten = errors.New("git holds it only in a filtered form")
)

// Tree is the disk as it would be with the base checked out. What git does not hold stands as it
// is on disk: ignored files, other repositories, and all that lies outside the work tree.
// A file that is unchanged is the disk's own entry, so the two share what is made of it.
type Tree struct {
	base *Base
	disk files.View
	// top is the work tree's folder, with links resolved.
	top string
	// isLocal picks further paths that are taken from the disk.
	isLocal func(path string, inBase bool) bool
	nodes   sync.Map
	// indexes has a func() map[string]indexEntry for each *repository.
	indexes sync.Map
	changes func() (Changes, error)
}

// node is what stands at a path.
type node struct {
	*files.Entry
	// physical is the path with links resolved.
	physical string
	// repository is nil where the disk stands for the base. Items is set for a folder of the base.
	repository *repository
	items      []item
}

// Tree lays the base over a disk. isLocal must be the same for all calls.
func (b *Base) Tree(disk files.Tree, isLocal func(path string, inBase bool) bool) *Tree {
	if own, ok := disk.(*Tree); ok && own.base == b {
		return own // seen from the base, nothing has changed
	}
	if latest := b.latest.Load(); latest != nil && latest.disk.Tree() == disk {
		return latest
	}
	view := files.NewView(disk)
	t := &Tree{base: b, disk: view, top: view.Physical(b.repository.top), isLocal: isLocal}
	t.changes = sync.OnceValues(t.findChanges)
	b.latest.Store(t)
	return t
}

// Entry implements files.Tree.
func (t *Tree) Entry(path string) *files.Entry { return t.lookup(path, 0).Entry }

// Tracks reports whether git speaks for a path, so that what the tree has or lacks there is the base's doing.
func (t *Tree) Tracks(path string) bool { return t.lookup(path, 0).repository != nil }

func (t *Tree) lookup(path string, links int) *node {
	found, ok := t.nodes.Load(path)
	if !ok {
		found, _ = t.nodes.LoadOrStore(path, t.observe(path, links))
	}
	return found.(*node)
}

func (t *Tree) observe(path string, links int) *node {
	parent := &node{physical: path}
	if filepath.Dir(path) != path {
		parent = t.lookup(filepath.Dir(path), links)
	}
	name := filepath.Base(path)
	physical := path // most paths have no link in them, and a large repository has many
	if parent.physical != filepath.Dir(path) {
		physical = filepath.Join(parent.physical, name)
	}
	if physical == t.top {
		return t.folder(physical, t.base.repository, t.base.Commit)
	}
	i, inBase := slices.BinarySearchFunc(parent.items, item{name: name}, compareItems)
	r := parent.repository
	if !inBase && r != nil {
		// Git minds case, and the disk may not.
		if spelt := t.disk.Spelling(filepath.Dir(path), path); spelt != path {
			return t.lookup(spelt, links)
		}
	}
	switch {
	case r == nil || t.isLocal(path, inBase) || !inBase && t.isForeign(r, path, physical):
		if target := t.disk.Tree().Entry(path).Target; target != "" {
			return t.link(target, links)
		}
		return &node{Entry: t.disk.Tree().Entry(path), physical: physical}
	case !inBase && parent.Err != nil:
		return failed(physical, r, parent.Err)
	case !inBase:
		return failed(physical, r, fs.ErrNotExist)
	}
	switch it := parent.items[i]; it.mode {
	case modeFolder:
		return t.folder(physical, r, it.id)
	case modeSubmodule:
		return t.folder(physical, t.base.submodule(physical), it.id)
	case modeLink:
		_, target, err := r.object(it.id)
		if err != nil {
			return failed(physical, r, err)
		}
		return t.link(files.Resolve(parent.physical, string(target)), links)
	default:
		return &node{Entry: t.file(r, path, physical, it.id), physical: physical, repository: r}
	}
}

// isForeign reports whether something that the base lacks is on disk, and no part of the change.
func (t *Tree) isForeign(r *repository, path, physical string) bool {
	info, err := t.disk.Stat(path)
	return err == nil && (r.isIgnored(t.relative(r, physical)) || info.IsDir() && t.disk.Exists(filepath.Join(path, ".git")))
}

// relative names a physical path as git does.
func (t *Tree) relative(r *repository, physical string) string {
	return files.Relative(t.disk.Physical(r.top), physical)
}

func failed(physical string, r *repository, err error) *node {
	return &node{Entry: &files.Entry{Version: files.NewVersion(), Err: err}, physical: physical, repository: r}
}

func (t *Tree) folder(physical string, r *repository, id string) *node {
	items, err := t.base.items(r, id)
	if err != nil {
		if r == t.base.repository { // a submodule need not be checked out
			t.base.incomplete.Store(true)
		}
		return failed(physical, r, err)
	}
	info := files.NewInfo(filepath.Base(physical), 0, fs.ModeDir|0o755)
	return &node{&files.Entry{Version: files.NewVersion(), Info: info, Store: listing{t}}, physical, r, items}
}

func (t *Tree) link(target string, links int) *node {
	if links == maxLinks {
		return failed(target, nil, errLinkLoop)
	}
	end := *t.lookup(target, links+1)
	end.Entry = &files.Entry{
		Version: end.Version, Info: end.Info, Err: end.Err, Target: end.physical, Store: redirect{t, end.physical},
	}
	return &end
}

// wasNeverCheckedOut reports whether a file that the disk lacks is no deletion: git's index has it, but the
// checkout is sparse, or the clone lacks its content. There is then nothing to compare the base's with.
func (t *Tree) wasNeverCheckedOut(r *repository, physical string) bool {
	index, _ := t.indexes.LoadOrStore(r, sync.OnceValue(r.index))
	entry, isTracked := index.(func() map[string]indexEntry)()[t.relative(r, physical)]
	if !isTracked || entry.isLeftOut {
		return isTracked
	}
	_, _, err := r.object(entry.id)
	return err != nil
}

// file returns the disk's entry if a checkout of a blob would leave it as it is.
func (t *Tree) file(r *repository, path, physical, id string) *files.Entry {
	onDisk := t.disk.Tree().Entry(path)
	if _, known := t.base.unchanged.Load(onDisk.Version); known {
		return onDisk
	}
	if files.IsMissing(onDisk.Err) && t.wasNeverCheckedOut(r, physical) {
		return onDisk
	}
	content, err := t.disk.Content(path).Bytes(files.MaxFileSize)
	// On Windows git writes CRLF for the blob's LF.
	withLF := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	hasCRLF := len(withLF) < len(content)
	unchanged := err == nil && (isBlob(content, id) || hasCRLF && isBlob(withLF, id))
	entry := &files.Entry{Version: t.base.version(id)}
	if !unchanged && r.isRewritten(t.relative(r, physical)) {
		// To compare it would take the filter, which is a program that the repository names.
		staged, _, _ := r.object(":0:" + t.relative(r, physical))
		unchanged, entry.Err = staged == id && onDisk.Err == nil, errRewritten
	}
	if unchanged {
		t.base.unchanged.Store(onDisk.Version, true)
		return onDisk
	}
	if entry.Err == nil {
		if _, content, entry.Err = r.object(id); entry.Err != nil && onDisk.Info.Size() <= files.MaxFileSize {
			t.base.incomplete.Store(true)
		}
		if hasCRLF && !bytes.ContainsAny(content, "\r\x00") {
			content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
		}
		entry.Info, entry.Store = files.NewInfo(filepath.Base(path), int64(len(content)), 0o644), blob(content)
	}
	return entry
}
