package unit

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
)

// Variables files that nothing names may be passed to a plan together. This file allows for that.

// maxLayered is the number of environments up to which each is analysed with all that the others may add.
const maxLayered = 16

// layerNames are those of files that other files are laid over.
var layerNames = []string{"base", "common", "default", "defaults", "global", "globals", "shared"}

// ownEnvironment returns the variables file after which the root's environment is named, or nil.
func (u *Unit) ownEnvironment() *foundEnvironment {
	if i := slices.IndexFunc(u.found, func(found foundEnvironment) bool { return found.name == u.Root.Environment }); i >= 0 {
		return &u.found[i]
	}
	return nil
}

func (u *Unit) addEnvironmentValues() {
	own := u.ownEnvironment()
	u.doubtDefaults(own)
	u.Target.Values = append(u.Target.Values, u.Options.Ambient...)
	u.addVarFiles(nil)
	if own != nil {
		u.addValues(settings.NamedFile{Path: own.path}, false)
	}
	if own != nil && !slices.Contains(layerNames, path.Base(own.name)) {
		return
	}
	// Another file may be laid over these values.
	for i, assignment := range u.Target.Values {
		u.Target.Values[i].Unseen = assignment.Unseen || slices.ContainsFunc(u.found, func(other foundEnvironment) bool {
			return other.name != u.Root.Environment && other.values.sets[assignment.Name]
		})
	}
}

// doubtDefaults puts out of sight each default that another variables file replaces.
func (u *Unit) doubtDefaults(own *foundEnvironment) {
	if !u.seeksVarFiles(u.root) {
		return
	}
	doubted := map[string]bool{}
	doubt := func(values parsedValues) {
		for _, assignment := range values.assignments {
			if variable := u.Target.Module.Variables[assignment.Name]; variable != nil && !doubted[variable.Name] && !isDefault(assignment, variable) {
				doubted[variable.Name] = true
				u.Target.Values = append(u.Target.Values, config.Assignment{Name: variable.Name, Unseen: true})
			}
		}
	}
	for i := range u.found {
		if other := &u.found[i]; other != own {
			doubt(other.values)
			u.Target.HiddenInputs = u.Target.HiddenInputs || other.values.isIncomplete()
		}
	}
	for _, path := range u.nearbyVarFiles(u.root) {
		doubt(u.readValues(u.root, path))
	}
	if u.isFedFromElsewhere() {
		for _, name := range slices.Sorted(maps.Keys(u.Target.Module.Variables)) {
			if variable := u.Target.Module.Variables[name]; !doubted[name] && variable.Default != nil && isNull(variable.Default) {
				u.Target.Values = append(u.Target.Values, config.Assignment{Name: name, Unseen: true})
			}
		}
	}
}

// isFedFromElsewhere reports whether a root has no variables file, and yet requires a variable that
// is not set. A tool such as Atmos then supplies its inputs, and a null default asks for one more.
func (u *Unit) isFedFromElsewhere() bool {
	if len(u.found) > 0 || slices.ContainsFunc(u.rootFiles(), config.IsAutoLoaded) {
		return false
	}
	for name, variable := range u.Target.Module.Variables {
		isSet := slices.ContainsFunc(u.Options.Ambient, func(assignment config.Assignment) bool { return assignment.Name == name }) ||
			slices.ContainsFunc(u.inputs.Values, func(value Value) bool { return value.Name == name })
		if variable.Default == nil && !isSet {
			return true
		}
	}
	return false
}

func isNull(expr hclsyntax.Expression) bool {
	literal, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	return isLiteral && literal.Val.IsNull()
}

func isDefault(assignment config.Assignment, variable *config.Variable) bool {
	if assignment.Expr == nil || variable.Default == nil {
		return false
	}
	given, _ := assignment.Expr.Value(nil)
	fallback, _ := variable.Default.Value(nil)
	return given.IsWhollyKnown() && given.RawEquals(fallback)
}

// Alone returns, for one of many environments, the plan that is given its file and no other, and
// otherwise nil. That is far quicker to analyse, and only if it fails need the other files be allowed for.
// With too many environments to analyse each, it is the plan that is given no file.
func (u *Unit) Alone() *analysis.Target {
	if len(u.found) <= maxLayered || u.ownEnvironment() == nil && !u.hasTooManyEnvironments() {
		return nil
	}
	alone := u.Target
	alone.Values = slices.DeleteFunc(slices.Clone(alone.Values), func(assignment config.Assignment) bool {
		return assignment.Unseen && assignment.NameRange.Filename == "" && assignment.Raw == nil
	})
	alone.HiddenInputs = u.hasUnseenSource
	return &alone
}

// IsFirstEnvironment reports whether the root's variables file is the first of those that were found, or it has none.
func (u *Unit) IsFirstEnvironment() bool {
	return u.Root.Environment == "" || len(u.found) > 0 && u.found[0].name == u.Root.Environment
}
