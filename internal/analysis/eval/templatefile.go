package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/textcache"
)

// render evaluates templatefile and templatestring, whose templates may hold any expression.
func (s *Scope) render(e *hclsyntax.FunctionCallExpr, name string, args []*value.Value) *value.Value {
	if len(args) != 2 {
		return failure(e, value.FailedFunction, "", fmt.Sprintf("%s() takes two arguments", name))
	}
	subject, variables := s.Operand(args[0], cty.String, e.Args[0], asTemplate), args[1].Expand()
	if subject.Kind == value.Failed {
		return subject
	}
	if variables.IsNull() {
		return nullFailure(variables, e.Args[1], badArgument, fmt.Sprintf("%s() cannot take null", name))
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
			return value.NewFailed(missingFile(e, name, at, subject), subject.Trail).WithInputs(subject.Inputs)
		case err != nil:
			return value.UnsureAt(e, value.UnreadableFile, "The template file cannot be read.")
		}
		if text, subject = string(raw), s.contentOf(e, subject); config.HoldsSecrets(at, raw) {
			subject = subject.WithMarks(value.Private)
		}
	}
	template := s.ev.World.template(text, at)
	if refused := template.refusal(e, variables); refused != nil {
		return refused
	}
	if gap := s.ev.Spend(templateCost, e); gap != nil {
		return value.NewUnsure(gap)
	}

	inner := s.in.Scope()
	for i, key := range variables.Keys() {
		inner = inner.with(key, variables.Element(i))
	}
	return inner.Value(template.expr).Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Failed && v.Fault().FromNull() {
			return nullFailure(v, e, badCall, fmt.Sprintf("in its template, %s", v.Fault().Why))
		}
		if v.Kind == value.Failed {
			fault := *v.Fault()
			fault.Range, fault.Heading, fault.Why = e.Range(), badCall, "in its template, "+fault.Why
			if fault.Problem != value.Possible && fault.Problem != value.MissingFile {
				fault.Problem = value.FailedFunction
				fault.InTemplate = &value.TemplateFault{Fault: v.Fault(), Source: template.expr}
				if !subject.Is(value.Private) {
					fault.InTemplate.Text = text
				}
				fault.Why = fmt.Sprintf("on line %d of the template, %s", v.Fault().Range.Start.Line, v.Fault().Why)
			}
			return value.NewFailed(&fault, nil).WithInputs(v.Inputs)
		}
		return v.SelectedBy(subject).SelectedBy(variables.WithTrail(nil)).Via(s.in.Step(value.Function, e, name))
	})
}

const (
	// templateCost makes a template that renders itself run out of steps soon.
	templateCost         = 200
	templateBytesPerStep = 8
)

// parsedTemplate has the names that a template refers to. Its expr is nil if it cannot be parsed.
type parsedTemplate struct {
	expr  hclsyntax.Expression
	names []hcl.Traversal
	// tooLarge means that it is over a limit of our parser, which the engine does not have.
	tooLarge bool
}

// template parses a template once.
func (w *World) template(text, name string) *parsedTemplate {
	key := [2]string{name, text}
	if w.templates[key] == nil {
		shared := textcache.Key{Format: "template " + name, Text: text}
		parsed, known := w.Documents.Get(shared)
		if !known {
			parsed.template = parseTemplate(text, name)
			w.Documents.Add(shared, parsed)
		}
		w.templates[key] = parsed.template
		w.steps += len(text) / templateBytesPerStep
	}
	return w.templates[key]
}

func parseTemplate(text, name string) *parsedTemplate {
	expr, err := config.ParseTemplate([]byte(text), name)
	_, tooLarge := errors.AsType[config.LimitError](err)
	parsed := &parsedTemplate{expr: expr, tooLarge: tooLarge}
	if err == nil {
		parsed.names = graph.References(expr)
	}
	return parsed
}

// refusal returns what keeps a template from being rendered with some variables, or nil. The engine
// wants every name to be given, also one in a branch that is not taken.
func (t *parsedTemplate) refusal(e *hclsyntax.FunctionCallExpr, variables *value.Value) *value.Value {
	switch {
	case t.tooLarge || !variables.Shape().Keyed() || variables.Partial():
		return value.UnsureAt(e, value.SyntaxError, "The template cannot be parsed, or its variables are not a map.")
	case t.expr == nil:
		return failure(e, value.FailedFunction, badCall, "the template has a syntax error; a literal ${ is written $${")
	}
	for _, name := range t.names {
		if _, given := slices.BinarySearch(variables.Keys(), name.RootName()); !given {
			why := fmt.Sprintf("line %d of the template refers to %s, which it is not given", name.SourceRange().Start.Line, name.RootName())
			return failure(e.Args[1], value.FailedFunction, badArgument, why)
		}
	}
	return nil
}
