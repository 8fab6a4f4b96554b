package workspace

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// repository finds the top folder of the git repository that dir is in.
func (v view) repository(dir string) (string, bool) {
	for dir := range ancestors(dir) {
		// The look is not recorded: every change inside .git would count as reaching the root.
		if v.disk.lookup(filepath.Join(dir, ".git")).err == nil {
			return dir, true
		}
	}
	return "", false
}

// gitIgnores reports whether the ignore files of a repository exclude a file. Without a repository
// all the .gitignore files above it count, as in an exported tree.
func (v view) gitIgnores(path string) bool {
	top, inRepository := v.repository(filepath.Dir(path))
	var dirs []string
	for dir := range ancestors(filepath.Dir(path)) {
		if dirs = append(dirs, dir); inRepository && dir == top {
			break
		}
	}
	slices.Reverse(dirs)

	patterns := v.ignorePatterns(filepath.Join(dirs[0], ".git", "info", "exclude"), nil)
	var parts []string
	for i, dir := range dirs {
		if i > 0 {
			parts = append(parts, filepath.Base(dir))
		}
		patterns = append(patterns, v.ignorePatterns(filepath.Join(dir, ".gitignore"), slices.Clone(parts))...)
	}
	matcher := gitignore.NewMatcher(patterns)
	// Where the whole root is ignored, no pipeline gets its configuration either.
	return matcher.Match(append(slices.Clone(parts), filepath.Base(path)), false) && (len(parts) == 0 || !matcher.Match(parts, true))
}

// gitTracks reports whether a lock file is in the index of its repository, which outranks ignore files.
func (v view) gitTracks(path string) bool {
	top, found := v.repository(filepath.Dir(path))
	if !found {
		return false
	}
	locks, _ := decode(v, v.decoded, "tracked lock files", filepath.Join(top, ".git", "index"), func(found content) (map[string]bool, error) {
		raw, err := found.bytes(maxFileSize)
		if err != nil {
			return nil, err
		}
		var decoded index.Index
		// The entries come first, and are whole even if an extension after them is not understood.
		_ = index.NewDecoder(bytes.NewReader(raw)).Decode(&decoded)
		locks := map[string]bool{}
		for _, entry := range decoded.Entries {
			if strings.HasSuffix(entry.Name, lockFile) {
				locks[resolve(top, entry.Name)] = true
			}
		}
		return locks, nil
	})
	return locks[path]
}

func (v view) ignorePatterns(path string, domain []string) []gitignore.Pattern {
	patterns, _ := decode(v, v.decoded, "ignores in "+strings.Join(domain, "/"), path, func(found content) ([]gitignore.Pattern, error) {
		file, err := found.file()
		if err != nil {
			return nil, err
		}
		var patterns []gitignore.Pattern
		for line := range strings.Lines(string(file.Text)) {
			if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
				patterns = append(patterns, gitignore.ParsePattern(line, domain))
			}
		}
		return patterns, nil
	})
	return slices.Clip(patterns)
}
