package files

import (
	"path/filepath"
	"slices"
	"strings"
)

// Spelling returns a path as the folders on its way list it. Windows and macOS take ../Modules/App for
// ../modules/app, and the two must not count as two modules. What the path shares with the folder near is
// taken to be spelt right. Where case matters, or nothing is there, the path stays as it is.
func (v View) Spelling(near, path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if Within(path, near) {
		return path
	}
	if dir == path {
		if strings.HasSuffix(filepath.VolumeName(path), ":") {
			return strings.ToUpper(path) // c:\ is C:\
		}
		return path
	}
	dir = v.Spelling(near, dir)
	path = filepath.Join(dir, name)
	children, _ := v.tree.Entry(dir).list(dir)
	_, isListed := slices.BinarySearchFunc(children, Child{Name: name}, CompareChildren)
	if isListed || v.tree.Entry(path).Err != nil {
		return path
	}
	if i := slices.IndexFunc(children, func(child Child) bool { return strings.EqualFold(child.Name, name) }); i >= 0 {
		return filepath.Join(dir, children[i].Name)
	}
	return path
}
