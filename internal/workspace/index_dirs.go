package workspace

import (
	"maps"
	"slices"

	"tfknown-ls/internal/unit"
)

// Modules lists the module folders, sorted.
func (x *Index) Modules() []string { return slices.Sorted(maps.Keys(x.callees)) }

// RootDirs lists the folders that a full check analyses, sorted.
func (x *Index) RootDirs() []string {
	return slices.DeleteFunc(x.Modules(), func(dir string) bool { return len(x.rootsAt[dir]) == 0 })
}

// RootsIn lists what to analyse for some of the RootDirs.
func (x *Index) RootsIn(dirs ...string) []unit.Root {
	var roots []unit.Root
	for _, dir := range dirs {
		roots = append(roots, x.rootsAt[dir]...)
	}
	return roots
}

// RootDirsReaching lists the RootDirs that are one of the folders or call one, however indirectly.
func (x *Index) RootDirsReaching(dirs ...string) []string {
	reaching := map[string]bool{}
	for _, dir := range dirs {
		unit.Reach(x.callers, dir, reaching)
	}
	return slices.DeleteFunc(x.RootDirs(), func(dir string) bool { return !reaching[dir] })
}
