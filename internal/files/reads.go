package files

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// Reads holds the paths that were looked at through a view, found or not. It is safe for concurrent use.
type Reads struct {
	mutex   sync.Mutex
	paths   map[string]interest
	watches map[watch]bool
	// included has the records of work that several readers share, such as the environments of a root.
	included []*Reads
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

// Include makes all that another record has, or will have, a part of this one. It copies nothing, and
// does nothing to a nil record.
func (r *Reads) Include(other *Reads) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Contains(r.included, other) {
		r.included = append(r.included, other)
	}
}

// anyPart reports whether a test holds for the record or for one that it includes.
func (r *Reads) anyPart(test func(*Reads) bool) bool {
	r.mutex.Lock()
	holds, included := test(r), r.included
	r.mutex.Unlock()
	return holds || slices.ContainsFunc(included, func(other *Reads) bool { return other.anyPart(test) })
}

// Paths lists the files and folders that were read or found missing. DependsOn is the whole test
// of a change: it also allows for new entries of these folders.
func (r *Reads) Paths() []string { return PathsOf([]*Reads{r}) }

// PathsOf is Paths for several records together. What they share, as the environments of a root do, is listed once.
func PathsOf(records []*Reads) []string {
	var paths []string
	seen := map[*Reads]bool{}
	for _, record := range records {
		record.anyPart(func(part *Reads) bool {
			if !seen[part] {
				seen[part], paths = true, slices.AppendSeq(paths, maps.Keys(part.paths))
			}
			return false
		})
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Has reports whether this very path was looked at. For an edit of a file that exists, that is
// all that matters.
func (r *Reads) Has(path string) bool {
	return r.anyPart(func(part *Reads) bool { return part.paths[path] != 0 })
}

// DependsOn reports whether creating, changing or deleting a file or folder may change what was read.
func (r *Reads) DependsOn(path string) bool {
	return r.Has(path) || r.anyPart(func(part *Reads) bool { return part.covers(path) })
}

// covers reports whether a path is in a listed or watched folder, or is a folder above something that was read.
func (r *Reads) covers(path string) bool {
	if isListed := r.paths[filepath.Dir(path)]&inEntries != 0; isListed {
		return true
	}
	for watched := range r.watches {
		if Within(watched.dir, path) && watched.filter.Matches(watched.dir, path) {
			return true
		}
	}
	for read := range r.paths {
		if Within(path, read) {
			return true
		}
	}
	return false
}
