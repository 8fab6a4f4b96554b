package unit

import (
	"cmp"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
)

// parsedValues is what could be read of a variables file.
type parsedValues struct {
	assignments []config.Assignment
	// constants evaluates each assignment, once. One that cannot be read is unknown.
	constants []func() cty.Value
	// sets has the names of the assignments.
	sets     map[string]bool
	problems []config.Problem
	err      error
}

func (p parsedValues) isIncomplete() bool { return p.err != nil || len(p.problems) > 0 }

func (p parsedValues) setsAny(module *config.Module) bool {
	return slices.ContainsFunc(p.assignments, func(assignment config.Assignment) bool { return module.Variables[assignment.Name] != nil })
}

// readValues reads a variables file for the root in a folder.
func (l Loader) readValues(root, path string) parsedValues {
	parsed, err := files.Decode(l.Files, &l.Cache.folder(root).decoded, "values", path, func(found files.Content) (parsedValues, error) {
		file, err := found.File()
		if err != nil {
			return parsedValues{}, err
		}
		parsed := parsedValues{sets: map[string]bool{}}
		parsed.assignments, parsed.problems = config.ParseValues(file)
		for _, assignment := range parsed.assignments {
			parsed.sets[assignment.Name] = true
			parsed.constants = append(parsed.constants, sync.OnceValue(func() cty.Value {
				if assignment.Expr == nil {
					return cty.DynamicVal
				}
				constant, _ := assignment.Expr.Value(nil)
				return constant
			}))
		}
		return parsed, nil
	})
	parsed.err = err
	return parsed
}

// autoLoaded picks the variables files that every plan reads from the names of a folder's files, in the engine's order.
func autoLoaded(names []string) (plain, auto []string) {
	for _, name := range names {
		if name == "terraform.tfvars" || name == "terraform.tfvars.json" {
			plain = append(plain, name)
		} else if config.IsAutoLoaded(name) {
			auto = append(auto, name)
		}
	}
	return plain, auto
}

// setValues gathers the values of variables, from the weakest source to the strongest.
func (u *Unit) setValues(backend backend) {
	// A remote run takes variables from its workspace too.
	u.Target.HiddenInputs = u.Root.MayBeSource || backend.kind == "cloud" || backend.kind == "remote"
	if u.terragrunt != nil {
		u.addUnitValues()
	} else {
		u.addEnvironmentValues()
	}
	for i, value := range u.inputs.Values {
		if value.File == "" {
			u.Target.Values = append(u.Target.Values, config.Assignment{Name: value.Name, Raw: &value.Text})
			continue
		}
		// TF_CLI_ARGS reaches every root of a monorepo, and may be meant for some of them only.
		isNamed := i >= len(u.Options.PlanArguments.Values) || slices.Contains(u.Options.Roots, u.root)
		u.addValues(settings.NamedFile{Path: value.File}, isNamed)
	}
}

// addVarFiles adds the auto-loaded files, with some values as the first *.auto.tfvars, and those that the settings name.
func (u *Unit) addVarFiles(firstAuto []config.Assignment) {
	plain, auto := autoLoaded(u.rootFiles())
	for _, name := range plain {
		u.addValues(settings.NamedFile{Path: u.rootFile(name)}, false)
	}
	u.Target.Values = append(u.Target.Values, firstAuto...)
	for _, name := range auto {
		u.addValues(settings.NamedFile{Path: u.rootFile(name)}, false)
	}
	for _, file := range u.environment.VarFiles {
		u.addValues(file, true)
	}
}

func (u *Unit) addValues(file settings.NamedFile, isNamed bool) {
	u.Setup.VarFiles = append(u.Setup.VarFiles, file.Path)
	parsed, skipped := u.readValues(u.root, file.Path), Skipped{Severity: diag.Warning, Named: isNamed}
	if parsed.err != nil {
		if files.IsMissing(parsed.err) {
			// A pipeline may write a file that the user did not name here.
			if file.Range = cmp.Or(file.Range, source.StartOf(u.firstFile())); !isNamed {
				skipped.Severity = diag.Info
			}
		}
		u.skip(skipped, file, "The variables file %s cannot be read: %v.", u.relative(file.Path), parsed.err)
	}
	for _, problem := range parsed.problems {
		u.skip(skipped, settings.NamedFile{Range: problem.Range}, "Part of the variables file %s cannot be read: %s.", u.relative(file.Path), problem.Message)
	}
	if parsed.isIncomplete() {
		u.hideValues()
	}
	u.Target.Values = append(u.Target.Values, parsed.assignments...)
}

// hideValues allows for something that may set any variable, overriding all that came before it.
func (u *Unit) hideValues() {
	u.Target.HiddenInputs, u.Target.Values = true, nil
}

// firstFile is where a note about the root as a whole goes.
func (u *Unit) firstFile() string {
	if u.terragrunt != nil {
		return u.terragrunt.Path()
	}
	return u.Target.Module.Files[0].Path
}
