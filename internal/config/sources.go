package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxSourceText bounds the text of a local value that a module source is put together from.
const maxSourceText = 4 << 10

// resolveSources works out the module sources that are kept in local values.
func (a *assembler) resolveSources() {
	r := sourceResolver{locals: a.Locals, values: map[string]cty.Value{}}
	for i, call := range a.Blocks {
		if call.Source != "" || call.SourceExpr == nil {
			continue
		}
		if text := r.evaluate(call.SourceExpr, 0); text.IsKnown() && !text.IsNull() && text.Type() == cty.String {
			resolved := *call
			resolved.Source = text.AsString()
			a.Blocks[i], a.ByAddress[call.Address] = &resolved, &resolved
		}
	}
}

// sourceResolver evaluates what needs nothing but local values. All else is unknown to it.
type sourceResolver struct {
	locals map[string]*Local
	values map[string]cty.Value
}

func (r sourceResolver) evaluate(expression hclsyntax.Expression, depth int) cty.Value {
	if depth > maxNesting || contains[*hclsyntax.ForExpr](expression) {
		return cty.DynamicVal
	}
	locals := map[string]cty.Value{}
	for _, traversal := range expression.Variables() {
		if len(traversal) < 2 || traversal.RootName() != "local" {
			continue
		}
		name := stepName(traversal[1])
		if _, seen := r.values[name]; !seen {
			r.values[name] = cty.DynamicVal
			if local := r.locals[name]; local != nil && !local.Broken {
				r.values[name] = r.evaluate(local.Expr, depth+1)
			}
		}
		locals[name] = r.values[name]
	}
	value, diagnostics := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"local": cty.ObjectVal(locals)}})
	if diagnostics.HasErrors() || !isSmall(value) {
		return cty.DynamicVal
	}
	return value
}

// isSmall keeps local values that repeat one another from growing without bound.
func isSmall(value cty.Value) bool {
	size := 0
	for _, part := range cty.DeepValues(value) {
		if size++; part.IsKnown() && !part.IsNull() && part.Type() == cty.String {
			size += len(part.AsString())
		}
		if size > maxSourceText {
			return false
		}
	}
	return true
}
