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

// encoder makes one of the built-in provider's encoding functions. While the argument is not wholly
// known, Terraform's result is a string with the given prefix, and OpenTofu refuses a partly known one.
func encoder(engine dialect.Engine, prefix func(cty.Value) string, encode func(cty.Value) (cty.Value, error)) function.Function {
	waits := engine.Product == dialect.Terraform
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowUnknown: waits, AllowDynamicType: waits}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			switch {
			case args[0].IsWhollyKnown():
				return encode(args[0])
			case waits:
				return cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull(prefix(args[0])).NewValue(), nil
			}
			return cty.NilVal, errors.New("the value must be wholly known")
		},
	})
}

func expressionPrefix(v cty.Value) string {
	switch ty := v.Type(); {
	case v.Range().CouldBeNull():
	case ty == cty.String:
		return `"`
	case isSequence(ty):
		return "["
	case ty.IsMapType() || ty.IsObjectType():
		return "{"
	}
	return ""
}

func encodeExpr(engine dialect.Engine) function.Function {
	return encoder(engine, expressionPrefix, func(v cty.Value) (cty.Value, error) {
		return cty.StringVal(string(hclwrite.Format(hclwrite.TokensForValue(v).Bytes()))), nil
	})
}

func encodeTfvars(engine dialect.Engine) function.Function {
	return encoder(engine, func(cty.Value) string { return "" }, func(v cty.Value) (cty.Value, error) {
		if ty := v.Type(); !ty.IsObjectType() && (!ty.IsMapType() || engine.Product == dialect.OpenTofu) {
			return cty.NilVal, function.NewArgErrorf(0, "an object is required")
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
	return function.New(&function.Spec{
		Params: stringParams("src"),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return parseTfvars([]byte(args[0].AsString())) },
	})
}

func parseTfvars(source []byte) (cty.Value, error) {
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
	result := cty.ObjectVal(values)
	return result, limitSize([]cty.Value{result})
}
