package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// around returns a function with the parameters of f, which passes its arguments to call as they are,
// even if unknown, null or marked.
func around(f function.Function, call func([]cty.Value) (cty.Value, error)) function.Function {
	spec := respecify(f, func(p *function.Parameter) { *p = anyValue(p.Name, p.Type) })
	spec.Type = function.StaticReturnType(cty.DynamicPseudoType)
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) }
	return function.New(spec)
}

// respecify describes a function that does the work of f, with each parameter edited by change.
func respecify(f function.Function, change func(*function.Parameter)) *function.Spec {
	spec := &function.Spec{
		Params:   f.Params(),
		VarParam: f.VarParam(),
		Type:     f.ReturnTypeForValues,
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(args) },
	}
	for i := range spec.Params {
		change(&spec.Params[i])
	}
	if spec.VarParam != nil {
		change(spec.VarParam)
	}
	return spec
}

// withoutRefinements is f for engines before 1.6, which say nothing about the result of an unknown
// argument. Later ones know, for example, that jsonencode of an unknown object starts with {.
func withoutRefinements(engine dialect.Engine, f function.Function) function.Function {
	if refinements.in(engine) {
		return f
	}
	return function.New(respecify(f, func(p *function.Parameter) { p.AllowUnknown = false }))
}

// rewriting is f with one of its string arguments put through rewrite first.
func rewriting(f function.Function, position int, rewrite transform) function.Function {
	spec := respecify(f, func(*function.Parameter) {})
	spec.Type = func(args []cty.Value) (cty.Type, error) {
		if cty.TupleVal(args).IsWhollyKnown() {
			return cty.DynamicPseudoType, nil
		}
		return f.ReturnTypeForValues(args)
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		text, err := rewrite(args[position].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		args = slices.Clone(args)
		args[position] = cty.StringVal(text)
		return f.Call(args)
	}
	return function.New(spec)
}

// refusing is f with a reason for the arguments on which it panics in the engines too, as log(1, 1) does.
func refusing(f function.Function, reason string) function.Function {
	spec := respecify(f, func(*function.Parameter) {})
	spec.RefineResult = notNull
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		result, err := f.Call(args)
		if _, hasPanicked := errors.AsType[function.PanicError](err); hasPanicked {
			return cty.NilVal, errors.New(reason)
		}
		return result, err
	}
	return function.New(spec)
}

// neverNull is f with the promise that its unknown results are not null.
func neverNull(f function.Function) function.Function {
	spec := respecify(f, func(*function.Parameter) {})
	spec.RefineResult = notNull
	return function.New(spec)
}

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

// param takes a value that is known and not null; its marks go to the result.
func param(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty}
}

// anyValue takes a value as it is, even if unknown, null or marked.
func anyValue(name string, ty cty.Type) function.Parameter {
	return function.Parameter{
		Name: name, Type: ty, AllowUnknown: true, AllowDynamicType: true, AllowNull: true, AllowMarked: true,
	}
}

// fixed makes a function whose result has one type and is never null.
func fixed(result cty.Type, params []function.Parameter, impl func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params:       params,
		Type:         function.StaticReturnType(result),
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

func stringParams(names ...string) []function.Parameter {
	params := make([]function.Parameter, len(names))
	for i, name := range names {
		params[i] = param(name, cty.String)
	}
	return params
}

// transform turns one string into another.
type transform func(string) (string, error)

func infallible(f func(string) string) transform {
	return func(s string) (string, error) { return f(s), nil }
}

func textFunc(f transform) function.Function {
	return fixed(cty.String, stringParams("str"), func(args []cty.Value) (cty.Value, error) {
		return stringResult(f(args[0].AsString()))
	})
}

func stringResult(s string, err error) (cty.Value, error) {
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(s), nil
}

func listOf(element cty.Type, values []cty.Value) cty.Value {
	if len(values) == 0 {
		return cty.ListValEmpty(element)
	}
	return cty.ListVal(values)
}

// bare is v without the marks on its top level.
func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// knownString reads an argument that may be marked, unknown, null or of another type.
func knownString(v cty.Value) (string, bool) {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return "", false
	}
	return bare(v).AsString(), true
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }
