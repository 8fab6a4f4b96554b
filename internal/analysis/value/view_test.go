package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestIdenticalAgreesWithCty(t *testing.T) {
	views := []cty.Value{
		cty.True, cty.False, cty.StringVal(""), cty.StringVal("1"), cty.StringVal("true"), cty.Zero, cty.NumberIntVal(1), cty.NumberFloatVal(1),
		cty.NumberFloatVal(0.1), cty.MustParseNumberVal("0.1"), cty.MustParseNumberVal("1e30"), cty.PositiveInfinity, cty.NumberIntVal(-1),
		cty.NullVal(cty.String), cty.NullVal(cty.DynamicPseudoType), cty.UnknownVal(cty.String), someString, cty.DynamicVal,
		cty.EmptyTupleVal, cty.ListVal([]cty.Value{cty.True}), cty.ObjectVal(map[string]cty.Value{"a": cty.Zero}),
	}
	for _, a := range views {
		for _, b := range views {
			if got := Identical(a, b); got != a.RawEquals(b) {
				t.Errorf("%#v and %#v: %v", a, b, got)
			}
		}
	}
}
