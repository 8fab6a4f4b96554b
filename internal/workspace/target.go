package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// The names that the engines and Terragrunt give their files.
const (
	lockFile       = ".terraform.lock.hcl"
	stateFile      = "terraform.tfstate"
	workspacesDir  = "terraform.tfstate.d"
	terragruntFile = "terragrunt.hcl"
)

// Setup says with what a root was analysed.
type Setup struct {
	// Reusable means that the folder is a module with no caller in sight.
	Reusable bool
	Engine   dialect.Engine
	// EngineFrom names what chose the engine: a file, "required_version", "the default".
	EngineFrom string
	// State says in a few words which state was used, or why none was.
	State    string
	VarFiles []string
	// MissingModules counts the calls that init would supply.
	MissingModules int
}

// Target gathers all that a plan of a root would see. Findings of analysis.Analyze on it are as
// yet untouched by suppression comments and settings.
func (s *Snapshot) Target(root Root) (*analysis.Target, error) {
	loaded, err := s.view().loadRoot(root)
	if err != nil {
		return nil, err
	}
	return &loaded.target, nil
}

// loadedRoot is a root that is ready to analyse.
type loadedRoot struct {
	*sources
	inputs      Inputs
	environment Environment

	target analysis.Target
	setup  Setup
	// tree has each module that the root reaches once, its own first.
	tree []*config.Module
	// problems is what could not be read, apart from modules.
	problems []config.Problem
}

func (v view) loadRoot(root Root) (*loadedRoot, error) {
	settings := v.settings(root.Dir)
	choice := v.chooseEngine(root.Dir, settings)
	r := &loadedRoot{
		sources: &sources{
			view: v, root: root.Dir, product: choice.engine.Product, settings: settings,
			modules: map[string]*config.Module{}, own: map[string]bool{}, uninstalled: map[string]bool{},
		},
		inputs:      v.inputs(root.Dir),
		environment: settings.environment(root),
		problems:    slices.Clone(settings.Problems),
	}
	module, err := r.loadModule(root.Dir)
	if err != nil {
		return nil, err
	}
	r.tree = r.loadTree(module)
	r.target = analysis.Target{
		Module:         module,
		Reusable:       !v.isDeclaredRoot(root.Dir) && !r.looksLikeRoot(module),
		FirstApply:     v.options.FirstApply || settings.FirstApply,
		NullableInputs: settings.Severities[diag.NullableInput] != Off,
		Providers:      r.providers(),
		Sources:        r.sources,
	}
	r.setup = Setup{Reusable: r.target.Reusable, State: "no state (reusable module)", MissingModules: len(r.uninstalled)}
	r.setEngine(choice)
	if !r.target.Reusable {
		r.setValues()
		r.setState()
	}
	return r, nil
}

func (s *Snapshot) inputs(dir string) Inputs {
	shared, own := s.options.Inputs, s.options.RootInputs[dir]
	return Inputs{
		Environment: cmp.Or(own.Environment, shared.Environment),
		Values:      slices.Concat(shared.Values, own.Values),
		State:       cmp.Or(own.State, shared.State),
		StateFile:   cmp.Or(own.StateFile, shared.StateFile),
	}
}

// environment lays a root's environment over what all its environments share.
func (s *Settings) environment(root Root) Environment {
	declared := s.Roots[root.Dir]
	if declared == nil {
		return Environment{}
	}
	merged := declared.Shared
	for _, own := range declared.Environments {
		if own.Name == root.Environment {
			merged = Environment{
				Name:      own.Name,
				VarFiles:  slices.Concat(merged.VarFiles, own.VarFiles),
				State:     cmp.Or(own.State, merged.State),
				Workspace: cmp.Or(own.Workspace, merged.Workspace),
			}
		}
	}
	return merged
}

func (r *loadedRoot) looksLikeRoot(module *config.Module) bool {
	// While a file is broken, variables may be hiding in it.
	hasNoVariables := len(module.Variables) == 0 && len(module.Problems) == 0
	_, hasOwnInputs := r.options.RootInputs[r.root]
	if module.Backend != nil || len(module.ProviderConfigs) > 0 || hasNoVariables || hasOwnInputs {
		return true
	}
	children, _ := r.list(r.root)
	return slices.ContainsFunc(children, func(item child) bool {
		return item.name == lockFile || item.name == stateFile || item.name == workspacesDir || IsVariablesFile(item.name)
	})
}

