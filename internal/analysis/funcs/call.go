package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// Function is a built-in function or an operator, as one engine has it.
type Function struct {
	impl   function.Function
	engine dialect.Engine
	// params has the variadic parameter last.
	params     []function.Parameter
	isVariadic bool
	// limit refuses arguments whose result would be too large. It may be nil.
	limit func([]cty.Value) error
	// dropsMarks means that the result has no marks when cty returns an unknown without running impl.
	dropsMarks bool
}

// Operator returns the function behind an operator such as + or ==.
func Operator(impl function.Function) *Function {
	return &Function{impl: impl, params: impl.Params()}
}

func newFunction(engine dialect.Engine, impl function.Function, traits entry) *Function {
	keepsMarks := marksOnUnknown.in(engine) && (!traits.ownMarks || ownMarksOnUnknown.in(engine))
	f := &Function{impl: impl, engine: engine, params: impl.Params(), limit: traits.limit, dropsMarks: !keepsMarks}
	if variadic := impl.VarParam(); variadic != nil {
		f.params, f.isVariadic = append(f.params, *variadic), true
	}
	return f
}

// Call converts each argument in place to the type of its parameter, as HCL does, and calls the function.
func (f *Function) Call(args []cty.Value) (result cty.Value, err error) {
	if !f.takes(len(args)) {
		return f.impl.Call(args) // for its error
	}
	defer func() { // cty panics on some conversions, and the engine reports that as an error too
		if cause := recover(); cause != nil {
			result, err = cty.NilVal, function.PanicError{Value: cause}
		}
	}()
	isSkipped := false
	for i := range args {
		param := &f.params[min(i, len(f.params)-1)]
		if args[i], err = f.convert(args[i], param.Type); err != nil {
			return cty.NilVal, argumentError(i, err)
		}
		isSkipped = isSkipped || !args[i].IsKnown() && !param.AllowUnknown ||
			args[i].Type() == cty.DynamicPseudoType && !param.AllowDynamicType
	}
	if f.limit != nil {
		if err := f.limit(args); err != nil {
			return cty.NilVal, err
		}
	}
	result, err = f.impl.Call(args)
	if err == nil && isSkipped && f.dropsMarks {
		result, _ = result.UnmarkDeep()
	}
	return result, err
}

func (f *Function) takes(arguments int) bool {
	return arguments == len(f.params) || f.isVariadic && arguments >= len(f.params)-1
}

func (f *Function) convert(arg cty.Value, ty cty.Type) (cty.Value, error) {
	switch {
	case ty == cty.DynamicPseudoType:
		return arg, nil
	case ty.IsCollectionType():
		return convertValue(f.engine, arg, ty) // cty would follow the newest rules, and has no size limit
	}
	converted, err := convert.Convert(arg, ty)
	if err == nil && ty == cty.Number {
		err = limitSize([]cty.Value{converted})
	}
	return converted, err
}
