package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

func (s *Scope) interpolate(e *hclsyntax.TemplateExpr) *value.Value {
	if e.IsStringLiteral() {
		return s.Value(e.Parts[0])
	}
	parts := s.evalAll(e.Parts)
	for i, part := range parts {
		parts[i] = s.Operand(part, cty.String, e.Parts[i], AsTemplatePart)
	}
	return s.concatenate(e, parts)
}

func (s *Scope) concatenate(e hclsyntax.Expression, parts []*value.Value) *value.Value {
	if text, ok := knownText(parts); ok {
		return s.ev.bounded(text, e)
	}
	return s.apply(&operation{
		step: s.in.Step(value.Template, e, "a string template"), strict: always, isInexact: s.prefixHidden, failed: cty.String,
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
		from = from.SelectedBy(part)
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
		if part.MayHave(value.OpaquePart | value.UnsurePart) {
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
