package funcs

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"

	"tfknown-ls/internal/analysis/dialect"
)

// signum takes only whole numbers on every engine, unlike the standard library's.
func signum(dialect.Engine) function.Function {
	return fixed(cty.Number, []function.Parameter{param("num", cty.Number)}, func(args []cty.Value) (cty.Value, error) {
		if err := gocty.FromCtyValue(args[0], new(int64)); err != nil {
			return cty.NilVal, err
		}
		return stdlib.Signum(args[0])
	})
}

func sum(dialect.Engine) function.Function {
	params := []function.Parameter{param("list", cty.DynamicPseudoType)}
	return fixed(cty.Number, params, func(args []cty.Value) (cty.Value, error) {
		list := args[0]
		errNotNumbers := function.NewArgErrorf(0, "a list, set or tuple of at least one number is required")
		switch {
		case !list.CanIterateElements() || list.LengthInt() == 0 || !isSequence(list.Type()):
			return cty.NilVal, errNotNumbers
		case !list.IsWhollyKnown():
			return cty.UnknownVal(cty.Number), nil
		}
		total := cty.Zero
		for _, v := range list.Elements() {
			term, err := convert.Convert(v, cty.Number)
			if err != nil {
				return cty.NilVal, errNotNumbers
			}
			if term.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "an element is null")
			}
			if a, b := total.AsBigFloat(), term.AsBigFloat(); a.IsInf() && b.IsInf() && a.Sign() != b.Sign() {
				return cty.NilVal, errors.New("opposite infinities have no sum")
			}
			total = total.Add(term)
		}
		return total, nil
	})
}
