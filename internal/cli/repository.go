package cli

import (
	"os"
	"path/filepath"
)

// repository is the top of the git repository that holds what was checked. GitHub places
// annotations by their path from there. The working directory's repository comes first, since a
// root may lie in a submodule of it.
func (r *checkRun) repository() string {
	workingDir := physicalPath(r.Dir)
	checked := workingDir
	if len(r.roots) > 0 {
		checked = physicalPath(r.roots[0].Dir)
	}
	// A checkout that was unpacked from an archive has no .git.
	for _, top := range []string{repositoryOf(workingDir), repositoryOf(checked), r.getenv("GITHUB_WORKSPACE")} {
		if top != "" && contains(physicalPath(top), checked) {
			return physicalPath(top)
		}
	}
	return ""
}

// repositoryOf returns the nearest folder, from dir upwards, that has a .git, or "".
func repositoryOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
