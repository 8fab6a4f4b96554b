package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// Disk is the tree of this machine's files, each as it was when it was first looked at.
type Disk struct {
	mutex   sync.RWMutex
	entries map[string]*Entry
}

// NewDisk returns a tree that has looked at nothing yet.
func NewDisk() *Disk { return &Disk{entries: map[string]*Entry{}} }

// Entry implements Tree.
func (d *Disk) Entry(path string) *Entry {
	d.mutex.RLock()
	known := d.entries[path]
	d.mutex.RUnlock()
	if known != nil {
		return known
	}
	observed := observe(path)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if known := d.entries[path]; known != nil {
		return known
	}
	d.entries[path] = observed
	return observed
}

func observe(path string) *Entry {
	observed := &Entry{Version: NewVersion(), Store: diskStore{}, path: path}
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if observed.Target, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if observed.Err = withoutPath(err); err == nil {
		observed.Info = Info{filepath.Base(path), info.Size(), info.Mode(), info.ModTime().UnixNano()}
	}
	return observed
}

type diskStore struct{}

func (diskStore) List(dir string) ([]Child, error) {
	found, err := os.ReadDir(dir)
	children := make([]Child, len(found))
	for i, item := range found {
		children[i] = newChild(item)
	}
	return children, withoutPath(err)
}

func newChild(item fs.DirEntry) Child {
	return Child{item.Name(), item.IsDir(), item.Type()&fs.ModeSymlink != 0}
}

func (diskStore) Read(path string, size, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, a pipe put in the file's place since it was observed would hang the open.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit+1))
	return content.Bytes(), withoutPath(err)
}

// Without forgets the paths, all that is below them and the links to them. The folders above them
// learn of these changes alone, so that polling still finds any other.
func (d *Disk) Without(paths []string) *Disk {
	changed := map[string]bool{}
	// towards has, for each folder above a change, the names of the entries that lead to one.
	towards := map[string]map[string]bool{}
	for _, path := range paths {
		changed[path] = true
		for dir := range Ancestors(filepath.Dir(path)) {
			if towards[dir] == nil {
				towards[dir] = map[string]bool{}
			}
			towards[dir][filepath.Base(path)], path = true, dir
		}
	}
	isChanged := func(path string) bool {
		for end := len(path); end > 0; end-- {
			if (end == len(path) || os.IsPathSeparator(path[end])) && changed[path[:end]] {
				return true
			}
		}
		return false
	}
	d.mutex.RLock()
	entries := maps.Clone(d.entries)
	d.mutex.RUnlock()
	for path, known := range entries {
		if known.Target != "" && isChanged(known.Target) {
			changed[path] = true
		}
	}
	maps.DeleteFunc(entries, func(path string, _ *Entry) bool { return isChanged(path) })
	for dir, names := range towards {
		if before := entries[dir]; before != nil {
			entries[dir] = before.updated(dir, names)
		}
	}
	return &Disk{entries: entries}
}

// updated observes a folder again, but of its listing only the named entries.
func (e *Entry) updated(dir string, names map[string]bool) *Entry {
	now := observe(dir)
	if !e.listed.Load() || e.listErr != nil || now.Err != nil || now.Target != e.Target {
		return now
	}
	now.listOnce.Do(func() {
		now.children = slices.DeleteFunc(slices.Clone(e.children), func(item Child) bool { return names[item.Name] })
		for name := range names {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				now.children = append(now.children, newChild(fs.FileInfoToDirEntry(info)))
			}
		}
		slices.SortFunc(now.children, CompareChildren)
		now.listed.Store(true)
	})
	return now
}

// Changed returns the paths at which the disk no longer agrees with the tree. It looks at the given
// paths, or with none at all that was ever read. For a folder it returns the entries that came or went.
func (d *Disk) Changed(paths []string) []string {
	d.mutex.RLock()
	entries := make(map[string]*Entry, len(paths))
	if len(paths) == 0 {
		entries = maps.Clone(d.entries)
	}
	for _, path := range paths {
		entries[path] = d.entries[path]
	}
	d.mutex.RUnlock()

	var changed []string
	for path, before := range entries {
		if before != nil {
			changed = append(changed, differences(path, before, observe(path))...)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

func differences(path string, before, now *Entry) []string {
	switch {
	case (before.Err == nil) != (now.Err == nil), before.Target != now.Target, before.Info.mode != now.Info.mode:
		return []string{path}
	case !before.Info.IsDir() && before.Info != now.Info:
		return []string{path}
	case !before.Info.IsDir() || !before.listed.Load():
		return nil
	}
	// A folder's time is too coarse to trust after a quick series of changes, so list it.
	children, _ := now.list(path)
	if slices.Equal(children, before.children) {
		return nil
	}
	count := map[Child]int{}
	for _, item := range slices.Concat(children, before.children) {
		count[item]++
	}
	var changed []string
	for item, n := range count {
		if n == 1 {
			changed = append(changed, filepath.Join(path, item.Name))
		}
	}
	return changed
}

// withoutPath keeps the absolute path out of messages, which name files in their own way.
func withoutPath(err error) error {
	if IsMissing(err) {
		return fs.ErrNotExist
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
