package analysis

import (
	"context"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Constant works out an expression in the root module that the engine needs before it plans,
// such as an argument of the backend. It reports whether that is a string in sight.
func Constant(target *Target, expr hclsyntax.Expression) (string, bool) {
	p := plan.New(context.Background(), target)
	v := p.Next.Instances(p.World.Root)[0].Evaluate(expr)
	if v.Kind != value.Known || v.IsNull() || v.Type() != cty.String || v.Is(value.Private) {
		return "", false
	}
	return v.Unmarked().AsString(), true
}
