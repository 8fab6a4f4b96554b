package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tfknown-ls/internal/source"
)

const (
	// MaxStateSize is the size in bytes of the largest state or provider schema file that is read.
	MaxStateSize = 256 << 20
	// maxFileSize is that of any other file. Package config has a lower limit for what it parses.
	maxFileSize = 32 << 20
)

// view reads the files of a snapshot, and records the paths when reads is set.
type view struct {
	*Snapshot
	reads *readSet
}

// readSet holds the paths that were looked at, found or not.
type readSet struct {
	mutex sync.Mutex
	paths map[string]interest
}

// interest is a set of the ways in which a path mattered.
type interest uint8

const (
	inItself interest = 1 << iota
	inEntries
	inAllBelow
	// inVersionFiles stands for all the files of versionManagers in a folder. To record each of
	// them, in each folder above each root, would take more memory than all else together.
	inVersionFiles
)

func (s *Snapshot) view() view { return view{Snapshot: s} }

func (v view) record(path string, extent interest) {
	if v.reads == nil {
		return
	}
	v.reads.mutex.Lock()
	defer v.reads.mutex.Unlock()
	v.reads.paths[path] |= extent
}

// content is what stands at a path: a buffer if there is one, else the disk's entry.
type content struct {
	path string
	// owner is path, or where path leads if it is a link.
	owner  string
	buffer *buffer
	entry  *entry
}

func (v view) content(path string) content {
	v.record(path, inItself)
	if open := v.buffers[path]; open != nil {
		return content{path: path, owner: path, buffer: open}
	}
	found := content{path: path, owner: path, entry: v.disk.lookup(path)}
	if found.entry.target != "" {
		// Roots often share a file through links, and an unsaved edit of it counts for each.
		found.owner = v.respell(filepath.Dir(path), found.entry.target)
		v.record(found.owner, inItself)
		found.buffer = v.buffers[found.owner]
	}
	return found
}

func (c content) version() uint64 {
	if c.buffer != nil {
		return c.buffer.version
	}
	return c.entry.version
}

func (c content) bytes(limit int64) ([]byte, error) {
	if c.buffer != nil {
		return c.buffer.file.Bytes(), nil
	}
	return c.entry.read(c.path, limit)
}

func (c content) file() (*source.File, error) {
	if c.isOwnBuffer() {
		return c.buffer.file, nil
	}
	raw, err := c.bytes(maxFileSize)
	if err != nil {
		return nil, err
	}
	return source.NewFile(c.path, raw)
}

func (v view) file(path string) (*source.File, error) { return v.content(path).file() }

func (v view) stat(path string) (fileInfo, error) {
	found := v.content(path)
	if found.buffer != nil {
		return fileInfo{name: filepath.Base(path), size: int64(len(found.buffer.file.Text)), mode: 0o644}, nil
	}
	if isMissing(found.entry.err) && len(v.bufferedChildren(path)) > 0 {
		return fileInfo{name: filepath.Base(path), mode: fs.ModeDir | 0o755}, nil
	}
	return found.entry.info, found.entry.err
}

func (v view) exists(path string) bool {
	_, err := v.stat(path)
	return err == nil
}

// list returns the entries of a folder by name, with the files that exist only as buffers.
func (v view) list(dir string) ([]child, error) {
	v.record(dir, inEntries)
	children, err := v.disk.lookup(dir).list(dir)
	buffered := v.bufferedChildren(dir)
	if len(buffered) == 0 {
		return children, err
	}
	children = slices.Concat(children, buffered)
	slices.SortStableFunc(children, compareChildren)
	return slices.CompactFunc(children, func(a, b child) bool { return a.name == b.name }), nil
}

func (v view) bufferedChildren(dir string) []child {
	var children []child
	for path := range v.buffers {
		if path != dir && within(dir, path) {
			separator := string(filepath.Separator)
			name, _, isDir := strings.Cut(strings.TrimPrefix(path[len(dir):], separator), separator)
			children = append(children, child{name: name, isDir: isDir})
		}
	}
	return children
}

// fileNames lists what is not a folder in dir, sorted. A folder that cannot be read has none.
func (v view) fileNames(dir string) []string {
	children, _ := v.list(dir)
	var names []string
	for _, item := range children {
		if !item.isDir {
			names = append(names, item.name)
		}
	}
	return names
}

// physical resolves the symbolic links in a path.
func (v view) physical(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	if target := v.disk.lookup(path).target; target != "" {
		return target
	}
	if resolved := v.physical(parent); resolved != parent {
		return filepath.Join(resolved, filepath.Base(path))
	}
	return path
}

// respell names a physical path the way that near is named: a workspace that was opened through
// a link keeps that spelling, which is the one that its buffers have.
func (v view) respell(near, physical string) string {
	for dir := range ancestors(near) {
		if resolved := v.physical(dir); within(resolved, physical) {
			return filepath.Join(dir, physical[len(resolved):])
		}
	}
	return physical
}

// decodedKey names one way of decoding one file. A cache keeps the last result for each.
type decodedKey struct{ path, kind string }

type decodedValue[T any] struct {
	version uint64
	get     func() (T, error)
}

// decode remembers what parse made of a file for as long as the file is unchanged.
func decode[T any](v view, cache *sync.Map, kind, path string, parse func(content) (T, error)) (T, error) {
	found := v.content(path)
	if found.buffer == nil && found.entry.err != nil {
		var none T
		return none, found.entry.err
	}
	key := decodedKey{path, kind}
	if known, ok := cache.Load(key); ok && known.(*decodedValue[T]).version == found.version() {
		return known.(*decodedValue[T]).get()
	}
	value := &decodedValue[T]{found.version(), sync.OnceValues(func() (T, error) { return parse(found) })}
	cache.Store(key, value)
	return value.get()
}
