package rules

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// The refusals of the key that picks an instance of a provider configuration.
const (
	UnknownProviderKey   diag.Code = "unknown-provider-key"
	NullProviderKey      diag.Code = "null-provider-key"
	SensitiveProviderKey diag.Code = "sensitive-provider-key"
	InvalidProviderKey   diag.Code = "invalid-provider-key"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownProviderKey:   "The key of a provider instance is not known until apply",
		NullProviderKey:      "The key of a provider instance is null, or a null breaks it",
		SensitiveProviderKey: "The key of a provider instance is sensitive",
		InvalidProviderKey:   "The key of a provider instance has a value that the engine refuses",
	},
	Sites: providerKeys,
	Demand: &plan.Demand{
		Codes: map[value.Problem]diag.Code{
			value.UnknownValue: UnknownProviderKey, value.NullValue: NullProviderKey, value.SensitiveValue: SensitiveProviderKey, value.InvalidValue: InvalidProviderKey,
		},
		Judge:                judgeProviderKey,
		RecheckOnAnyResource: true,
		Wants:                "a key of the provider's for_each",
		Advice: map[value.Problem]string{
			value.UnknownValue:   "Pick the provider instance with each.key, a variable or a local that depends on no new resource.",
			value.SensitiveValue: "Wrap the key in nonsensitive(), if the plan may show it.",
		},
	},
})

func providerKeys(p *Pass, node *graph.Node) []*plan.Site {
	if !p.Engine.Rules().ProviderForEach {
		return nil
	}
	var sites []*plan.Site
	for _, block := range node.Module.Blocks {
		for _, key := range graph.ProviderKeys(block) {
			if !block.Broken {
				sites = append(sites, siteOf(node, block, config.ArgumentOf("the provider key", key.Expr)))
			}
		}
	}
	return sites
}

func judgeProviderKey(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	keys := graph.ProviderKeys(site.Block)
	key := keys[slices.IndexFunc(keys, func(key graph.ProviderKey) bool { return key.Expr == site.Argument.Expr })]
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		outcome := judgeValue(s.Value(key.Expr), key.Expr, plainText)
		// The key of a call is worked out for each object that needs it (providers-key-unused).
		if outcome.Problem != "" && site.Block.Kind == config.Call && !s.PlansWith(site.Block, key.Name) {
			outcome = &eval.Outcome{NotReached: true}
		}
		return []*eval.Outcome{outcome}
	})
}
