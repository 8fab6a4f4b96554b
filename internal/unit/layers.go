package unit

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
)

// Variables files that nothing names may be passed to a plan together. This file allows for that.

// maxLayered is the number of environments up to which each is analysed with all that the others may
// add. With more, that would take too long, and only the errors are.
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
	if layers := u.layersBeside(own); own != nil && len(u.found) > maxLayered {
		u.Target.Layers, u.Target.OnlyReached = layers, own != &u.found[0] && u.inputs.Environment == ""
	} else {
		u.Target.HiddenInputs = u.Target.HiddenInputs || layers.Any
		for _, name := range slices.Sorted(maps.Keys(layers.Variables)) {
			u.Target.Values = append(u.Target.Values, config.Assignment{Name: name, Unseen: true})
		}
	}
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

// layersBeside finds the defaults that another variables file replaces.
func (u *Unit) layersBeside(own *foundEnvironment) *eval.Layers {
	layers := &eval.Layers{Variables: map[string]bool{}}
	if !u.seeksVarFiles(u.root) {
		return layers
	}
	doubt := func(values parsedValues) {
		for i, assignment := range values.assignments {
			if variable := u.Target.Module.Variables[assignment.Name]; variable != nil && !layers.Variables[variable.Name] && !isDefault(values.constants[i](), variable) {
				layers.Variables[variable.Name] = true
			}
		}
	}
	for i := range u.found {
		if other := &u.found[i]; other != own {
			doubt(other.values)
			layers.Any = layers.Any || other.values.isIncomplete()
			layers.Expected = layers.Expected || own != nil && own.complements(other)
		}
	}
	for _, path := range u.nearbyVarFiles(u.root) {
		doubt(u.readValues(u.root, path))
	}
	if u.isFedFromElsewhere() {
		for name, variable := range u.Target.Module.Variables {
			if variable.Default != nil && isNull(variable.Default) {
				layers.Variables[name] = true
			}
		}
	}
	return layers
}

// complements reports whether two files are in one folder and set no variable in common, as the
// parts of one environment do.
func (e *foundEnvironment) complements(other *foundEnvironment) bool {
	dir, _ := filepath.Split(e.path)
	otherDir, _ := filepath.Split(other.path)
	return dir == otherDir && !slices.ContainsFunc(other.values.assignments, func(assignment config.Assignment) bool { return e.values.sets[assignment.Name] })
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

func isDefault(given cty.Value, variable *config.Variable) bool {
	if variable.Default == nil {
		return false
	}
	fallback, _ := variable.Default.Value(nil)
	return given.RawEquals(fallback) && given.IsWhollyKnown()
}
