package git

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/files"
)

// None is the revision that stands for no base.
const None = "none"

// Base is the revision that a change starts from, or the reason why it cannot be had.
type Base struct {
	// Name is for messages, such as origin/main. From says how it was chosen, unless the user named it.
	Name, From string
	// Via says how Commit stands to Name, where it is not the newest commit of that branch.
	Via string
	// IsNamed means that a flag, a setting or a pipeline's variables asked for this base.
	IsNamed bool
	// Commit is empty if Err says why there is none, and what cures that.
	Commit string
	Err    error

	repository *repository
	// paths lists all files of the commit.
	paths func() []string
	// folders maps the id of a tree object to a func() ([]item, error), and versions each id of a blob
	// to its version. They outlive the trees, which last only as long as the disk does not change.
	folders, versions sync.Map
	// unchanged has the versions of files on disk that are known to be as in the commit.
	unchanged  sync.Map
	submodules sync.Map
	latest     atomic.Pointer[Tree]
	incomplete atomic.Bool
}

const (
	viaMergeBase = "at its merge base with HEAD"
	viaSquash    = "with the commits of this branch that were squashed or rebased into it"
)

// String describes a base that was found, as in "origin/main (commit 1a2b3c4d5, the default branch)".
func (b *Base) String() string {
	details := fmt.Sprintf("commit %.9s", b.Commit)
	if b.From != "" {
		details += ", " + b.From
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", b.Name, details, b.Via))
}

func (r *repository) newBase(name, from, commit string) *Base {
	return &Base{Name: name, From: from, Commit: commit, repository: r, paths: sync.OnceValue(func() []string {
		paths, _ := r.run("ls-tree", "-r", "-z", "--name-only", commit)
		return paths
	})}
}

// Incomplete reports whether a file of the commit was needed that the clone has not downloaded.
func (b *Base) Incomplete() bool { return b.incomplete.Load() }

// Problem says why the base cannot be read, or not all that was needed of it, and what cures that.
func (b *Base) Problem() error {
	if b.Err == nil && b.Incomplete() {
		return fmt.Errorf("this partial clone lacks files of %s: run `git diff --stat %s`", b.Name, b.Commit)
	}
	return b.Err
}

// Bases finds the base of each work tree once, when first asked, so that one set of results rests
// on one commit. It is safe for concurrent use.
type Bases struct {
	environ []string

	mutex sync.Mutex
	found map[question]func() *Base
}

type question struct{ top, since string }

// NewBases takes the environment that git runs in, which also tells of the pull request.
func NewBases(environ []string) *Bases {
	return &Bases{environ: environ, found: map[question]func() *Base{}}
}

// Find returns the base of the work tree in a folder: since, or with "" the one that the pipeline
// or the remote implies. It is nil with None, and before the first commit.
func (b *Bases) Find(top, since string) *Base {
	if since == None {
		return nil
	}
	b.mutex.Lock()
	find := b.found[question{top, since}]
	if find == nil {
		find = sync.OnceValue(func() *Base { return b.search(top, since) })
		b.found[question{top, since}] = find
	}
	b.mutex.Unlock()
	return find()
}

// search lets the repository around a submodule speak for it where the pipeline's variables, or a
// revision that the submodule lacks, must mean that repository.
func (b *Bases) search(top, since string) *Base {
	base := openRepository(top, b.environ).find(since)
	if base == nil || base.Err == nil && !InPipeline(b.environ) {
		return base
	}
	for outer := range files.Ancestors(filepath.Dir(top)) {
		if _, err := os.Stat(filepath.Join(outer, ".git")); err != nil || outer == top {
			continue
		}
		if slices.Contains(openRepository(outer, b.environ).submodules(), files.Relative(outer, top)) {
			return b.Find(outer, since)
		}
		break
	}
	return base
}

// Refresh asks git again. It returns the receiver if every base is as it was.
func (b *Bases) Refresh() *Bases {
	fresh, changed := NewBases(b.environ), false
	for asked, find := range b.asked() {
		if old := find(); old.equal(fresh.Find(asked.top, asked.since)) {
			fresh.found[asked] = find
		} else {
			changed = true
		}
	}
	if !changed {
		return b
	}
	return fresh
}

func (b *Bases) asked() map[question]func() *Base {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return maps.Clone(b.found)
}

func (b *Base) equal(other *Base) bool {
	if b == nil || other == nil {
		return b == other
	}
	return b.Name == other.Name && b.Commit == other.Commit && b.Via == other.Via && !b.Incomplete()
}

// GitDirs lists the folders in which git keeps the references of the work trees that have been asked
// about. After a change of HEAD, MERGE_HEAD, packed-refs or anything below refs there, call Refresh.
func (b *Bases) GitDirs() []string {
	var folders []string
	for asked := range b.asked() {
		found, _ := openRepository(asked.top, b.environ).run("rev-parse", "--git-dir", "--git-common-dir")
		for _, folder := range found {
			folders = append(folders, files.Resolve(asked.top, filepath.FromSlash(folder)))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// items lists a tree object of the base's repository, or of a submodule's.
func (b *Base) items(r *repository, id string) ([]item, error) {
	list, _ := b.folders.LoadOrStore(id, sync.OnceValues(func() ([]item, error) { return r.items(id) }))
	return list.(func() ([]item, error))()
}

func (b *Base) version(id string) uint64 {
	version, _ := b.versions.LoadOrStore(id, files.NewVersion())
	return version.(uint64)
}

func (b *Base) submodule(top string) *repository {
	r, _ := b.submodules.LoadOrStore(top, openRepository(top, b.repository.environ))
	return r.(*repository)
}

// Folders lists the folders of the commit that have a file whose name a filter picks.
func (b *Base) Folders(picks func(name string) bool) []string {
	var folders []string
	for _, path := range b.paths() {
		if picks(filepath.Base(path)) {
			folders = append(folders, filepath.Dir(files.Resolve(b.repository.top, path)))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
