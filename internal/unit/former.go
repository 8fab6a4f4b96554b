package unit

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// formerRoot is the root of the base that a root comes from.
type formerRoot struct {
	root        Root
	environment environment
	existence   existence
}

// existence says whether the root's state was applied at the base, and so has anything in it.
type existence uint8

const (
	present existence = iota
	absent
	undecided
)

// Former returns the root of the base that a root comes from: itself, or what it was before a move or
// a rename. It reports false for a new root or environment, and where there is no base.
func (l Loader) Former(root Root) (Root, bool) {
	revision := l.Base(root.Dir)
	if revision == nil {
		return root, false
	}
	u, err := l.Load(root)
	if err != nil {
		return root, true // the base may fail to load in the same way
	}
	base := l.openBase(u, revision)
	if base == nil {
		return root, revision.Err == nil
	}
	former := base.former()
	return former.root, former.existence != absent || former.root.Dir != root.Dir
}

func (b *baseRoot) findFormer() formerRoot {
	former := formerRoot{root: b.unit.Root, environment: b.unit.environment}
	_, err := b.before.Files.List(former.root.Dir)
	switch {
	case err != nil && !files.IsMissing(err):
		former.existence = undecided
	case !b.hasFolder():
		former.root.Dir, former.existence = b.formerFolder()
		if file := former.environment.varFile; file != "" {
			former.environment.varFile = files.Resolve(former.root.Dir, b.unit.code.relative(file))
		}
	case b.namesAnotherState() || b.isNewWorkspace():
		former.existence = absent
	default:
		former.environment, former.existence = b.formerEnvironment()
		former.root.Environment = former.environment.Name
	}
	return former
}

// hasFolder reports whether the base has a root in the same folder. Ignored files there do not make one.
func (b *baseRoot) hasFolder() bool {
	dir := b.unit.Root.Dir
	if b.unit.code.isStackMember() {
		at, _, err := b.before.newSources(dir).locateUnit()
		return at != nil || err != nil
	}
	return slices.ContainsFunc(b.before.Files.FileNames(dir), func(name string) bool {
		return makesModule(name) && b.tree.Tracks(filepath.Join(dir, name))
	})
}

// isStackMember reports whether a Terragrunt stack file makes the root, whose folder need not exist.
func (c *rootCode) isStackMember() bool { return c.terragrunt != nil && c.terragrunt.Home != c.dir }

// formerFolder looks for the folder that a root was moved from, among those that are gone. It
// took its state along if its backend is the same. One that is merely alike leaves that open.
func (b *baseRoot) formerFolder() (string, existence) {
	code := b.unit.code
	var moved []string
	from, existed := code.dir, absent
	for _, dir := range b.goneFolders() {
		old, err := b.before.Module(dir, code.sources.product)
		switch {
		case err != nil || hasUnitFile(b.before.Files, dir):
			if code.terragrunt != nil {
				existed = undecided // the key of a unit's state usually follows its path
				if from == code.dir || filepath.Base(dir) == filepath.Base(code.dir) {
					from = dir
				}
			}
		case sameBackend(old, code.module) && (len(stateName(old.Backend)) > 0 || alike(old, code.module)):
			moved = append(moved, dir)
		case alike(old, code.module):
			from = dir
			if old.Backend != nil {
				existed = undecided
			}
		}
	}
	if len(moved) > 1 {
		from, existed = moved[0], undecided
		moved = slices.DeleteFunc(moved, func(dir string) bool { return filepath.Base(dir) != filepath.Base(code.dir) })
	}
	if len(moved) == 1 {
		return moved[0], present
	}
	return from, existed
}

// goneFolders lists the modules of the base that have been deleted. One that a sparse checkout leaves out is not gone.
func (b *baseRoot) goneFolders() []string {
	return slices.DeleteFunc(b.revision.Folders(makesModule), func(dir string) bool {
		isLeftOut := func(name string) bool { return makesModule(name) && b.isLeftOut(filepath.Join(dir, name)) }
		return isModule(b.now.Files, dir) || slices.ContainsFunc(b.before.Files.FileNames(dir), isLeftOut)
	})
}

// isLeftOut reports whether a file is missing only because the checkout is sparse.
func (b *baseRoot) isLeftOut(path string) bool {
	tree := b.now.workTree(b.unit.Root.Dir)
	return tree != nil && tree.LeavesOut(path)
}

