package unit

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/terragrunt"
)

// rootCode is what all environments of a root have in common: its modules, engine and providers.
type rootCode struct {
	dir     string
	sources *sources
	// terragrunt is nil unless the root is a Terragrunt unit.
	terragrunt *terragrunt.Unit
	// arguments are what its extra_arguments add to the plan.
	arguments terragrunt.Arguments

	module *config.Module
	// tree has each module that the root reaches once, its own first.
	tree  []*config.Module
	calls func() *graph.Node
	// shared is nil for a root with one environment.
	shared         *eval.Shared
	missingModules int
	isReusable     bool
	// isExample means that the root only shows or tests a reusable module.
	isExample bool

	// secrets has the variables that the root hands to a sensitive variable of a module.
	secrets map[string]bool

	engine engineChoice
	// olderEngines lists the older releases that required_version allows, oldest first.
	olderEngines []dialect.Engine
	// lock is nil without a lock file that can be read.
	lock      *config.Lock
	providers provider.Catalog
	skipped   []Skipped
}

// codeKey names a root in one view of the files.
type codeKey struct {
	view *sync.Map
	dir  string
}

type codeOrError struct {
	code *rootCode
	err  error
}

// sharedCode loads the code of a root once for all its environments, of which there may be hundreds.
func (l Loader) sharedCode(root Root) (*rootCode, error) {
	// An evaluated Terragrunt unit is not safe for concurrent use, and Wanted must hear of each load.
	if root.Environment == "" || l.Found == nil || l.Wanted != nil || hasUnitFile(l.Files, root.Dir) {
		return l.loadCode(root.Dir)
	}
	loaded := l.Cache.code(codeKey{l.Found, root.Dir}, once(l, func(l Loader) codeOrError {
		code, err := l.loadCode(root.Dir)
		if err == nil {
			code.shared = &eval.Shared{}
		}
		return codeOrError{code, err}
	})).use(l)
	return loaded.code, loaded.err
}

func (l Loader) loadCode(dir string) (*rootCode, error) {
	c := &rootCode{dir: dir, sources: l.newSources(dir)}
	chosen := c.sources.settings
	for _, problem := range chosen.Problems {
		c.skipped = append(c.skipped, note(problem.Range, "%s", problem.Message))
	}
	c.engine = l.chooseEngine(dir, func() string { return l.signOfOpenTofu(dir) })
	c.sources.product = c.engine.engine.Product
	if err := c.openTerragrunt(); err != nil {
		return nil, err
	}
	if c.terragrunt != nil {
		c.engine = l.chooseEngine(dir, c.signOfOpenTofuInUnit)
		c.sources.product = c.engine.engine.Product
	}
	var err error
	if c.module, err = c.sources.loadModule(c.sources.dir); err != nil {
		return nil, err
	}
	c.tree = c.sources.loadTree(c.module)
	c.calls = sync.OnceValue(func() *graph.Node { return graph.LoadAll(c.module, c.sources) })
	c.missingModules = len(c.sources.uninstalled)
	c.isReusable = c.terragrunt == nil && !l.isRoot(c.module)
	c.isExample = c.isExampleOfModule()
	c.secrets = c.sources.passedAsSecrets(c.module)
	c.applyRequiredVersion()
	c.readLock()
	c.loadProviders()
	return c, nil
}

// loadProviders picks the built-in facts by provider version, and adds the schemas that the user gives.
func (c *rootCode) loadProviders() {
	s := c.sources
	catalogs := slices.Concat([]provider.Catalog{s.Cache.providers.For(c.providerVersions())}, s.Options.Schemas)
	for _, file := range s.settings.SchemaFiles {
		catalog, err := files.Decode(s.Files, &s.Cache.Shared, "schemas", file.Path, readSchemas)
		if err != nil {
			c.skipped = append(c.skipped, note(placeOf(file),
				"The provider schemas in %s are not used: %v. Write the file with `%s providers schema -json`.",
				c.relative(file.Path), err, command(s.product)))
			continue
		}
		catalogs = append(catalogs, catalog)
	}
	c.providers = provider.Chain(catalogs...)
}

func readSchemas(found files.Content) (provider.Catalog, error) {
	raw, err := found.Bytes(MaxStateSize)
	if err != nil {
		return nil, err
	}
	return provider.FromSchemaJSON(raw)
}

// providerVersions gathers, by provider address, the constraints of every module in the tree and
// the versions in the lock file.
func (c *rootCode) providerVersions() map[string]provider.Requirement {
	required := map[string]provider.Requirement{}
	for _, module := range c.tree {
		for name, declared := range module.RequiredProviders {
			address := module.ProviderAddress(name)
			requirement := required[address]
			for _, constraint := range declared.Versions {
				requirement.Constraints = append(requirement.Constraints, constraint.Text)
			}
			required[address] = requirement
		}
	}
	for address, locked := range lockedVersions(c.lock) {
		requirement := required[address]
		requirement.Locked = locked
		required[address] = requirement
	}
	return required
}

// relative names a path as someone in the root's folder would.
func (c *rootCode) relative(path string) string { return files.Relative(c.dir, path) }

// start is where a note about the root as a whole goes.
func (c *rootCode) start() hcl.Range {
	if c.terragrunt != nil {
		return source.StartOf(c.terragrunt.Path())
	}
	return source.StartOf(c.module.Files[0].Path)
}

// isAutoLoaded reports whether a file is one that every plan of the root in a folder reads.
func isAutoLoaded(dir, file string) bool {
	return filepath.Dir(file) == dir && config.IsAutoLoaded(file)
}
