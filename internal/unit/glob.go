package unit

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tfknown-ls/internal/files"
)

// maxGlobFolders bounds a fileset, which may run into a loop of links or a whole disk.
const maxGlobFolders = 5000

// Glob implements analysis.Sources.
func (w *workDir) Glob(dir, pattern string) ([]string, error) {
	fixed, rest := doublestar.SplitPattern(path.Clean(pattern))
	folder := &globFiles{dir: w, top: filepath.Join(dir, filepath.FromSlash(fixed))}
	if strings.Contains(rest, "/") || strings.Contains(rest, "**") {
		for _, from := range w.origins(folder.top) {
			w.view.Watch(from.path, files.Everything)
		}
	}
	matches, err := doublestar.Glob(folder, rest, doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	var found []string
	for _, match := range matches {
		switch info, err := folder.Stat(match); {
		case errors.Is(err, errRestricted):
			return nil, err
		case err == nil && info.Mode().IsRegular():
			found = append(found, strings.TrimPrefix(path.Join(fixed, match), "/"))
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// globFiles shows the snapshot to the glob library, which only lists and describes.
type globFiles struct {
	dir    *workDir
	top    string
	listed int
}

func (g *globFiles) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g *globFiles) Stat(name string) (fs.FileInfo, error) {
	return g.dir.Stat(filepath.Join(g.top, filepath.FromSlash(name)))
}

func (g *globFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	dir := filepath.Join(g.top, filepath.FromSlash(name))
	if g.listed++; g.listed > maxGlobFolders {
		return nil, fmt.Errorf("the pattern is over the limit of %d folders", maxGlobFolders)
	}
	if found, _ := g.dir.locate(dir); !g.dir.mayRead(found) {
		return nil, errRestricted
	}
	children, err := g.dir.list(dir)
	entries := make([]fs.DirEntry, len(children))
	for i, item := range children {
		var mode fs.FileMode
		if item.IsDir {
			mode = fs.ModeDir
		} else if item.IsLink {
			mode = fs.ModeSymlink
		}
		entries[i] = fs.FileInfoToDirEntry(files.NewInfo(item.Name, 0, mode))
	}
	return entries, err
}
