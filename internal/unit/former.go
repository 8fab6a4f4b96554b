package unit

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/terragrunt"
)

// existence says whether the base has a root, and so whether its state has anything in it.
type existence uint8

const (
	present existence = iota
	absent
	unknowable
)

// formerRoot finds the root of the base that has this one's state.
func (u *Unit) formerRoot(before Loader, revision *git.Base, tree *git.Tree) (root Root, existed existence) {
	root = u.Root
	if _, err := before.Files.List(u.root); err != nil && !files.IsMissing(err) {
		return root, unknowable
	}
	if !u.isIn(before, tree) {
		root.Dir, existed = u.formerFolder(before, revision)
		return root, existed
	}
	root.Environment, existed = u.formerEnvironment(before)
	return root, existed
}

// isIn reports whether the base has a root in the same folder. Ignored files there do not make one.
func (u *Unit) isIn(before Loader, tree *git.Tree) bool {
	if u.isStackMember() {
		at, err := (&Unit{sources: before.newSources(u.root)}).locateUnit()
		return at != nil || err != nil
	}
	return slices.ContainsFunc(before.Files.FileNames(u.root), func(name string) bool {
		return makesRoot(name) && tree.Tracks(filepath.Join(u.root, name))
	})
}

// isStackMember reports whether a Terragrunt stack file makes the root, whose folder need not exist.
func (u *Unit) isStackMember() bool { return u.copy != nil && u.copy.home != u.root }

func makesRoot(name string) bool { return config.IsConfigFile(name) || terragrunt.IsUnitFile(name) }

// formerFolder looks for the folder that a root was moved from, among those that are gone. It
// took its state along if its backend is the same. One that is merely alike leaves that open.
func (u *Unit) formerFolder(before Loader, revision *git.Base) (string, existence) {
	var moved []string
	existed := absent
	for _, dir := range revision.Folders(makesRoot) {
		if slices.ContainsFunc(u.Files.FileNames(dir), makesRoot) {
			continue
		}
		old, err := before.Module(dir, u.product)
		switch {
		case err != nil || hasUnitFile(before.Files, dir):
			if u.terragrunt != nil {
				existed = unknowable // the key of a unit's state usually follows its path
			}
		case sameBackend(old, u.Target.Module) && (namesState(old.Backend) || alike(old, u.Target.Module)):
			moved = append(moved, dir)
		case old.Backend != nil && alike(old, u.Target.Module):
			existed = unknowable
		}
	}
	if len(moved) > 1 {
		moved = slices.DeleteFunc(moved, func(dir string) bool { return filepath.Base(dir) != filepath.Base(u.root) })
		existed = unknowable
	}
	if len(moved) == 1 {
		return moved[0], present
	}
	return u.root, existed
}

func sameBackend(a, b *config.Module) bool {
	return a.Backend != nil && b.Backend != nil && a.Backend.Type == b.Backend.Type && maps.Equal(constants(a.Backend), constants(b.Backend))
}

// constants returns those arguments of a backend that are constant strings.
func constants(backend *config.Backend) map[string]string {
	found := map[string]string{}
	for name, expr := range backend.Arguments {
		if v, diagnostics := expr.Value(nil); !diagnostics.HasErrors() && v.Type() == cty.String && !v.IsNull() {
			found[name] = v.AsString()
		}
	}
	return found
}

// namesState reports whether a backend says itself which state is the root's, and leaves that not to init.
func namesState(backend *config.Backend) bool {
	return slices.ContainsFunc([]string{"key", "prefix", "path", "address", "secret_suffix", "schema_name"}, func(name string) bool {
		return constants(backend)[name] != ""
	})
}

// alike reports whether at least half of the blocks of an old module are in a new one.
func alike(old, now *config.Module) bool {
	shared := 0
	for address := range old.ByAddress {
		if now.ByAddress[address] != nil {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(old.ByAddress)
}

// formerEnvironment allows for a variables file that the base lacks. It is the old one under a new
// name if just one is gone, and a new environment if it sets what the others there do.
func (u *Unit) formerEnvironment(before Loader) (string, existence) {
	i := slices.IndexFunc(u.Setup.VarFiles, func(file string) bool { return !u.isAutoLoaded(file) && !before.Files.Exists(file) })
	if i < 0 {
		if own := u.ownEnvironment(); own != nil {
			// Its name depends on which other files there are.
			for _, old := range before.findEnvironments(u.root) {
				if old.path == own.path {
					return old.name, present
				}
			}
		}
		return u.Root.Environment, present
	}
	file := u.Setup.VarFiles[i]
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	var gone []string
	hasSibling, isLayer := false, slices.Contains(layerNames, stem)
	for _, old := range before.varFileEnvironments(u.root) {
		switch overlaps := slices.ContainsFunc(old.values.assignments, func(a config.Assignment) bool { return u.readValues(u.root, file).sets[a.Name] }); {
		case !u.Files.Exists(old.path):
			gone = append(gone, old.name)
		case slices.Contains(layerNames, path.Base(old.name)):
		case slices.Contains(u.Setup.VarFiles, old.path):
			isLayer = true
		case overlaps:
			hasSibling = true
		}
	}
	switch {
	case len(gone) == 1 && len(u.found) > 0:
		return gone[0], present
	case len(gone) == 0 && hasSibling && !isLayer:
		return u.Root.Environment, absent
	}
	return u.Root.Environment, present
}

func (u *Unit) isAutoLoaded(file string) bool {
	return filepath.Dir(file) == u.root && config.IsAutoLoaded(file)
}
