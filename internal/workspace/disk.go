package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// disk remembers what each path was when it was first looked at, until it is invalidated.
// It keeps no file's content, so that a monorepo costs little memory.
type disk struct {
	mutex   sync.RWMutex
	entries map[string]*entry
}

// entry is one observation of a path. A new observation has a new version, which keys the caches.
type entry struct {
	version uint64
	info    fileInfo
	err     error
	// target is where a symbolic link leads, and empty for anything else.
	target string

	listOnce sync.Once
	listed   atomic.Bool
	children []child
	listErr  error

	scanOnce sync.Once
	calls    []string
}

// child is an entry of a folder. A link to a folder is not isDir.
type child struct {
	name          string
	isDir, isLink bool
}

func newChild(item fs.DirEntry) child {
	return child{item.Name(), item.IsDir(), item.Type()&fs.ModeSymlink != 0}
}

func compareChildren(a, b child) int { return cmp.Compare(a.name, b.name) }

var (
	lastVersion atomic.Uint64

	errNotRegular = errors.New("it is not a regular file")
)

func newDisk() *disk { return &disk{entries: map[string]*entry{}} }

func (d *disk) lookup(path string) *entry {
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

func observe(path string) *entry {
	observed := &entry{version: lastVersion.Add(1)}
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if observed.target, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if observed.err = withoutPath(err); err == nil {
		observed.info = fileInfo{filepath.Base(path), info.Size(), info.Mode(), info.ModTime().UnixNano()}
	}
	return observed
}

func (e *entry) list(path string) ([]child, error) {
	e.listOnce.Do(func() {
		switch {
		case e.err != nil:
			e.listErr = e.err
		case !e.info.IsDir():
			e.listErr = errors.New("it is not a folder")
		default:
			found, err := os.ReadDir(path)
			e.listErr = withoutPath(err)
			e.children = make([]child, len(found))
			for i, item := range found {
				e.children[i] = newChild(item)
			}
		}
		e.listed.Store(true)
	})
	return e.children, e.listErr
}

// lacks reports whether a folder has been listed already, and has no entry of a name.
func (e *entry) lacks(name string) bool {
	if !e.listed.Load() || e.listErr != nil {
		return false
	}
	_, found := slices.BinarySearchFunc(e.children, child{name: name}, compareChildren)
	return !found
}

// read returns the content of a regular file of at most limit bytes.
func (e *entry) read(path string, limit int64) ([]byte, error) {
	switch {
	case e.err != nil:
		return nil, e.err
	case !e.info.mode.IsRegular():
		return nil, errNotRegular
	case e.info.size > limit:
		return nil, tooLarge(limit)
	case e.info.size == 0:
		return nil, nil // the kernel's endless and blocking files claim to be empty too
	}
	// Without O_NONBLOCK, a pipe put in the file's place since it was observed would hang the open.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	content := bytes.NewBuffer(make([]byte, 0, e.info.size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, withoutPath(err)
	}
	if int64(content.Len()) > limit {
		return nil, tooLarge(limit)
	}
	return content.Bytes(), nil
}

func tooLarge(limit int64) error { return fmt.Errorf("it is over the limit of %d MiB", limit>>20) }

// without forgets the paths, all that is below them and the links to them. The folders above them
// learn of these changes alone, so that polling still finds any other.
func (d *disk) without(paths []string) *disk {
	changed := map[string]bool{}
	// towards has, for each folder above a change, the names of the entries that lead to one.
	towards := map[string]map[string]bool{}
	for _, path := range paths {
		changed[path] = true
		for dir := range ancestors(filepath.Dir(path)) {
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
		if known.target != "" && isChanged(known.target) {
			changed[path] = true
		}
	}
	maps.DeleteFunc(entries, func(path string, _ *entry) bool { return isChanged(path) })
	for dir, names := range towards {
		if before := entries[dir]; before != nil {
			entries[dir] = before.updated(dir, names)
		}
	}
	return &disk{entries: entries}
}

// updated observes a folder again, but of its listing only the named entries.
func (e *entry) updated(dir string, names map[string]bool) *entry {
	now := observe(dir)
	if !e.listed.Load() || e.listErr != nil || now.err != nil || now.target != e.target {
		return now
	}
	now.listOnce.Do(func() {
		now.children = slices.DeleteFunc(slices.Clone(e.children), func(item child) bool { return names[item.name] })
		for name := range names {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				now.children = append(now.children, newChild(fs.FileInfoToDirEntry(info)))
			}
		}
		slices.SortFunc(now.children, compareChildren)
		now.listed.Store(true)
	})
	return now
}

func (d *disk) changed(paths []string) []string {
	d.mutex.RLock()
	entries := make(map[string]*entry, len(paths))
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

func differences(path string, before, now *entry) []string {
	switch {
	case (before.err == nil) != (now.err == nil), before.target != now.target, before.info.mode != now.info.mode:
		return []string{path}
	case !before.info.IsDir() && before.info != now.info:
		return []string{path}
	case !before.info.IsDir() || !before.listed.Load():
		return nil
	}
	// A folder's time is too coarse to trust after a quick series of changes, so list it.
	children, _ := now.list(path)
	if slices.Equal(children, before.children) {
		return nil
	}
	count := map[child]int{}
	for _, item := range slices.Concat(children, before.children) {
		count[item]++
	}
	var changed []string
	for item, n := range count {
		if n == 1 {
			changed = append(changed, filepath.Join(path, item.name))
		}
	}
	return changed
}

// withoutPath keeps the absolute path out of messages, which name files in their own way.
func withoutPath(err error) error {
	if isMissing(err) {
		return fs.ErrNotExist
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// fileInfo is a small, comparable fs.FileInfo.
type fileInfo struct {
	name     string
	size     int64
	mode     fs.FileMode
	modified int64
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return f.size }
func (f fileInfo) Mode() fs.FileMode  { return f.mode }
func (f fileInfo) ModTime() time.Time { return time.Unix(0, f.modified) }
func (f fileInfo) IsDir() bool        { return f.mode.IsDir() }
func (f fileInfo) Sys() any           { return nil }
