// Package workspace holds immutable snapshots of the files and the user's options, the index of
// module folders, and the analysis of one root in a snapshot. The server and the command share it.
// Every path is absolute and clean.
package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// Snapshot is one consistent view of the files. It is safe for concurrent use, and the methods
// that derive another from it are cheap and leave it as it was.
type Snapshot struct {
	options unit.Options
	disk    *files.Disk
	// view has the unsaved buffers over disk.
	view files.View
	// cache is shared by all the snapshots that descend from one call of New.
	cache *unit.Cache
	// installs belongs to disk.
	installs *unit.Installs
	// indexExcluded makes the index cover what the settings exclude too.
	indexExcluded bool

	indexMutex sync.Mutex
	// index is up to date but for the buffers at unindexed. It is nil until it is asked for.
	index     *Index
	unindexed []string
	// repositories holds a *Snapshot over each whole repository that RepositoryIndex was asked about.
	repositories sync.Map
	// bases holds a *Snapshot of the files as each *git.Base has them.
	bases sync.Map
	// found is the loader's.
	found sync.Map
	// proofs holds what the proofs of fixes have worked out.
	proofs proofCache
}

// New returns a snapshot of the disk. It reads nothing yet.
func New(options unit.Options) *Snapshot {
	disk := files.NewDisk()
	return &Snapshot{
		options: options, disk: disk, view: files.NewView(disk), cache: unit.NewCache(), installs: unit.NewInstalls(disk),
	}
}

// Options returns the options in force. The caller must not change their slices and maps.
func (s *Snapshot) Options() unit.Options { return s.options }

// Files returns the unsaved buffers over the disk.
func (s *Snapshot) Files() files.View { return s.view }

// Loader loads units from the snapshot.
func (s *Snapshot) Loader() unit.Loader {
	return unit.Loader{Files: s.view, Options: &s.options, Cache: s.cache, Installs: s.installs, Found: &s.found}
}

// WithOptions returns the same files under other options.
func (s *Snapshot) WithOptions(options unit.Options) *Snapshot {
	return &Snapshot{options: options, disk: s.disk, view: s.view, cache: s.cache, installs: s.installs}
}

// WithBuffer lays the text of an open document over the disk. The file need not exist there.
func (s *Snapshot) WithBuffer(file *source.File) *Snapshot { return s.withBuffers(file) }

// WithoutBuffer uncovers the file on disk, as it is now.
func (s *Snapshot) WithoutBuffer(path string) *Snapshot {
	next := s.Invalidate(path)
	next.view = next.view.WithoutBuffer(path)
	return next
}

// WithEdits returns the snapshot with edits applied in memory. It fails if they overlap or lie
// outside their file.
func (s *Snapshot) WithEdits(edits []source.Edit) (*Snapshot, error) {
	byPath := map[string][]source.Edit{}
	for _, edit := range edits {
		// An edit through a link changes the file for all who share it.
		path := s.view.Content(edit.Range.Filename).Owner
		byPath[path] = append(byPath[path], edit)
	}
	var changed []*source.File
	for path, edits := range byPath {
		file, err := s.File(path)
		if files.IsMissing(err) {
			file, err = source.NewFile(path, nil)
		}
		if err == nil {
			file, err = file.Apply(edits)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", path, err)
		}
		changed = append(changed, file)
	}
	return s.withBuffers(changed...), nil
}

func (s *Snapshot) withBuffers(changed ...*source.File) *Snapshot {
	next := s.WithOptions(s.options)
	next.view = s.view.WithBuffers(changed...)

	// An index that is still being built is not worth waiting for: its scans are kept anyway.
	if s.indexMutex.TryLock() {
		defer s.indexMutex.Unlock()
		if next.index = s.index; next.index != nil {
			paths := slices.Clone(s.unindexed)
			for _, file := range changed {
				paths = append(paths, file.Path)
			}
			slices.Sort(paths)
			next.unindexed = slices.Compact(paths)
		}
	}
	return next
}

// Invalidate returns a snapshot that looks at the disk again for these files and folders, which
// were created, changed or deleted. With no paths it looks at everything again.
func (s *Snapshot) Invalidate(paths ...string) *Snapshot {
	next := s.WithOptions(s.options)
	next.disk = files.NewDisk()
	if len(paths) > 0 {
		// Links remember their targets by physical path, which may not be how the caller spells them.
		spellings := slices.Clone(paths)
		for _, path := range paths {
			spellings = append(spellings, filepath.Join(s.view.Physical(filepath.Dir(path)), filepath.Base(path)))
		}
		next.disk = s.disk.Without(spellings)
	}
	next.view, next.installs = s.view.Over(next.disk), unit.NewInstalls(next.disk)
	return next
}

// ChangedOnDisk returns the paths to Invalidate because the disk no longer agrees with the snapshot.
// It looks at the given paths, or with none at all that was ever read.
// For a folder it returns the entries that came or went.
func (s *Snapshot) ChangedOnDisk(paths ...string) []string { return s.disk.Changed(paths) }

// File returns the text of a file: its buffer, or else what is on disk.
func (s *Snapshot) File(path string) (*source.File, error) { return s.Loader().File(path) }

// Module returns the configuration in a folder, as a product reads it.
func (s *Snapshot) Module(dir string, product dialect.Product) (*config.Module, error) {
	return s.Loader().Module(dir, product)
}

// Release frees the syntax trees of a folder that is unlikely to be needed again.
func (s *Snapshot) Release(dir string) { s.cache.Release(dir) }

// Settings returns the nearest settings file in or above a folder.
func (s *Snapshot) Settings(dir string) *settings.Settings { return s.Loader().Settings(dir) }

// SettingsProblems lists the mistakes in a settings file, and the roots that it names in vain.
func (s *Snapshot) SettingsProblems(file *settings.Settings) []config.Problem {
	problems := slices.Clone(file.Problems)
	for _, dir := range slices.Sorted(maps.Keys(file.Roots)) {
		if !s.Loader().Scan(dir).IsModule {
			const message = "This root's folder has no configuration files."
			problems = append(problems, config.Problem{Range: file.Roots[dir].Range, Message: message})
		}
	}
	return problems
}