func sameBackend(a, b *config.Module) bool {
	return a.Backend != nil && b.Backend != nil && a.Backend.Type == b.Backend.Type &&
		maps.Equal(constants(a.Backend), constants(b.Backend))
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

// stateNames are the arguments with which a backend picks one state among those in a bucket or a database.
var stateNames = []string{"key", "prefix", "path", "address", "secret_suffix", "schema_name"}

// stateName returns the stateNames that a backend gives itself, and does not leave to init.
func stateName(backend *config.Backend) map[string]string {
	found := constants(backend)
	maps.DeleteFunc(found, func(name, text string) bool { return text == "" || !slices.Contains(stateNames, name) })
	return found
}

// namesAnotherState reports whether the change gives the backend another key, under which nothing has been applied.
// A new bucket or type of backend is taken for a migration, which carries the state over.
func (b *baseRoot) namesAnotherState() bool {
	code := b.unit.code
	if code.terragrunt != nil {
		return b.unitNamesAnotherState()
	}
	now := code.module.Backend
	if now == nil || !b.hasChanged(now.Range.Filename) {
		return false
	}
	old, err := b.before.Module(code.dir, code.sources.product)
	if err != nil || old.Backend == nil || old.Backend.Type != now.Type {
		return false
	}
	was := stateName(old.Backend)
	for name, text := range stateName(now) {
		if was[name] != "" && was[name] != text {
			return true
		}
	}
	return false
}

// unitNamesAnotherState is namesAnotherState for the remote_state of a Terragrunt unit.
func (b *baseRoot) unitNamesAnotherState() bool {
	unit := b.unit.code.terragrunt
	if b.unit.code.isStackMember() || !slices.ContainsFunc(append(unit.Includes(), unit.Path()), b.hasChanged) {
		return false
	}
	now, old := unit.Backend(), b.before.newSources(unit.Dir).terragruntReader().Open(unit.Location).Backend()
	return now != nil && old != nil && now.Type == old.Type && now.Key != "" && old.Key != "" && now.Key != old.Key
}

// hasChanged tells without a parse whether a file differs from the base's.
func (b *baseRoot) hasChanged(path string) bool {
	return b.before.Files.Content(path).Version() != b.now.Files.Content(path).Version()
}

// isNewWorkspace reports whether the change gives a root that Atlantis plans a further workspace.
func (b *baseRoot) isNewWorkspace() bool {
	dir, workspace := b.unit.Root.Dir, b.unit.environment.Workspace
	if workspace == "" {
		return false
	}
	plansIt := func(project atlantisProject) bool { return cmp.Or(project.Workspace, defaultWorkspace) == workspace }
	now, _, _ := b.now.atlantisProjects(dir)
	before, _, _ := b.before.atlantisProjects(dir)
	return slices.ContainsFunc(now, plansIt) && len(before) > 0 && !slices.ContainsFunc(before, plansIt)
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

// formerEnvironment allows for a var file that the base lacks. That is an old file under a new name, or
// a new environment, or a further layer of an old one.
func (b *baseRoot) formerEnvironment() (environment, existence) {
	u, env, dir := b.unit, b.unit.environment, b.unit.Root.Dir
	i := slices.IndexFunc(u.Setup.VarFiles, func(file string) bool {
		return !isAutoLoaded(dir, file) && !b.before.Files.Exists(file)
	})
	if i < 0 {
		if env.varFile != "" {
			if old := b.before.rootVarFiles(dir).at(env.varFile); old != nil {
				env.Name = old.name // it depends on which other files there are
			}
		}
		return env, present
	}
	added := namedVarFile{b.now.readVarFile(dir, u.Setup.VarFiles[i]), env.Name}
	// A new file that is no environment of its own is planned with the state of the others.
	plain := env
	if plain.varFile != "" {
		plain.Name, plain.varFile = "", ""
	}
	olds := slices.Clone(b.before.rootVarFiles(dir).files)
	for _, file := range b.before.autoLoadedFiles(dir) {
		olds = append(olds, namedVarFile{varFile: file})
	}

	stem, _, _ := strings.Cut(filepath.Base(added.path), ".")
	isLayer := slices.Contains(sharedNames, stem)
	existed := present
	for _, old := range olds {
		isGone := !b.now.Files.Exists(old.path) && !b.isLeftOut(old.path)
		isAuto := isAutoLoaded(dir, old.path)
		likeness := added.likenessTo(old)
		switch {
		case (isGone || isAuto) && likeness == present:
			if env.varFile == "" || isAuto {
				return plain, present
			}
			env.Name, env.varFile = old.name, old.path
			return env, present
		case isGone && likeness == undecided:
			existed = undecided
		case old.isShared():
		case !isAuto && slices.Contains(u.Setup.VarFiles, old.path):
			isLayer = true
		case existed == present && old.setsAny(added.sets):
			existed = absent
		}
	}
	if isLayer || existed == present {
		return plain, present
	}
	return env, existed
}

// likenessTo says whether a new var file is an old one under another name: present if so, absent if not.
func (f namedVarFile) likenessTo(old namedVarFile) existence {
	if f.name == old.name && f.name != "" {
		return present
	}
	if f.isIncomplete() || old.isIncomplete() {
		return undecided
	}
	same, changed := 0, 0
	for name, value := range f.values {
		if !old.sets(name) {
			continue
		}
		switch now, before := valueOf(value), valueOf(old.values[name]); {
		case now.RawEquals(before):
			same++
		case hasText(now, f.name) && hasText(before, old.name):
			return absent // as where stage = "demo" gives way to stage = "prod"
		default:
			changed++
		}
	}
	switch {
	case same > 0 && changed == 0:
		return present
	case same > changed:
		return undecided
	}
	return absent
}

func hasText(v cty.Value, name string) bool {
	return name != "" && v.Type() == cty.String && v.IsKnown() && !v.IsNull() && strings.Contains(v.AsString(), name)
}
