package unit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/terragrunt"
)

// workDir shows the files as the engine finds them when it runs, to the loader and to functions such
// as file and fileset.
//
// Terragrunt runs the engine in a copy of the unit's source, with the unit's own files and the
// generated ones laid over it. Here each file keeps the path that it has in the workspace, and a
// generated one has that of a file in the unit.
type workDir struct {
	view    files.View
	options *Options
	// dir is the folder of the root module. unitDir has the files of a Terragrunt unit, and is empty for other roots.
	dir, unitDir string
	// generated is keyed by path.
	generated map[string]terragrunt.Generated
}

var errRestricted = errors.New("it is outside the workspace, which is not trusted")

// isCopy reports whether Terragrunt makes the folder.
func (w *workDir) isCopy() bool { return w.unitDir != "" }

// inUnit returns the path in a Terragrunt unit that is copied over a path in its source.
func (w *workDir) inUnit(path string) (string, bool) {
	if !w.isCopy() || w.dir == w.unitDir || !files.Within(w.dir, path) {
		return "", false
	}
	return filepath.Join(w.unitDir, path[len(w.dir):]), true
}

// locate returns the file that stands at a path when the engine runs.
func (w *workDir) locate(path string) string {
	over, isCovered := w.inUnit(path)
	if !isCovered {
		return path
	}
	if info, err := w.view.Stat(over); err == nil && (!info.IsDir() || !w.view.Exists(path)) {
		return over
	}
	return path
}

// list returns the entries that a folder has when the engine runs.
func (w *workDir) list(dir string) ([]files.Child, error) {
	children, err := w.view.List(dir)
	overDir, isCovered := w.inUnit(dir)
	if !isCovered {
		return children, err
	}
	over, overErr := w.view.List(overDir)
	if overErr != nil {
		return children, err
	}
	children = slices.Concat(over, children)
	slices.SortStableFunc(children, files.CompareChildren)
	return slices.CompactFunc(children, func(a, b files.Child) bool { return a.Name == b.Name }), nil
}

// rootFiles lists the files that the engine finds in the root module's folder, by name.
func (w *workDir) rootFiles() []string {
	children, _ := w.list(w.dir)
	var names []string
	for _, item := range children {
		if !item.IsDir {
			names = append(names, item.Name)
		}
	}
	return names
}

// rootFile returns the path of one of the rootFiles.
func (w *workDir) rootFile(name string) string { return w.locate(filepath.Join(w.dir, name)) }

// ReadFile implements analysis.Sources.
func (w *workDir) ReadFile(path string) ([]byte, error) {
	if !w.mayRead(path) {
		return nil, errRestricted
	}
	path = w.locate(filepath.Clean(path))
	if w.generated[path].IsUnseen {
		return nil, errors.New("its generated content is out of sight")
	}
	return w.view.Content(path).Bytes(files.MaxFileSize)
}

// Stat implements analysis.Sources.
func (w *workDir) Stat(path string) (fs.FileInfo, error) {
	if !w.mayRead(path) {
		return nil, errRestricted
	}
	return w.view.Stat(w.locate(filepath.Clean(path)))
}

func (w *workDir) mayRead(path string) bool {
	path = filepath.Clean(path)
	if !w.options.Restricted || w.options.IsCached(path) {
		return true
	}
	return slices.ContainsFunc(w.options.Folders, func(folder string) bool {
		return files.Within(w.view.Physical(folder), w.view.Physical(path))
	})
}

// unseenText stands for a generated file whose content is out of sight. It does not parse, so that
// nothing is concluded from what the module seems to lack.
const unseenText = "?\n"

// generate writes the files of Terragrunt's generate blocks into the view.
func (w *workDir) generate(generated []terragrunt.Generated) {
	w.generated = map[string]terragrunt.Generated{}
	for _, file := range generated {
		if present, err := w.view.File(w.rootFile(file.Name)); err == nil && !file.Overwrites {
			if !file.OverwritesOwn || !strings.Contains(string(present.Line(1)), terragrunt.Signature) {
				continue
			}
		}
		text := []byte(file.Text)
		if file.IsUnseen {
			text, file.CopyOf = []byte(unseenText), ""
		} else if file.CopyOf != "" {
			text, _ = w.ReadFile(file.CopyOf) // it was just read
		}
		path := filepath.Join(w.unitDir, file.Name)
		if content, err := source.NewFile(path, text); err == nil {
			w.view, w.generated[path] = w.view.WithDerived(content), file
		}
	}
}

// EnginePath implements eval.Sources.
func (w *workDir) EnginePath(dir string) string { return dir }
