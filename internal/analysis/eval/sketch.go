package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// sketched is what a planned attribute becomes once the object exists: a sample if it identifies the
// object, and otherwise opaque.
func (o *object) sketched(at slot, planned *value.Value) *value.Value {
	filled := o.filled(at)
	switch isText := at.ty() == cty.String || at.attribute == nil; {
	case planned.Traits()&(value.Unsettled|value.HasOpaque|value.HidesUnknown) == 0:
		return planned
	case isText && provider.Identifies(o.block.Type, at.name) && (at.name == "id" || o.set(at.name) == nil):
		return value.Of(cty.StringVal(o.Identify(o.address() + "." + at.name))).WithInputs(filled.Inputs)
	case planned.Kind == value.Composite:
		return planned
	case at.ty() == cty.DynamicPseudoType && planned.Kind != value.Unsure:
		return filled.WithView(cty.UnknownVal(planned.Type()))
	}
	return filled
}

// Context is what lies around an expression in its module.
type Context struct {
	// Block gives it each and count, and may be nil.
	Block *config.Block
	// Loops are the for expressions whose variables it sees, outermost first.
	Loops []*hclsyntax.ForExpr
}

// maxScopes bounds the instances and loop elements for which Inside evaluates an expression.
const maxScopes = 256

// Inside evaluates an expression once for each instance and loop element that it is written for. It
// also reports whether some value of an input may make it fail.
func (in *Instance) Inside(around Context, expr hclsyntax.Expression) (values []*value.Value, mayFail bool) {
	in.budget = maxSiteSteps
	scopes := []*scope{in.scope()}
	if around.Block != nil {
		scopes = nil
		for _, each := range in.expand(around.Block).each {
			scopes = append(scopes, &scope{Instance: in, each: each})
		}
	}
	for _, loop := range around.Loops {
		var inner []*scope
		for i := 0; i < len(scopes) && len(inner) <= maxScopes; i++ {
			inner = append(inner, scopes[i].iterations(loop)...)
		}
		scopes = inner
	}
	if len(scopes) > maxScopes {
		return []*value.Value{value.UnsureAt(expr, value.TooManyInstances, "It is written for more instances than are looked at.")}, true
	}
	risks := in.risks
	for _, s := range scopes {
		values = append(values, s.eval(expr))
	}
	return values, in.risks != risks
}

// iterations returns a scope for each element that a loop may meet, whatever its if clause says.
func (s *scope) iterations(loop *hclsyntax.ForExpr) []*scope {
	var scopes []*scope
	add := func(key, element *value.Value) {
		scopes = append(scopes, s.with(loop.ValVar, element).with(loop.KeyVar, key))
	}
	for _, source := range s.eval(loop.CollExpr).Arms() {
		switch source = source.Expand(); {
		case source.IsNull() || source.Kind == value.Failed:
		case isOpen(source):
			add(representative(source))
		case source.Kind == value.Composite && !source.Partial():
			for i := range source.Len() {
				add(keyOf(source, i), source.Element(i))
			}
		default:
			anything := value.UnsureAt(loop, value.UnknownType, "It is an element of a collection that is not known.")
			add(anything, anything)
		}
	}
	return scopes
}

// Size counts the instances of a block, and lists the inputs that decide. The count is negative if it
// cannot be told, or if the plan refuses the block.
func (in *Instance) Size(block *config.Block) (int, value.Inputs) {
	in.budget = maxSiteSteps
	x := in.expand(block)
	if existence := bothExist(in.existence, x.existence); existence != nil {
		return -1, x.outcome.Inputs.Union(existence.Inputs)
	}
	return len(x.each), x.outcome.Inputs
}
