package eval

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
)

// SampleDocument is the text that replays try for an input that is decoded as JSON or YAML.
var SampleDocument = cty.StringVal(`{"a":"a"}`)

// document is a call that reads or decodes text, which replays would otherwise repeat.
type document struct {
	engine   dialect.Engine
	function string
	args     [2]string
}

type outcomeOfCall struct {
	result cty.Value
	err    error
}

func (c *call) cached(run func([]cty.Value) (cty.Value, error)) func([]cty.Value) (cty.Value, error) {
	return func(views []cty.Value) (cty.Value, error) {
		key := document{engine: c.scope.ev.Engine, function: c.name}
		for i, view := range views {
			if i >= len(key.args) || view.IsMarked() || !view.IsKnown() || view.IsNull() || view.Type() != cty.String {
				return run(views)
			}
			key.args[i] = view.AsString()
		}
		outcome, ok := c.scope.ev.World.documents[key]
		switch {
		case ok:
		case funcs.ReadsFile(c.name) && len(c.scope.ev.Bindings) > 0:
			return cty.NilVal, funcs.ErrOutOfSight // a path that a replay made up leads nowhere worth reading
		default:
			outcome.result, outcome.err = run(views)
		}
		c.scope.ev.World.documents[key] = outcome
		return outcome.result, outcome.err
	}
}

// malformed is the error of a function that cannot decode a text. It names the file, if the text is just that.
func malformed(at value.Located, function string, text *value.Value, err error) *value.Value {
	subject := fmt.Sprintf("The text given to %s()", function)
	files := slices.DeleteFunc(text.Inputs.Only(value.FileContent), func(input *value.Input) bool { return input.Name == "fileset" })
	if len(files) == 1 && !text.Is(value.Private) {
		subject = filepath.Base(files[0].Path)
	}
	fault := &value.Fault{Problem: value.FailedFunction, Range: at.Range(), Why: fmt.Sprintf("%s is not valid %s", subject, funcs.DocumentFormat(function)), Malformed: true}
	if line := funcs.ErrorLine(function, text.Text(), err); line > 0 {
		fault.Why = fmt.Sprintf("%s (line %d)", fault.Why, line)
	}
	return value.NewFailed(fault, nil).WithInputs(text.Inputs)
}
