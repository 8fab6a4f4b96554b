package value

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// UntypedNull is the null that is written as null.
var UntypedNull = Of(cty.NullVal(cty.DynamicPseudoType))

// WholeNumber reads a known number, or a string of one, that has no fraction.
func WholeNumber(v cty.Value) (int, bool) {
	number, err := convert.Convert(v, cty.Number)
	if err != nil || number.IsNull() {
		return 0, false
	}
	n, accuracy := number.AsBigFloat().Int64()
	return int(n), accuracy == 0
}

// Present makes an opaque value that is not null, and that has the inputs of from.
func Present(ty cty.Type, from *Value) *Value {
	return NewRefinedOpaque(NotNull(ty), from.Inputs).WithMarks(from.Marks & Private)
}

// IsKnown reports whether the value is known, of a primitive type, and not null.
func (v *Value) IsKnown(ty cty.Type) bool { return v.Kind == Known && v.Type() == ty && !v.IsNull() }

// Text returns a known string, and otherwise "".
func (v *Value) Text() string {
	if !v.IsKnown(cty.String) {
		return ""
	}
	return v.view.AsString()
}

// IsEmptyString reports whether the value is certainly "".
func (v *Value) IsEmptyString() bool { return v.IsKnown(cty.String) && v.view.AsString() == "" }

// IsMarked reports whether the engine treats the value as sensitive or ephemeral.
func (v *Value) IsMarked() bool { return v.Is(engineMarks) }

// MayHaveOtherType reports whether the engine may know a more exact type for the value than we do.
func (v *Value) MayHaveOtherType() bool {
	switch traits := v.Traits(); {
	case v.InexactType:
		return true
	case traits&(OpaquePart|UnsurePart|LazyPart) == 0 || !v.Type().HasDynamicTypes():
		return false
	case traits&(OpaquePart|UnsurePart) == 0:
		survey := Examine(v)
		return survey.HidesParts() || survey.InexactType
	}
	return true
}
