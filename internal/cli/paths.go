package cli

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// pathScope finds the roots and modules under the folders among some names, and the roots that read any of
// them. Those are looked for under the working directory, which for a commit hook is the repository.
func (p *Process) pathScope(ctx context.Context, snapshot *workspace.Snapshot, names []string) (*scope, error) {
	var folders, files []string
	for _, name := range names {
		path, info, err := p.stat(name)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			folders = append(folders, path)
		case filepath.Base(path) == settings.FileName:
			folders = append(folders, filepath.Dir(path))
		default:
			files = append(files, path)
		}
	}
	options := snapshot.Options()
	options.Folders = slices.Concat(folders, p.foldersAround(snapshot, files))
	found := &scope{snapshot: withFolders(snapshot, options)}
	var err error
	if found.index, err = found.snapshot.Index(ctx); err != nil {
		return nil, err
	}
	found.callers, found.settings = found.index, found.index.Settings
	if err := found.noteUnreadable(folders); err != nil {
		return nil, err
	}
	for _, dir := range found.index.RootDirs() {
		if isInAny(folders, dir) {
			found.dirs = append(found.dirs, dir)
		}
	}

	// A module whose callers are all elsewhere is checked by itself too, so their search has its own index.
	wider := found.snapshot
	subfolders := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return describesOnePlan(options) || !contains(p.Dir, folder) || isInAny(folders, p.Dir)
	})
	if len(subfolders) > 0 && !slices.Contains(options.Folders, p.Dir) {
		options.Folders = append(options.Folders, p.Dir)
		wider = withFolders(snapshot, options)
		if found.callers, err = wider.Index(ctx); err != nil {
			return nil, err
		}
	}
	found.addReaders(wider, subfolders, slices.DeleteFunc(files, found.snapshot.Skips))
	return found, nil
}

func withFolders(snapshot *workspace.Snapshot, options unit.Options) *workspace.Snapshot {
	options.Folders = slices.Compact(slices.Sorted(slices.Values(options.Folders)))
	return snapshot.WithOptions(options)
}

func isInAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return contains(folder, path) })
}

// foldersAround lists where to look for the roots that read some files.
func (p *Process) foldersAround(snapshot *workspace.Snapshot, files []string) []string {
	var folders []string
	for _, file := range files {
		if contains(p.Dir, file) || snapshot.Loader().Scan(p.Dir).IsModule {
			folders = append(folders, p.Dir)
		}
		if !contains(p.Dir, file) {
			folders = append(folders, filepath.Dir(file))
		}
	}
	return folders
}

// noteUnreadable fails if one of the folders cannot be listed, and keeps a finding for each such folder below them.
func (s *scope) noteUnreadable(folders []string) error {
	for _, dir := range slices.Sorted(maps.Keys(s.index.Unreadable)) {
		err := s.index.Unreadable[dir]
		if slices.Contains(folders, dir) {
			return fmt.Errorf("%s cannot be searched: %w", dir, err)
		}
		if isInAny(folders, dir) {
			message := fmt.Sprintf("This folder cannot be searched: %v.", err)
			problem := config.Problem{Range: source.StartOf(dir), Message: message}
			s.unreadable = append(s.unreadable, workspace.NotAnalysed(dir, problem))
		}
	}
	return nil
}

// addReaders adds the roots that call a module among the paths. Who reads data takes an analysis to tell.
func (s *scope) addReaders(snapshot *workspace.Snapshot, folders, files []string) {
	index := s.callers
	var modules, data []string
	for _, folder := range folders {
		inside := slices.DeleteFunc(index.Modules(), func(dir string) bool { return !contains(folder, dir) })
		if modules = append(modules, inside...); len(inside) == 0 {
			data = append(data, folder)
		}
	}
	for _, file := range files {
		// A var file or a template may lie in a folder below its module.
		modules = append(modules, slices.Concat(index.Sharing(file), index.Including(file), []string{index.Owner(file)})...)
		if !config.IsConfigFile(file) {
			data = append(data, file)
		}
	}
	s.dirs = append(s.dirs, index.RootDirsReaching(modules...)...)
	slices.Sort(s.dirs)
	s.dirs = slices.Compact(s.dirs)
	if len(data) == 0 {
		return
	}
	reach := snapshot.Reach(data)
	s.paths = reach.Paths
	for _, dir := range index.RootDirs() {
		if _, isSure := slices.BinarySearch(s.dirs, dir); !isSure && reach.MayRead(dir) {
			s.possibleReaders = append(s.possibleReaders, dir)
		}
	}
}
