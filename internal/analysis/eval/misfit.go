package eval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Misfit returns the error of a value that does not have a variable's type, or nil. Variable converts
// only the attributes that are asked for, so this looks at all that is given.
func (in *Instance) Misfit(variable *config.Variable, given *value.Value) (misfit *value.Value) {
	in.metered(variable.TypeExpr, func() { misfit = in.misfit(given, in.conversionOf(variable), "") })
	return misfit
}

// misfit is told the path to v within the whole, such as ["web"].port.
func (in *Instance) misfit(v *value.Value, c conversion, path string) *value.Value {
	if c.to == cty.DynamicPseudoType || v.Kind == value.Failed || v.Kind == value.Unsure || v.InexactType && v.Kind != value.Composite {
		return nil
	}
	parts, want := v.Expand(), value.ShapeOf(c.to)
	fits := parts.Kind == value.Composite && want.Keyed() == parts.Shape().Keyed()
	byElement := fits && c.to.IsCollectionType() && !c.to.ElementType().HasDynamicTypes()
	if !byElement {
		if converted := in.convert(v, c); converted.Kind == value.Failed {
			return locate(converted, path)
		}
	}
	if !fits || want == value.Tuple || want == value.Scalar {
		return nil
	}
	for i := 0; i < parts.Len() && in.ev.Spend(1, c.step.At) == nil; i++ {
		var part conversion
		var step string
		switch key := parts.KeyAt(i); {
		case want != value.Object:
			part, step = c.part("", cty.Type.ElementType), "[*]"
			if parts.Shape() != value.Set && !key.Is(value.Private) {
				step = addrs.IndexOf(key.Unmarked())
			}
		case c.to.HasAttribute(key.Text()):
			part, step = c.part(key.Text(), func(ty cty.Type) cty.Type { return ty.AttributeType(key.Text()) }), "."+key.Text()
		default:
			continue
		}
		if misfit := in.misfit(parts.Element(i), part, path+step); misfit != nil {
			return misfit
		}
	}
	return nil
}

// locate says in which part of a value an error is.
func locate(failed *value.Value, path string) *value.Value {
	fault := *failed.Fault()
	if path != "" {
		fault.Why = "at " + strings.TrimPrefix(path, ".") + ", " + fault.Why
	}
	return value.NewFailed(&fault, failed.Trail)
}
