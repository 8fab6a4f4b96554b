package unit

import (
	"path/filepath"
	"slices"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
)

const ignoreFile = ".gitignore"

// workTree returns the git work tree that a folder is in, or nil.
func (l Loader) workTree(dir string) *git.WorkTree {
	top, inRepository := l.Files.Repository(dir)
	if !inRepository {
		return nil
	}
	return l.Installs.workTree(top, l.Options)
}

// gitIgnored returns those of a file and its folder that git's ignore files exclude. Without a
// repository all the .gitignore files above them count, as in an exported tree.
func (l Loader) gitIgnored(path string) []string {
	dir := filepath.Dir(path)
	top, inRepository := l.Files.Repository(dir)
	// Git reads these files itself. Looking at them here makes an edit to one reach the root.
	outermost := ""
	for above := range files.Ancestors(dir) {
		if l.Files.Exists(filepath.Join(above, ignoreFile)) {
			outermost = above
		}
		if inRepository && above == top {
			l.Files.Exists(filepath.Join(top, ".git", "info", "exclude"))
			break
		}
	}
	var ignores func(path string) bool
	switch {
	case inRepository:
		ignores = l.workTree(dir).Ignores
	case outermost != "":
		top, ignores = outermost, l.Installs.export(outermost, l.Options).Ignores
	default:
		return nil
	}
	return slices.DeleteFunc([]string{path, dir}, func(path string) bool { return path == top || !ignores(path) })
}

// gitTracks reports whether a path is in git's index.
func (l Loader) gitTracks(path string) bool {
	tree := l.workTree(filepath.Dir(path))
	return tree != nil && tree.Tracks(path)
}

// isKeptOutOfGit reports whether git ignores a file of a root, so that a pipeline gets the root without it.
func (l Loader) isKeptOutOfGit(path string) bool {
	// Where the whole root is ignored, no pipeline gets its configuration either.
	if !slices.Equal(l.gitIgnored(path), []string{path}) {
		return false
	}
	if top, inRepository := l.Files.Repository(filepath.Dir(path)); inRepository && l.Files.Exists(path) {
		l.Files.Exists(filepath.Join(top, ".git", "index")) // so that `git add` reaches the root
		return !l.gitTracks(path)
	}
	return true
}

// MayAppear implements analysis.Sources.
func (s *sources) MayAppear(path string) bool {
	path = filepath.Clean(path)
	top, inRepository := s.Files.Repository(s.root)
	tops := s.Options.Folders
	if inRepository {
		tops = []string{top}
	}
	isInside := slices.ContainsFunc(tops, func(top string) bool { return files.Within(top, path) })
	// Terragrunt's hooks and generate blocks write files, and a download may be only a part of its package.
	if !isInside || s.isCopy() || !s.Editable(path) || len(s.gitIgnored(path)) > 0 {
		return true
	}
	if !inRepository {
		return false
	}
	// Git tracks the file, which a sparse checkout lacks, or a submodule above it, which may not be checked out.
	tree := s.workTree(top)
	for above := path; above != top; above = filepath.Dir(above) {
		if tree.Tracks(above) {
			return true
		}
	}
	// A script or a pipeline's definition that names the file may write it.
	return tree.Mentions(filepath.Base(path), ".tf", ".tofu", ".tfvars", ".hcl", ".md", ".json", ".csv")
}
