package funcs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

func stringTest(name string, test func(s, part string) bool) function.Function {
	return fixed(cty.Bool, stringParams("str", name), func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	})
}

func startsWith(engine dialect.Engine) function.Function {
	params := stringParams("str", "prefix")
	params[0].AllowUnknown = refinements.in(engine)
	return fixed(cty.Bool, params, func(args []cty.Value) (cty.Value, error) {
		prefix := args[1].AsString()
		if args[0].IsKnown() {
			return cty.BoolVal(strings.HasPrefix(args[0].AsString(), prefix)), nil
		}
		// A known beginning that is shorter than the prefix decides nothing, even if the two differ.
		if beginning := args[0].Range().StringPrefix(); len(beginning) >= len(prefix) {
			return cty.BoolVal(strings.HasPrefix(beginning, prefix)), nil
		}
		return cty.UnknownVal(cty.Bool), nil
	})
}

// strContains, unlike its siblings, does not promise that an unknown result is not null.
func strContains(dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params: stringParams("str", "substr"),
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(strings.Contains(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

func replace(dialect.Engine) function.Function {
	return fixed(cty.String, stringParams("str", "substr", "replace"), func(args []cty.Value) (cty.Value, error) {
		text, old, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
		if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
			if err := limitBytes(len(text) + strings.Count(text, old)*(len(replacement)-len(old))); err != nil {
				return cty.NilVal, err
			}
			return cty.StringVal(strings.ReplaceAll(text, old, replacement)), nil
		}
		source := old[1 : len(old)-1]
		matches, err := boundedMatches(source, text)
		if err != nil {
			return cty.NilVal, err
		}
		// Each $ may stand for as much as the whole match.
		size, references := len(text), strings.Count(replacement, "$")
		for _, match := range matches {
			size += len(replacement) + (references-1)*(match[1]-match[0])
		}
		if err := limitBytes(size); err != nil {
			return cty.NilVal, err
		}
		pattern, err := regexp.Compile(source)
		if err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
	})
}

// matching is regex or regexall, which remembers the type of result that each pattern gives. To learn that, cty
// compiles the pattern, though the text is often unknown and many validation blocks have the same pattern.
func matching(f function.Function) builder {
	return func(dialect.Engine) function.Function {
		var types sync.Map
		spec := respecify(f, func(*function.Parameter) {})
		spec.RefineResult = notNull
		spec.Type = func(args []cty.Value) (cty.Type, error) {
			pattern, isKnown := knownString(args[0])
			if ty, isKept := types.Load(pattern); isKept && isKnown {
				return ty.(cty.Type), nil
			}
			ty, err := f.ReturnTypeForValues(args)
			if isKnown && err == nil {
				types.Store(pattern, ty)
			}
			return ty, err
		}
		return function.New(spec)
	}
}

// formatter gives format or formatlist the engine's treatment of arguments whose type is unknown,
// such as a bare null. The oldest engines let only formatlist see an unknown argument.
func formatter(f function.Function, alwaysSeesUnknown bool) builder {
	return func(engine dialect.Engine) function.Function {
		if formatTakesDynamic.in(engine) {
			return f
		}
		if refinements.in(engine) {
			spec := respecify(f, func(p *function.Parameter) { p.AllowDynamicType = false })
			spec.RefineResult = notNull
			return function.New(spec)
		}
		spec := respecify(f, func(p *function.Parameter) { p.AllowUnknown = p.AllowUnknown && alwaysSeesUnknown })
		untyped := func(v cty.Value) bool { return !v.IsKnown() && v.Type() == cty.DynamicPseudoType }
		spec.Type = func(args []cty.Value) (cty.Type, error) {
			if slices.ContainsFunc(args, func(v cty.Value) bool { return v.Type() == cty.DynamicPseudoType }) {
				return cty.DynamicPseudoType, nil
			}
			return f.ReturnTypeForValues(args)
		}
		spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if slices.ContainsFunc(args, untyped) {
				return cty.DynamicVal, nil
			}
			return f.Call(args)
		}
		return function.New(spec)
	}
}
