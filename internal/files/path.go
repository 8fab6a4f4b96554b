package files

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	separator := string(filepath.Separator)
	return found && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(dir, separator))
}

// Ancestors yields dir and each folder above it.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for current := dir; yield(current) && filepath.Dir(current) != current; {
			current = filepath.Dir(current)
		}
	}
}

// Resolve makes a path that was written in dir absolute.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if path != "" && os.IsPathSeparator(path[0]) {
		dir = filepath.VolumeName(dir) // on Windows, \infra starts at the top of the current drive
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// Relative names a path as someone in dir would, with forward slashes.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
