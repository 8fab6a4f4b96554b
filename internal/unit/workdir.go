package unit

import (
	"cmp"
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
// as file and fileset. For most roots that is as they are.
//
// Terragrunt copies a unit's source to a folder in its cache, lays the unit's own files and the generated
// ones over it, and runs the engine there. A plan sees paths in that copy, which need not exist. Modules
// and findings keep the paths of the files in the workspace, and a generated file has one in the unit.
type workDir struct {
	view    files.View
	options *Options
	// dir is the folder of the root module.
	dir string

	// The rest is set for a Terragrunt unit. unitDir has its own files.
	unitDir string
	// sourceTop is the part of the source before its //, which is copied to copyTop.
	sourceTop, copyTop string
	// isSourceFiltered means that rules apply to the source too, as it is no download.
	isSourceFiltered bool
	rules            terragrunt.CopyRules
	// generated is keyed by the path in the unit.
	generated map[string]terragrunt.Generated
}

var errRestricted = errors.New("it is outside the workspace, which is not trusted")

// copyFolder stands for the two folders that Terragrunt names by hashes.
var copyFolder = filepath.Join(terragrunt.CacheFolder, strings.Repeat("0", 27), strings.Repeat("1", 27))

// isCopy reports whether Terragrunt makes the folder.
func (w *workDir) isCopy() bool { return w.unitDir != "" }

// EnginePath implements analysis.Sources.
func (w *workDir) EnginePath(dir string) string {
	switch {
	case !w.isCopy():
		return dir
	case files.Within(w.unitDir, dir) && !files.Within(w.dir, dir):
		return moved(moved(dir, w.unitDir, w.dir), w.sourceTop, w.copyTop)
	case files.Within(w.sourceTop, dir):
		return moved(dir, w.sourceTop, w.copyTop)
	}
	return dir
}

// moved returns the path that is to one folder as a path is to another.
func moved(path, from, to string) string { return filepath.Join(to, path[len(from):]) }

// origins returns the paths in the unit and in the source that are copied to a path, the stronger first.
// Any path outside Terragrunt's copy is its own origin.
func (w *workDir) origins(path string) []origin {
	if !w.isCopy() || !files.Within(w.copyTop, path) {
		return []origin{{path: path}}
	}
	inSource := origin{path: moved(path, w.copyTop, w.sourceTop)}
	if w.isSourceFiltered {
		inSource.top = w.sourceTop
	}
	if !files.Within(w.dir, inSource.path) || w.dir == w.unitDir {
		return []origin{inSource}
	}
	return []origin{{moved(inSource.path, w.dir, w.unitDir), w.unitDir}, inSource}
}

// origin is a path in the workspace. top is the folder whose files the copy rules pick from, if they apply.
type origin struct{ path, top string }

func (w *workDir) isCopied(from origin, isDir bool) bool {
	if generated, isGenerated := w.generated[from.path]; isGenerated {
		return !generated.IsRemoved
	}
	return from.top == "" || w.rules.Copies(files.Relative(from.top, from.path), isDir)
}

// locate returns the file or folder of the workspace that the engine finds at a path. If there is none, it
// returns the path in the source, and false.
func (w *workDir) locate(path string) (string, bool) {
	origins, found := w.origins(path), ""
	for _, from := range origins {
		if w.generated[from.path].IsRemoved {
			break
		}
		// A folder that both have is the source's.
		if info, err := w.view.Stat(from.path); err == nil && w.isCopied(from, info.IsDir()) {
			found = from.path
			if !info.IsDir() {
				break
			}
		}
	}
	return cmp.Or(found, origins[len(origins)-1].path), found != ""
}

// list returns the entries that the engine finds in a folder.
func (w *workDir) list(dir string) ([]files.Child, error) {
	origins := w.origins(dir)
	if origins[0].path == dir {
		return w.view.List(dir)
	}
	var all []files.Child
	for _, from := range origins {
		children, _ := w.view.List(from.path) // one of the two need not exist
		all = append(all, children...)
	}
	slices.SortStableFunc(all, files.CompareChildren)
	all = slices.CompactFunc(all, func(a, b files.Child) bool { return a.Name == b.Name })
	return slices.DeleteFunc(all, func(item files.Child) bool {
		_, isThere := w.locate(filepath.Join(dir, item.Name))
		return !isThere
	}), nil
}

// fileNames lists the files that the engine finds in a folder of the workspace.
func (w *workDir) fileNames(dir string) []string {
	children, _ := w.list(w.EnginePath(dir))
	var names []string
	for _, item := range children {
		if !item.IsDir {
			names = append(names, item.Name)
		}
	}
	return names
}

// find returns what the engine finds under a name, or a relative path, in a folder of the workspace.
func (w *workDir) find(dir, name string) string {
	path, _ := w.locate(files.Resolve(w.EnginePath(dir), name))
	return path
}

// open returns the file of the workspace that a function reads at a path.
func (w *workDir) open(path string) (string, error) {
	path = filepath.Clean(path)
	found, isThere := w.locate(path)
	switch {
	case !w.mayRead(found):
		return "", errRestricted
	case !isThere && found != path:
		return "", fs.ErrNotExist
	}
	return w.view.Spelling(w.dir, found), nil
}

// ReadFile implements analysis.Sources.
func (w *workDir) ReadFile(path string) ([]byte, error) {
	path, err := w.open(path)
	if err != nil {
		return nil, err
	}
	generated := w.generated[path]
	if generated.IsUnseen {
		return nil, errors.New("its generated content is out of sight")
	}
	content, err := w.view.Content(path).Bytes(files.MaxFileSize)
	if generated.Signature != "" {
		content = append([]byte(generated.Signature), content...)
	}
	return content, err
}

// Stat implements analysis.Sources.
func (w *workDir) Stat(path string) (fs.FileInfo, error) {
	path, err := w.open(path)
	if err != nil {
		return nil, err
	}
	return w.view.Stat(path)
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
		present, isThere := w.locate(files.Resolve(w.EnginePath(w.dir), file.Name))
		mayReplace := file.Overwrites || file.OverwritesOwn && w.isSigned(present)
		if isThere && !mayReplace {
			continue
		}
		path := filepath.Join(w.unitDir, file.Name)
		text := []byte(file.Text)
		switch {
		case file.IsRemoved:
			w.generated[path] = file
			continue
		case file.IsUnseen:
			text, file.CopyOf = []byte(unseenText), ""
		case file.CopyOf != "":
			text, _ = w.ReadFile(file.CopyOf) // it was just read
		}
		if content, err := source.NewFile(path, text); err == nil {
			w.view, w.generated[path] = w.view.WithDerived(content), file
		}
	}
}

// isSigned reports whether Terragrunt has written a file.
func (w *workDir) isSigned(path string) bool {
	file, err := w.view.File(path)
	return err == nil && strings.Contains(string(file.Line(1)), terragrunt.Signature)
}
