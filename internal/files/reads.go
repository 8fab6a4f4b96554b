package files

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// Reads holds the paths that were looked at through a view, found or not.
type Reads struct {
	mutex   sync.Mutex
	paths   map[string]interest
	watches map[watch]bool
	// shared, if set, has all the paths that are neither in paths nor in unread.
	shared map[string]interest
	unread map[string]bool
}

// interest is a set of the ways in which a path mattered.
type interest uint8

const (
	inItself interest = 1 << iota
	inEntries
)

// Filter picks the paths below a folder that matter. It stands for files that are too many to
// record one by one, in each folder above each root.
type Filter struct{ Matches func(dir, path string) bool }

// Everything matches all that is below a folder.
var Everything = &Filter{func(string, string) bool { return true }}

type watch struct {
	dir    string
	filter *Filter
}

// NewReads returns an empty record.
func NewReads() *Reads { return &Reads{paths: map[string]interest{}, watches: map[watch]bool{}} }

func (r *Reads) record(path string, extent interest) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.paths[path] |= extent
}

func (r *Reads) watch(dir string, filter *Filter) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.paths[dir] |= 0 // so that Paths has it
	r.watches[watch{dir, filter}] = true
}

// Add takes in a finished record. It does nothing to a nil one.
func (r *Reads) Add(other *Reads) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for path, extent := range other.each {
		r.paths[path] |= extent
	}
	maps.Copy(r.watches, other.watches)
}

// Beside returns a finished record as its differences from another one, which must not itself come from Beside.
func (r *Reads) Beside(other *Reads) *Reads {
	made := &Reads{paths: map[string]interest{}, watches: r.watches, shared: other.paths, unread: map[string]bool{}}
	for path, extent := range r.paths {
		if theirs, found := other.paths[path]; !found || theirs != extent {
			made.paths[path] = extent
		}
	}
	for path := range other.paths {
		if _, found := r.paths[path]; !found {
			made.unread[path] = true
		}
	}
	return made
}

func (r *Reads) at(path string) interest {
	if extent, found := r.paths[path]; found || r.unread[path] {
		return extent
	}
	return r.shared[path]
}

func (r *Reads) each(yield func(string, interest) bool) {
	for path, extent := range r.paths {
		if !yield(path, extent) {
			return
		}
	}
	for path, extent := range r.shared {
		if _, own := r.paths[path]; !own && !r.unread[path] && !yield(path, extent) {
			return
		}
	}
}

// Paths lists the files and folders that were read or found missing. DependsOn is the whole test
// of a change: it also allows for new entries of these folders.
func (r *Reads) Paths() []string {
	var paths []string
	for path := range r.each {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

// Has reports whether this very path was looked at. For an edit of a file that exists, that is
// all that matters.
func (r *Reads) Has(path string) bool { return r.at(path) != 0 }

// DependsOn reports whether creating, changing or deleting a file or folder may change what was read.
func (r *Reads) DependsOn(path string) bool {
	if r.Has(path) || r.at(filepath.Dir(path))&inEntries != 0 {
		return true
	}
	for watched := range r.watches {
		if Within(watched.dir, path) && watched.filter.Matches(watched.dir, path) {
			return true
		}
	}
	for read := range r.each {
		if Within(path, read) {
			return true
		}
	}
	return false
}
