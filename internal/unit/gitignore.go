package unit

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/files"

	"github.com/git-pkgs/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// gitIgnores reports whether the ignore files of a repository exclude a file. Without a repository
// all the .gitignore files above it count, as in an exported tree.
func (l Loader) gitIgnores(path string) bool {
	top, inRepository := l.Files.Repository(filepath.Dir(path))
	var dirs []string
	for dir := range files.Ancestors(filepath.Dir(path)) {
		if dirs = append(dirs, dir); inRepository && dir == top {
			break
		}
	}
	slices.Reverse(dirs)

	// Given no folder, the matcher reads no file itself and leaves out the user's global patterns.
	matcher := gitignore.New("")
	add := func(path, scope string) {
		if file, err := l.Files.File(path); err == nil {
			matcher.AddPatterns(file.Text, scope)
		}
	}
	add(filepath.Join(dirs[0], ".git", "info", "exclude"), "")
	folder := ""
	for i, dir := range dirs {
		if i > 0 {
			folder = strings.TrimPrefix(folder+"/"+filepath.Base(dir), "/")
		}
		add(filepath.Join(dir, ".gitignore"), folder)
	}
	if folder == "" {
		return matcher.MatchPath(filepath.Base(path), false)
	}
	// Where the whole root is ignored, no pipeline gets its configuration either.
	return matcher.MatchPath(folder+"/"+filepath.Base(path), false) && !matcher.MatchPath(folder, true)
}

// gitTracks reports whether a lock file is in the index of its repository, which outranks ignore files.
func (l Loader) gitTracks(path string) bool {
	top, found := l.Files.Repository(filepath.Dir(path))
	if !found {
		return false
	}
	locks, _ := files.Decode(l.Files, &l.Cache.Shared, "tracked lock files", filepath.Join(top, ".git", "index"), func(found files.Content) (map[string]bool, error) {
		raw, err := found.Bytes(files.MaxFileSize)
		if err != nil {
			return nil, err
		}
		var decoded index.Index
		// The entries come first, and are whole even if an extension after them is not understood.
		_ = index.NewDecoder(bytes.NewReader(raw)).Decode(&decoded)
		locks := map[string]bool{}
		for _, entry := range decoded.Entries {
			if strings.HasSuffix(entry.Name, lockFile) {
				locks[files.Resolve(top, entry.Name)] = true
			}
		}
		return locks, nil
	})
	return locks[path]
}
