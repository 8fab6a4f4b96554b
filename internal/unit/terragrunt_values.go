package unit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/terragrunt"
)

// addUnitValues adds what a Terragrunt unit gives the variables, in the order in which it reaches the engine.
func (u *Unit) addUnitValues() {
	nulls, arguments := u.addInputs(), u.terragrunt.Arguments()
	u.Target.Values = append(u.Target.Values, u.Options.Ambient...)
	u.addExtraEnviron(arguments)
	u.addVarFiles(nulls)
	u.addExtraArguments(arguments)
	if arguments.HasHook || len(u.terragrunt.Problems) > 0 {
		u.hideValues()
	}
}

// addInputs gives the variables what Terragrunt passes as TF_VAR_, and returns the nulls, which it
// writes to an auto-loaded file.
func (u *Unit) addInputs() (nulls []config.Assignment) {
	inputs := u.terragrunt.Inputs()
	u.Target.HiddenInputs = u.Target.HiddenInputs || inputs.HasOthers
	u.inputRanges = map[string]hcl.Range{}
	for _, name := range slices.Sorted(maps.Keys(inputs.ByName)) {
		input, variable := inputs.ByName[name], u.Target.Module.Variables[name]
		if variable == nil {
			continue
		}
		u.inputRanges[name] = input.Range
		assignment := config.Assignment{Name: name, NameRange: input.Range, Given: &input.Value, Private: input.Private}
		switch {
		case input.Value.IsNull():
			nulls = append(nulls, assignment)
			continue
		case input.Value.IsWhollyKnown():
			text := input.Text()
			assignment.Given, assignment.Raw = nil, &text
		case variable.TypeExpr == nil || variable.Type.IsPrimitiveType():
			input.Value = cty.DynamicVal // the variable gets it as text
		}
		u.Target.Values = append(u.Target.Values, assignment)
	}
	return nulls
}

// addExtraArguments adds the values on the command line that extra_arguments writes.
func (u *Unit) addExtraArguments(arguments terragrunt.Arguments) {
	var extra Inputs
	if err := extra.addWords(arguments.Words); err != nil || arguments.IsIncomplete {
		u.hideValues()
		return
	}
	for _, value := range extra.Values {
		if value.File != "" {
			u.addValues(settings.NamedFile{Path: u.locate(files.Resolve(u.copy.dir, value.File))}, false)
		} else {
			u.Target.Values = append(u.Target.Values, config.Assignment{Name: value.Name, Raw: &value.Text, Private: true})
		}
	}
}

// addExtraEnviron gives the variables what env_vars sets.
func (u *Unit) addExtraEnviron(arguments terragrunt.Arguments) {
	for _, entry := range slices.Sorted(maps.Keys(arguments.Environ)) {
		if name, found := strings.CutPrefix(entry, "TF_VAR_"); found {
			text := arguments.Environ[entry]
			u.Target.Values = append(u.Target.Values, config.Assignment{Name: name, Raw: &text, Private: true})
		}
	}
}
