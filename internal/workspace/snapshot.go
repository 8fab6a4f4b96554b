// Package workspace is the program's view of the files: immutable snapshots of unsaved buffers over
// the disk, the index of module folders, the settings, and the analysis of one root in a snapshot.
// The server and the command share it. Every path is absolute and clean.
package workspace

import (
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Options are the choices of the user, which outrank the settings file.
type Options struct {
	// Folders are searched for roots and modules. A module whose callers are all elsewhere is uncalled.
	Folders []string
	// Roots are analysed as roots, whatever they look like.
	Roots []string
	// Restricted lets file functions read only inside Folders.
	Restricted bool

	// Engine is the zero Engine when it is to be detected for each root.
	Engine     dialect.Engine
	FirstApply bool
	// Workspace selects a workspace, as TF_WORKSPACE does.
	Workspace string
	// DataDir is where init keeps a root's modules, as TF_DATA_DIR says; empty means .terraform.
	DataDir string
	// Ambient holds the TF_VAR_ values, which every variables file outranks.
	Ambient []config.Assignment
	// Schemas describe providers that are not built in.
	Schemas []provider.Catalog

	// Inputs apply to every root, RootInputs to the root in one folder; the latter win.
	Inputs     Inputs
	RootInputs map[string]Inputs

	indexExcluded bool
}

// OptionsFromEnvironment returns the options that NAME=VALUE entries set for the engine too.
func OptionsFromEnvironment(environ []string) Options {
	var options Options
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if variable, found := strings.CutPrefix(name, "TF_VAR_"); found {
			options.Ambient = append(options.Ambient, config.Assignment{Name: variable, Raw: &value})
		} else if name == "TF_WORKSPACE" {
			options.Workspace = value
		} else if name == "TF_DATA_DIR" && value != "" {
			options.DataDir = filepath.Clean(value)
		}
	}
	return options
}

// Inputs are what a user would add to the plan command.
type Inputs struct {
	// Environment picks one of the environments that the settings give a root. Empty means all.
	Environment string
	// Values come after the root's own variables files; a later one wins.
	Values []Value
	// State, or else StateFile, replaces the state that the root would use.
	State     *config.State
	StateFile string
}

// Value is a variables file, or one variable's value as text when File is empty.
type Value struct {
	File       string
	Name, Text string
}

// Snapshot is one consistent view of the files. It is safe for concurrent use, and the methods
// that derive another from it are cheap and leave it as it was.
type Snapshot struct {
	options Options
	disk    *disk
	buffers map[string]*buffer
	// parses is shared by all the snapshots that descend from one call of New.
	parses *parseCache
	// decoded holds what was made of the files that roots share, such as settings, by decodedKey.
	decoded *sync.Map

	indexMutex sync.Mutex
	// index is up to date but for the buffers at unindexed. It is nil until it is asked for.
	index     *Index
	unindexed []string
	// repositories holds a *Snapshot over each whole repository that RepositoryIndex was asked about.
	repositories sync.Map
}

// New returns a snapshot of the disk. It reads nothing yet.
func New(options Options) *Snapshot {
	return &Snapshot{options: options, disk: newDisk(), parses: newParseCache(), decoded: &sync.Map{}}
}

// Options returns the options in force. The caller must not change their slices and maps.
func (s *Snapshot) Options() Options { return s.options }

// WithOptions returns the same files under other options.
func (s *Snapshot) WithOptions(options Options) *Snapshot {
	return &Snapshot{options: options, disk: s.disk, buffers: s.buffers, parses: s.parses, decoded: s.decoded}
}

// WithBuffer lays the text of an open document over the disk. The file need not exist there.
func (s *Snapshot) WithBuffer(file *source.File) *Snapshot {
	return s.withBuffers(map[string]*buffer{file.Path: s.newBuffer(file)})
}

// WithoutBuffer uncovers the file on disk, as it is now.
func (s *Snapshot) WithoutBuffer(path string) *Snapshot {
	next := s.Invalidate(path)
	next.buffers = maps.Clone(s.buffers)
	delete(next.buffers, path)
	return next
}

// WithEdits returns the snapshot with edits applied in memory. It fails if they overlap or lie
// outside their file.
func (s *Snapshot) WithEdits(edits []source.Edit) (*Snapshot, error) {
	byPath := map[string][]source.Edit{}
	for _, edit := range edits {
		// An edit through a link changes the file for all who share it.
		path := s.view().content(edit.Range.Filename).owner
		byPath[path] = append(byPath[path], edit)
	}
	changed := map[string]*buffer{}
	for path, edits := range byPath {
		file, err := s.File(path)
		if isMissing(err) {
			file, err = source.NewFile(path, nil)
		}
		if err == nil {
			file, err = file.Apply(edits)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", path, err)
		}
		changed[path] = s.newBuffer(file)
	}
	return s.withBuffers(changed), nil
}

func (s *Snapshot) withBuffers(changed map[string]*buffer) *Snapshot {
	next := s.WithOptions(s.options)
	next.buffers = make(map[string]*buffer, len(s.buffers)+len(changed))
	maps.Copy(next.buffers, s.buffers)
	maps.Copy(next.buffers, changed)

	// An index that is still being built is not worth waiting for: its scans are kept anyway.
	if s.indexMutex.TryLock() {
		defer s.indexMutex.Unlock()
		if next.index = s.index; next.index != nil {
			paths := slices.AppendSeq(slices.Clone(s.unindexed), maps.Keys(changed))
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
	next.disk = newDisk()
	if len(paths) > 0 {
		// Links remember their targets by physical path, which may not be how the caller spells them.
		spellings := slices.Clone(paths)
		for _, path := range paths {
			spellings = append(spellings, filepath.Join(s.view().physical(filepath.Dir(path)), filepath.Base(path)))
		}
		next.disk = s.disk.without(spellings)
	}
	return next
}

// ChangedOnDisk returns the paths to Invalidate because the disk no longer agrees with the snapshot.
// It looks at the given paths, or with none at all that was ever read.
// For a folder it returns the entries that came or went.
func (s *Snapshot) ChangedOnDisk(paths ...string) []string { return s.disk.changed(paths) }

// File returns the text of a file: its buffer, or else what is on disk.
func (s *Snapshot) File(path string) (*source.File, error) { return s.view().file(path) }

// Module returns the configuration in a folder, as a product reads it.
func (s *Snapshot) Module(dir string, product dialect.Product) (*config.Module, error) {
	return s.view().module(dir, product)
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	separator := string(filepath.Separator)
	return found && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(dir, separator))
}

// ancestors yields dir and each folder above it.
func ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for current := dir; yield(current) && filepath.Dir(current) != current; {
			current = filepath.Dir(current)
		}
	}
}

// resolve makes a path that was written in dir absolute.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}
