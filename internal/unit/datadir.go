package unit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

const defaultDataDir = ".terraform"

// skippedFolders never hold the user's own modules.
var skippedFolders = []string{".git", ".hg", ".svn", defaultDataDir, terragrunt.CacheFolder, terragrunt.StackFolder, "node_modules"}

// dataFile returns the path of something that init has left for a root.
func (o *Options) dataFile(root string, names ...string) string {
	return filepath.Join(files.Resolve(root, cmp.Or(o.DataDir, defaultDataDir)), filepath.Join(names...))
}

// Skips reports whether a folder holds what tools have put there.
func (o *Options) Skips(dir string) bool {
	return slices.Contains(skippedFolders, filepath.Base(dir)) || o.IsCached(dir) || dir == o.ModuleCache.Scratch() ||
		o.DataDir != "" && (dir == o.DataDir || strings.HasSuffix(dir, string(filepath.Separator)+o.DataDir))
}

// InstalledFor returns the root that init downloaded a file for, or "" if it did not. A data
// folder with an absolute path names no root, so it is taken for that of the working directory.
func (o *Options) InstalledFor(path, workingDir string) string {
	if filepath.IsAbs(o.DataDir) && files.Within(o.DataDir, path) {
		return workingDir
	}
	separator := string(filepath.Separator)
	for _, name := range []string{cmp.Or(o.DataDir, defaultDataDir), defaultDataDir} {
		if root, _, found := strings.Cut(path, separator+name+separator); found {
			return root
		}
	}
	return ""
}
