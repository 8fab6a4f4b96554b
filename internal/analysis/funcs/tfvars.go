package funcs

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// providerFunc makes a function of the built-in provider, which is not called until its argument is wholly known.
func providerFunc(subject function.Parameter, result cty.Type, impl func(cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{subject},
		Type:   function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
			return impl(args[0])
		},
	})
}

func encodeExpr(dialect.Engine) function.Function {
	subject := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	return providerFunc(subject, cty.String, func(v cty.Value) (cty.Value, error) {
		return cty.StringVal(string(hclwrite.Format(hclwrite.TokensForValue(v).Bytes()))), nil
	})
}

func encodeTfvars(dialect.Engine) function.Function {
	subject := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowUnknown: true, AllowDynamicType: true}
	return providerFunc(subject, cty.String, func(v cty.Value) (cty.Value, error) {
		if ty := v.Type(); !ty.IsObjectType() && !ty.IsMapType() {
			return cty.NilVal, function.NewArgErrorf(0, "a map or an object is required")
		}
		if v.LengthInt() > maxUnified {
			return cty.NilVal, tooLarge(maxUnified, "variables")
		}
		file := hclwrite.NewEmptyFile()
		for name, value := range v.Elements() {
			if !hclsyntax.ValidIdentifier(name.AsString()) {
				return cty.NilVal, function.NewArgErrorf(0, "every key must be a valid variable name")
			}
			file.Body().SetAttributeValue(name.AsString(), value)
		}
		return cty.StringVal(string(file.Bytes())), nil
	})
}

func decodeTfvars(dialect.Engine) function.Function {
	return providerFunc(param("src", cty.String), cty.DynamicPseudoType, func(v cty.Value) (cty.Value, error) {
		source := []byte(v.AsString())
		if err := limitTfvars(source); err != nil {
			return cty.NilVal, err
		}
		errSyntax := errors.New("the text is not a valid tfvars file")
		file, diagnostics := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
		if diagnostics.HasErrors() {
			return cty.NilVal, errSyntax
		}
		attributes, diagnostics := file.Body.JustAttributes()
		values := make(map[string]cty.Value, len(attributes))
		for name, attribute := range attributes {
			value, more := attribute.Expr.Value(nil)
			values[name], diagnostics = value, append(diagnostics, more...)
		}
		if diagnostics.HasErrors() {
			return cty.NilVal, errSyntax
		}
		return cty.ObjectVal(values), nil
	})
}
