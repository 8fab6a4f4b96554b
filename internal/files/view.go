package files

import (
	"cmp"
	"hash/maphash"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/source"
)

// MaxFileSize is the size in bytes of the largest file that is read as text.
const MaxFileSize = 32 << 20

// View is a tree with unsaved buffers laid over it. It is immutable, and cheap to copy and to derive from.
type View struct {
	tree    Tree
	buffers map[string]*buffer
	// reads is nil unless the view records what is looked at.
	reads *Reads
}

// buffer is one version of an unsaved file.
type buffer struct {
	version uint64
	file    *source.File
}

// NewView returns a tree as it is.
func NewView(tree Tree) View { return View{tree: tree} }

// Tree returns what lies under the buffers.
func (v View) Tree() Tree { return v.tree }

// Over returns the same buffers over another tree.
func (v View) Over(tree Tree) View {
	v.tree = tree
	return v
}

// Recording returns the view that adds what is looked at to reads, or with nil, to nothing.
func (v View) Recording(reads *Reads) View {
	v.reads = reads
	return v
}

// Reads returns the record that the view adds to, or nil.
func (v View) Reads() *Reads { return v.reads }

// WithBuffers lays files over the view. They need not exist in the tree.
func (v View) WithBuffers(files ...*source.File) View {
	buffers := make(map[string]*buffer, len(v.buffers)+len(files))
	maps.Copy(buffers, v.buffers)
	for _, file := range files {
		buffers[file.Path] = &buffer{NewVersion(), file}
	}
	v.buffers = buffers
	return v
}

// WithDerived lays a file over the view that is made of others. The same text has the same version each time.
func (v View) WithDerived(file *source.File) View {
	v = v.WithBuffers(file)
	v.buffers[file.Path].version = maphash.Bytes(sumSeed, file.Text) | 1<<63
	return v
}

// WithoutBuffer uncovers a file of the tree.
func (v View) WithoutBuffer(path string) View {
	v.buffers = maps.Clone(v.buffers)
	delete(v.buffers, path)
	return v
}

// Watch records that the paths below a folder which a filter picks matter, without looking at them.
func (v View) Watch(dir string, filter *Filter) { v.reads.watch(dir, filter) }

// Content is what stands at a path: a buffer if there is one, else the tree's entry.
type Content struct {
	Path string
	// Owner is Path, or where Path leads if it is a link.
	Owner string

	buffer *buffer
	entry  *Entry
}

// Content looks a path up.
func (v View) Content(path string) Content {
	if open := v.buffers[path]; open != nil {
		v.reads.record(path, inItself)
		return Content{Path: path, Owner: path, buffer: open}
	}
	found := Content{Path: path, Owner: path, entry: v.tree.Entry(path)}
	v.reads.record(cmp.Or(found.entry.path, path), inItself)
	if found.entry.Target != "" {
		// Roots often share a file through links, and an unsaved edit of it counts for each.
		found.Owner = v.respell(filepath.Dir(path), found.entry.Target)
		v.reads.record(found.Owner, inItself)
		found.buffer = v.buffers[found.Owner]
	}
	return found
}

// Version differs for each content that the path has had.
func (c Content) Version() uint64 {
	if c.buffer != nil {
		return c.buffer.version
	}
	return c.entry.Version
}

// Bytes returns the content of a regular file of at most limit bytes.
func (c Content) Bytes(limit int64) ([]byte, error) {
	if c.buffer != nil {
		return c.buffer.file.Bytes(), nil
	}
	return c.entry.read(c.Path, limit)
}

// File returns the content as text.
func (c Content) File() (*source.File, error) {
	// The ranges in a link to a buffer must name the link.
	if c.buffer != nil && c.buffer.file.Path == c.Path {
		return c.buffer.file, nil
	}
	raw, err := c.Bytes(MaxFileSize)
	if err != nil {
		return nil, err
	}
	return source.NewFile(c.Path, raw)
}

// File returns the text of a file.
func (v View) File(path string) (*source.File, error) { return v.Content(path).File() }

// Stat describes a file or folder.
func (v View) Stat(path string) (Info, error) {
	found := v.Content(path)
	if found.buffer != nil {
		return NewInfo(filepath.Base(path), int64(len(found.buffer.file.Text)), 0o644), nil
	}
	if IsMissing(found.entry.Err) && len(v.bufferedChildren(path)) > 0 {
		return NewInfo(filepath.Base(path), 0, fs.ModeDir|0o755), nil
	}
	return found.entry.Info, found.entry.Err
}

// Exists reports whether a file or folder stands at a path.
func (v View) Exists(path string) bool {
	_, err := v.Stat(path)
	return err == nil
}

// Lacks reports whether a listing at hand shows that a folder has no entry of a name. It spares a
// system call for each of many names, and records nothing.
func (v View) Lacks(dir, name string) bool {
	return v.tree.Entry(dir).lacks(name) && !slices.ContainsFunc(v.bufferedChildren(dir), func(item Child) bool { return item.Name == name })
}

// List returns the entries of a folder by name, with the files that exist only as buffers.
func (v View) List(dir string) ([]Child, error) {
	v.reads.record(dir, inEntries)
	children, err := v.tree.Entry(dir).list(dir)
	buffered := v.bufferedChildren(dir)
	if len(buffered) == 0 {
		return children, err
	}
	children = slices.Concat(children, buffered)
	slices.SortStableFunc(children, CompareChildren)
	return slices.CompactFunc(children, func(a, b Child) bool { return a.Name == b.Name }), nil
}

func (v View) bufferedChildren(dir string) []Child {
	var children []Child
	for path := range v.buffers {
		if path != dir && Within(dir, path) {
			separator := string(filepath.Separator)
			name, _, isDir := strings.Cut(strings.TrimPrefix(path[len(dir):], separator), separator)
			children = append(children, Child{Name: name, IsDir: isDir})
		}
	}
	return children
}

// FileNames lists what is not a folder in dir, sorted. A folder that cannot be read has none.
func (v View) FileNames(dir string) []string {
	children, _ := v.List(dir)
	var names []string
	for _, item := range children {
		if !item.IsDir {
			names = append(names, item.Name)
		}
	}
	return names
}

// Repository finds the top folder of the git repository that dir is in.
func (v View) Repository(dir string) (string, bool) {
	for dir := range Ancestors(dir) {
		// The look is not recorded: every change inside .git would count as reaching the root.
		if v.tree.Entry(filepath.Join(dir, ".git")).Err == nil {
			return dir, true
		}
	}
	return "", false
}

// Physical resolves the symbolic links in a path.
func (v View) Physical(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	if target := v.tree.Entry(path).Target; target != "" {
		return target
	}
	if resolved := v.Physical(parent); resolved != parent {
		return filepath.Join(resolved, filepath.Base(path))
	}
	return path
}

// Follow resolves a path that was written in a folder as init does: by its text, and then through links.
func (v View) Follow(dir, written string) string {
	path := v.Spelling(dir, Resolve(dir, written))
	if physical := v.Physical(path); physical != path {
		v.reads.record(path, inItself)
		return v.respell(dir, physical)
	}
	return path
}

// respell names a physical path the way that near is named: a workspace that was opened through
// a link keeps that spelling, which is the one that its buffers have.
func (v View) respell(near, physical string) string {
	for dir := range Ancestors(near) {
		if resolved := v.Physical(dir); Within(resolved, physical) {
			return filepath.Join(dir, physical[len(resolved):])
		}
	}
	return physical
}