func (r *loadedRoot) setEngine(choice engineChoice) {
	if !choice.pinned {
		if allowed := allowedReleases(r.product, r.tree); len(allowed) > 0 {
			newest := allowed[len(allowed)-1]
			if newest != choice.engine {
				choice.engine, choice.from = newest, "required_version"
			}
			if len(r.target.Module.RequiredVersions) > 0 {
				r.target.OlderEngines = allowed[:len(allowed)-1]
			}
		}
	}
	r.target.Engine, r.setup.Engine, r.setup.EngineFrom = choice.engine, choice.engine, choice.from
}

func (r *loadedRoot) providers() provider.Catalog {
	catalogs := append([]provider.Catalog{provider.Builtin()}, r.options.Schemas...)
	for _, file := range r.settings.SchemaFiles {
		catalog, err := decode(r.view, r.decoded, "schemas", file.Path, func(found content) (provider.Catalog, error) {
			raw, err := found.bytes(MaxStateSize)
			if err != nil {
				return nil, err
			}
			return provider.FromSchemaJSON(raw)
		})
		if err != nil {
			r.skip(file, "The provider schemas in %s are not used: %v. Write the file with `%s providers schema -json`.",
				r.relative(file.Path), err, command(r.product))
			continue
		}
		catalogs = append(catalogs, catalog)
	}
	return provider.Chain(catalogs...)
}

// setValues gathers the values of variables, from the weakest source to the strongest.
func (r *loadedRoot) setValues() {
	r.target.Values = slices.Clone(r.options.Ambient)
	names := r.fileNames(r.root)
	r.target.HiddenInputs = r.underTerragrunt()
	for _, name := range []string{"terraform.tfvars", "terraform.tfvars.json"} {
		if slices.Contains(names, name) {
			r.addValues(NamedFile{Path: filepath.Join(r.root, name)})
		}
	}
	for _, name := range names {
		if strings.HasSuffix(name, ".auto.tfvars") || strings.HasSuffix(name, ".auto.tfvars.json") {
			r.addValues(NamedFile{Path: filepath.Join(r.root, name)})
		}
	}
	for _, file := range r.environment.VarFiles {
		r.addValues(file)
	}
	for _, value := range r.inputs.Values {
		if value.File != "" {
			r.addValues(NamedFile{Path: value.File})
		} else {
			r.target.Values = append(r.target.Values, config.Assignment{Name: value.Name, Raw: &value.Text})
		}
	}
}

func (r *loadedRoot) addValues(named NamedFile) {
	r.setup.VarFiles = append(r.setup.VarFiles, named.Path)
	type parsedValues struct {
		values   []config.Assignment
		problems []config.Problem
	}
	parsed, err := decode(r.view, r.rootCache(), "values", named.Path, func(found content) (parsed parsedValues, err error) {
		file, err := found.file()
		if err == nil {
			parsed.values, parsed.problems = config.ParseValues(file)
		}
		return parsed, err
	})
	if err != nil {
		r.skip(named, "The variables file %s cannot be read: %v.", r.relative(named.Path), err)
		r.hideValues()
		return
	}
	for _, problem := range parsed.problems {
		r.skip(NamedFile{Range: problem.Range}, "Part of the variables file %s cannot be read: %s.", r.relative(named.Path), problem.Message)
	}
	if len(parsed.problems) > 0 {
		r.hideValues()
	}
	r.target.Values = append(r.target.Values, parsed.values...)
}

// hideValues allows for a file that may set any variable, overriding all that came before it.
func (r *loadedRoot) hideValues() { r.target.HiddenInputs, r.target.Values = true, nil }

func (r *loadedRoot) underTerragrunt() bool {
	return r.exists(filepath.Join(r.root, terragruntFile)) || r.exists(filepath.Join(r.root, terragruntFile+".json"))
}

// skip notes a file that is not used, at the place that names it, or else at its own start.
func (r *loadedRoot) skip(file NamedFile, format string, arguments ...any) {
	where := file.Range
	if where == (hcl.Range{}) {
		where = StartOf(file.Path)
	}
	r.problems = append(r.problems, config.Problem{Range: where, Message: fmt.Sprintf(format, arguments...)})
}

// relative names a path as someone in the root's folder would.
func (r *loadedRoot) relative(path string) string {
	if relative, err := filepath.Rel(r.root, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
