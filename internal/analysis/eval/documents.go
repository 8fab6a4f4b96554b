package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/textcache"
)

// SampleDocument is the text that replays try for an input that is decoded as JSON or YAML.
var SampleDocument = cty.StringVal(`{"a":"a"}`)

// document is a call that reads or decodes text, which replays would otherwise repeat.
type document struct {
	engine   dialect.Engine
	function string
	args     [2]string
}

// Documents has the results of jsondecode and yamldecode, and the templates that were parsed.
type Documents = textcache.Table[Decoded]

// Decoded is the result of reading or decoding a text. For a template it has only that.
type Decoded struct {
	result   cty.Value
	err      error
	template *parsedTemplate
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
		case funcs.DocumentFormat(c.name) != "":
			shared, text := c.scope.ev.World.Documents, textcache.Key{Format: fmt.Sprint(c.name, key.engine), Text: key.args[0]}
			if outcome, ok = shared.Get(text); !ok {
				outcome.result, outcome.err = run(views)
				shared.Add(text, outcome)
			}
		default:
			outcome.result, outcome.err = run(views)
		}
		c.scope.ev.World.documents[key] = outcome
		return outcome.result, outcome.err
	}
}

// malformed is the error of a function that cannot decode a text. It names the file, if the text is just that.
func malformed(at value.Located, function string, text *value.Value, err error) *value.Value {
	subject := fmt.Sprintf("the text given to %s()", function)
	files := slices.DeleteFunc(text.Inputs.Only(value.FileContent), func(input *value.Input) bool { return input.Name == "fileset" })
	if len(files) == 1 && !text.Is(value.Private) {
		subject = filepath.Base(files[0].Path)
	}
	fault := &value.Fault{Problem: value.FailedFunction, Range: at.Range(), Heading: badCall,
		Why: fmt.Sprintf("%s is not valid %s", subject, funcs.DocumentFormat(function))}
	if line := funcs.ErrorLine(function, text.Text(), err); line > 0 {
		fault.Why = fmt.Sprintf("%s (line %d)", fault.Why, line)
	}
	return value.NewFailed(fault, nil).WithInputs(text.Inputs)
}

func (w *World) isMissing(path string) bool {
	_, err := w.sources.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// missingFile is the error of a function that does not find the file which its first argument names.
func missingFile(e *hclsyntax.FunctionCallExpr, function, path string, written *value.Value) *value.Fault {
	why := function + "() does not find its file"
	if !written.Is(value.Private) {
		why = fmt.Sprintf("%s() does not find %q", function, filepath.ToSlash(filepath.Clean(written.Text())))
	}
	return &value.Fault{Problem: value.MissingFile, Range: e.Args[0].Range(), Why: why, File: path, Function: function}
}

func (s *Scope) holdsSecrets(path string) bool {
	path = s.ev.World.Absolute(path)
	secret, known := s.ev.World.secretFiles[path]
	if !known {
		raw, _ := s.ev.World.sources.ReadFile(path) // a function has just read it
		secret = config.HoldsSecrets(path, raw)
		s.ev.World.secretFiles[path] = secret
	}
	return secret
}

// contentOf returns the inputs of a file function's result. The file's content is one. The folder that the
// engine runs in is not, though the path may hold it.
func (s *Scope) contentOf(e *hclsyntax.FunctionCallExpr, path *value.Value) *value.Value {
	from := unmarked.WithMarks(path.Marks).WithInputs(path.Inputs).Without(value.WorkingDir)
	if !path.IsKnown(cty.String) {
		return from
	}
	file := s.ev.World.Absolute(path.Unmarked().AsString())
	return from.WithInputs(value.Inputs{s.ev.World.input(file+"@"+e.Range().String(), func(input *value.Input) {
		input.Kind, input.Name, input.Range, input.Path = value.FileContent, strings.TrimPrefix(e.Name, "core::"), e.Range(), file
	})})
}
