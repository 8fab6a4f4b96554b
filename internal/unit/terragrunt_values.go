package unit

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/terragrunt"
)

// addUnit adds what a Terragrunt unit gives the variables, in the order in which it reaches the engine.
func (v *variables) addUnit() {
	nulls, arguments := v.addInputs(), v.code.arguments
	v.values = append(v.values, v.code.sources.Options.Ambient...)
	v.addExtraEnviron(arguments)
	v.addRootFiles(nulls)
	v.addExtraArguments(arguments)
	if arguments.HasHook || len(v.code.terragrunt.Problems) > 0 {
		v.hide()
	}
}

// addInputs gives the variables what Terragrunt passes as TF_VAR_, and returns the nulls, which it
// writes to an auto-loaded file.
func (v *variables) addInputs() (nulls []config.Assignment) {
	inputs := v.code.terragrunt.Inputs()
	v.isHidden = v.isHidden || inputs.HasOthers
	v.inputRanges = map[string]hcl.Range{}
	for _, name := range slices.Sorted(maps.Keys(inputs.ByName)) {
		input, variable := inputs.ByName[name], v.code.module.Variables[name]
		if variable == nil {
			continue
		}
		v.inputRanges[name] = input.Range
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
		v.values = append(v.values, assignment)
	}
	return nulls
}

// addExtraArguments adds the values on the command line that extra_arguments writes.
func (v *variables) addExtraArguments(arguments terragrunt.Arguments) {
	var extra Inputs
	err := errors.Join(
		extra.addArguments(arguments.Environ["TF_CLI_ARGS_plan"]), extra.addArguments(arguments.Environ["TF_CLI_ARGS"]),
		extra.addWords(arguments.Words))
	if err != nil || arguments.IsIncomplete {
		v.hide()
		return
	}
	for _, value := range extra.Values {
		if value.File != "" {
			dir := v.code.sources.workDir
			v.addFile(settings.NamedFile{Path: dir.find(dir.dir, value.File)}, false)
		} else {
			v.values = append(v.values, config.Assignment{Name: value.Name, Raw: &value.Text, Private: true})
		}
	}
}

// addExtraEnviron gives the variables what env_vars sets.
func (v *variables) addExtraEnviron(arguments terragrunt.Arguments) {
	for _, entry := range slices.Sorted(maps.Keys(arguments.Environ)) {
		if name, found := strings.CutPrefix(entry, "TF_VAR_"); found {
			text := arguments.Environ[entry]
			v.values = append(v.values, config.Assignment{Name: name, Raw: &text, Private: true})
		}
	}
}
