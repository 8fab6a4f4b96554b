// Package files is the program's only way in to files: immutable trees, such as the disk or a git
// revision, and views that lay unsaved buffers over one and record what was read.
// Every path is absolute and clean.
package files

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Tree is a set of files that never changes. It is safe for concurrent use.
type Tree interface {
	// Entry returns what stands at a path, with the same Version each time. It is never nil.
	Entry(path string) *Entry
}

// Entry is a file or folder of a tree, or with Err the lack of one. Links are followed.
type Entry struct {
	// Version keys the caches: entries of one path that share it have the same content.
	Version uint64
	Info    Info
	Err     error
	// Target is where a symbolic link leads in the end, and empty for anything else.
	Target string
	Store  Store

	// path, if set, is the one copy of its path that all records of reads share.
	path string

	listOnce sync.Once
	listed   atomic.Bool
	children []Child
	listErr  error

	// sum stands for the content that was read first. To keep the content itself would make a
	// monorepo cost much memory.
	sum atomic.Uint64
}

// Store holds the content of entries, which is fetched only on demand.
type Store interface {
	// List returns the entries of a folder, sorted by name.
	List(dir string) ([]Child, error)
	// Read returns the content of a regular file that was seen to have a size. It may stop after limit+1 bytes.
	Read(path string, size, limit int64) ([]byte, error)
}

// Child is an entry of a folder. A link to a folder is not IsDir.
type Child struct {
	Name          string
	IsDir, IsLink bool
}

// CompareChildren is the order of a listing.
func CompareChildren(a, b Child) int { return cmp.Compare(a.Name, b.Name) }

var (
	lastVersion atomic.Uint64
	sumSeed     = maphash.MakeSeed()

	errNotRegular = errors.New("it is not a regular file")
	// ErrChanged is for a file whose content is no longer what the tree once read.
	ErrChanged = errors.New("it changed while it was being analysed")
)

// NewVersion returns a version that nothing else has.
func NewVersion() uint64 { return lastVersion.Add(1) }

func (e *Entry) list(path string) ([]Child, error) {
	e.listOnce.Do(func() {
		switch {
		case e.Err != nil:
			e.listErr = e.Err
		case !e.Info.IsDir():
			e.listErr = errors.New("it is not a folder")
		default:
			e.children, e.listErr = e.Store.List(path)
		}
		e.listed.Store(true)
	})
	return e.children, e.listErr
}

// lacks reports whether a folder has been listed already, and has no entry of a name.
func (e *Entry) lacks(name string) bool {
	if !e.listed.Load() || e.listErr != nil {
		return false
	}
	_, found := slices.BinarySearchFunc(e.children, Child{Name: name}, CompareChildren)
	return !found
}

// read returns the content of a regular file of at most limit bytes.
func (e *Entry) read(path string, limit int64) ([]byte, error) {
	switch {
	case e.Err != nil:
		return nil, e.Err
	case !e.Info.mode.IsRegular():
		return nil, errNotRegular
	case e.Info.size > limit:
		return nil, TooLarge(limit)
	case e.Info.size == 0:
		return nil, nil // the kernel's endless and blocking files claim to be empty too
	}
	content, err := e.Store.Read(path, e.Info.size, limit)
	if err != nil {
		return nil, err
	}
	if int64(len(content)) > limit {
		return nil, TooLarge(limit)
	}
	if sum := maphash.Bytes(sumSeed, content) | 1; !e.sum.CompareAndSwap(0, sum) && e.sum.Load() != sum {
		return nil, ErrChanged
	}
	return content, nil
}

// TooLarge is the error for a file of more than limit bytes.
func TooLarge(limit int64) error { return fmt.Errorf("it is over the limit of %d MiB", limit>>20) }

// IsMissing reports whether an error says that nothing stands at a path.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Info is a small, comparable fs.FileInfo.
type Info struct {
	name     string
	size     int64
	mode     fs.FileMode
	modified int64
}

// NewInfo describes a file that has no time.
func NewInfo(name string, size int64, mode fs.FileMode) Info {
	return Info{name: name, size: size, mode: mode}
}

// Name implements fs.FileInfo.
func (f Info) Name() string { return f.name }

// Size implements fs.FileInfo.
func (f Info) Size() int64 { return f.size }

// Mode implements fs.FileInfo.
func (f Info) Mode() fs.FileMode { return f.mode }

// ModTime implements fs.FileInfo.
func (f Info) ModTime() time.Time { return time.Unix(0, f.modified) }

// IsDir implements fs.FileInfo.
func (f Info) IsDir() bool { return f.mode.IsDir() }

// Sys implements fs.FileInfo.
func (f Info) Sys() any { return nil }
