package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

func (s *Scope) interpolate(e *hclsyntax.TemplateExpr) *value.Value {
	if e.IsStringLiteral() {
		return s.Value(e.Parts[0])
	}
	parts := s.evalAll(e.Parts)
	for i, part := range parts {
		parts[i] = s.Operand(part, cty.String, e.Parts[i], "a value in a string template")
	}
	return s.concatenate(e, parts)
}

func (s *Scope) concatenate(e hclsyntax.Expression, parts []*value.Value) *value.Value {
	if text, ok := knownText(parts); ok {
		return s.ev.bounded(text, e)
	}
	return s.apply(&operation{
		step: s.in.Step(value.Template, e, "a string template"), strict: always, loose: s.prefixHidden, failed: cty.String,
		run: func(views []cty.Value) (cty.Value, error) {
			literals := make([]hclsyntax.Expression, len(views))
			for i, view := range views {
				literals[i] = &hclsyntax.LiteralValueExpr{Val: view}
			}
			return stock(&hclsyntax.TemplateExpr{Parts: literals})
		},
	}, parts)
}

// stock has HCL evaluate an expression whose operands are literals.
func stock(expr hclsyntax.Expression) (cty.Value, error) {
	result, diagnostics := expr.Value(nil)
	if diagnostics.HasErrors() {
		return result, diagnostics
	}
	return result, nil
}

func knownText(parts []*value.Value) (*value.Value, bool) {
	var text strings.Builder
	from := unmarked
	for _, part := range parts {
		if !part.IsKnown(cty.String) {
			return nil, false
		}
		text.WriteString(part.Unmarked().AsString())
		from = from.After(part)
	}
	return from.WithView(cty.StringVal(text.String())), true
}

// prefixHidden reports whether something opaque comes before the first unknown part of a string,
// so that the engine knows a longer prefix than we do.
func (s *Scope) prefixHidden(parts []*value.Value, _ *value.Survey) bool {
	for _, part := range parts {
		if part.Kind == value.Unknown {
			break
		}
		if part.Traits()&(value.HasOpaque|value.HasUnsure) != 0 {
			return s.ev.Rules.Refinements
		}
	}
	return false
}

// joinTemplate evaluates a %{ for } directive.
func (s *Scope) joinTemplate(e *hclsyntax.TemplateJoinExpr) *value.Value {
	return s.Value(e.Tuple).Each(func(tuple *value.Value) *value.Value {
		return s.apply(&operation{
			step: s.in.Step(value.Template, e, "a string template"), strict: always, failed: cty.String,
			run: func(views []cty.Value) (cty.Value, error) {
				return stock(&hclsyntax.TemplateJoinExpr{Tuple: &hclsyntax.LiteralValueExpr{Val: views[0]}})
			},
		}, []*value.Value{tuple})
	})
}

// render evaluates templatefile and templatestring, whose templates may hold any expression.
func (s *Scope) render(e *hclsyntax.FunctionCallExpr, name string, args []*value.Value) *value.Value {
	if len(args) != 2 {
		return failure(e, value.FailedFunction, fmt.Sprintf("%s takes two arguments", name))
	}
	subject, variables := s.Operand(args[0], cty.String, e.Args[0], "the template"), args[1].Expand()
	if subject.Kind == value.Failed {
		return subject
	}
	if variables.IsNull() {
		return nullFailure(variables, e.Args[1], fmt.Sprintf("%s() cannot take null", name))
	}
	if subject.Kind != value.Known || variables.Kind != value.Composite {
		v := s.unmodelled(e, name, args)
		if v.Kind == value.Unknown && subject.Kind != value.Unknown && variables.Kind != value.Unknown {
			return suspect(v, subject.Inputs) // the template may not use what is unknown
		}
		return v
	}
	text, at := subject.Unmarked().AsString(), name
	if name == "templatefile" {
		at = s.ev.World.Absolute(text)
		raw, err := s.ev.World.sources.ReadFile(at)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return failure(e, value.FailedFunction, "the template file does not exist")
		case err != nil:
			return value.UnsureAt(e, value.UnreadableFile, "The template file cannot be read.")
		}
		if text, subject = string(raw), s.contentOf(e, subject); config.HoldsSecrets(at, raw) {
			subject = subject.WithMarks(value.Private)
		}
	}
	template := s.ev.World.template(text, at)
	if template == nil || !variables.Shape().Keyed() || variables.Partial() {
		return value.UnsureAt(e, value.SyntaxError, "The template cannot be parsed, or its variables are not a map.")
	}
	if gap := s.ev.Spend(templateCost, e); gap != nil {
		return value.NewUnsure(gap)
	}

	inner := &Scope{in: s.in, ev: s.ev, template: e}
	for i, key := range variables.Keys() {
		inner = inner.with(key, variables.Element(i))
	}
	return inner.Value(template).Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Failed && v.Fault().FromNull() {
			return nullFailure(v, e, fmt.Sprintf("in its template, %s", v.Fault().Why))
		}
		if v.Kind == value.Failed {
			return failure(e, value.FailedFunction, "the template fails")
		}
		return v.After(subject).After(variables.WithTrail(nil)).Via(s.in.Step(value.Function, e, name))
	})
}

const (
	// templateCost makes a template that renders itself run out of steps soon.
	templateCost         = 200
	templateBytesPerStep = 8
)

// template parses a template once, and returns nil if it cannot.
func (w *World) template(text, name string) hclsyntax.Expression {
	key := [2]string{name, text}
	expr, ok := w.templates[key]
	if !ok {
		expr, _ = config.ParseTemplate([]byte(text), name)
		w.templates[key] = expr
		w.steps += len(text) / templateBytesPerStep
	}
	return expr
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

// contentOf returns what the result of a file function takes from its path: where the engine runs
// only finds the file, but what the file holds may change.
func (s *Scope) contentOf(e *hclsyntax.FunctionCallExpr, path *value.Value) *value.Value {
	from := unmarked.WithMarks(path.Marks).WithInputs(path.Inputs).Without(value.Place)
	if !path.IsKnown(cty.String) {
		return from
	}
	file := s.ev.World.Absolute(path.Unmarked().AsString())
	return from.WithInputs(value.Inputs{s.ev.World.input(file+"@"+e.Range().String(), func(input *value.Input) {
		input.Kind, input.Name, input.Range, input.Path = value.FileContent, strings.TrimPrefix(e.Name, "core::"), e.Range(), file
	})})
}
