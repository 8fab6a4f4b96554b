package rules

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// The refusals of the for_each of a dynamic block. An unknown one is allowed.
const (
	NullDynamic      diag.Code = "null-dynamic"
	SensitiveDynamic diag.Code = "sensitive-dynamic"
	InvalidDynamic   diag.Code = "invalid-dynamic"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		NullDynamic:      "The for_each of a dynamic block is null, or a null breaks it",
		SensitiveDynamic: "The for_each of a dynamic block is sensitive",
		InvalidDynamic:   "The for_each of a dynamic block has a value that the engine refuses",
	},
})

var dynamicDemand = &plan.Demand{
	Codes:   map[value.Problem]diag.Code{value.NullValue: NullDynamic, value.SensitiveValue: SensitiveDynamic, value.InvalidValue: InvalidDynamic},
	Heading: "Invalid dynamic for_each value",
	Judge:   evaluated(judgeDynamic),
	OfText:  true,
	Wants:   "a list, set or map: x[*] makes a list of one value, or an empty one of null",
	Advice: map[value.Problem]string{
		value.NullValue:      "Give the value an empty collection as its default, or write x == null ? [] : x.",
		value.SensitiveValue: "Wrap the collection in nonsensitive(), or use a newer engine.",
	},
}

func judgeDynamic(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	// What these blocks hold is never stored (dynamic-for-each-ephemeral).
	stored := site.Block.Kind == config.Managed || site.Block.Kind == config.Data
	return eachValue(func(s *eval.Scope, v *value.Value) *eval.Outcome {
		switch {
		case v.IsNull():
			return eval.Refuse(value.NullValue, v, "")
		case v.Type().IsPrimitiveType() && !v.InexactType:
			return eval.Refuse(value.InvalidValue, v, fmt.Sprintf("it is a %s, not a collection", v.Type().FriendlyName()))
		case v.Is(value.Sensitive) && (v.Type() != cty.DynamicPseudoType || v.IsOpen()) && !s.Rules().SensitiveDynamic:
			return eval.Refuse(value.SensitiveValue, v, "this engine cannot make blocks from such a value")
		case v.Is(value.Ephemeral) && stored && v.Expand().Kind == value.Composite && v.Expand().Len() > 0:
			outcome := eval.Refuse(value.InvalidValue, v, "it is ephemeral, and the plan stores the blocks")
			outcome.Sink = site.Block.Header
			return outcome
		}
		return &eval.Outcome{VersionDependent: v.Is(value.Private)}
	})(in, site)
}
