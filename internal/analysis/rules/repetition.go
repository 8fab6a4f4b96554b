package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// The refusals of the arguments that decide a block's instances. enabled is OpenTofu's.
const (
	UnknownCount     diag.Code = "unknown-count"
	NullCount        diag.Code = "null-count"
	InvalidCount     diag.Code = "invalid-count"
	UnknownForEach   diag.Code = "unknown-for-each"
	NullForEach      diag.Code = "null-for-each"
	SensitiveForEach diag.Code = "sensitive-for-each"
	InvalidForEach   diag.Code = "invalid-for-each"
	UnknownEnabled   diag.Code = "unknown-enabled"
	NullEnabled      diag.Code = "null-enabled"
	InvalidEnabled   diag.Code = "invalid-enabled"
)

var forEachCodes = map[value.Problem]diag.Code{
	value.UnknownValue: UnknownForEach, value.NullValue: NullForEach,
	value.SensitiveValue: SensitiveForEach, value.InvalidValue: InvalidForEach,
}

const forEachWants = "a map, or a set of strings: toset() makes one from a list"

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownCount: "count is not known until apply",
		NullCount:    "count is null, or a null breaks it",
		InvalidCount: "count has a value that the engine refuses",
	},
	Sites: repeating("count"),
	Demand: &plan.Demand{
		Codes:   map[value.Problem]diag.Code{value.UnknownValue: UnknownCount, value.NullValue: NullCount, value.InvalidValue: InvalidCount},
		Repeats: true, OfText: true, Judge: expansion, Wants: "a whole number that is zero or more",
	},
})

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownForEach:   "for_each is not known until apply",
		NullForEach:      "for_each is null, or a null breaks it",
		SensitiveForEach: "for_each is sensitive",
		InvalidForEach:   "for_each has a value that the engine refuses",
	},
	Sites:  repeating("for_each"),
	Demand: &plan.Demand{Codes: forEachCodes, Repeats: true, OfText: true, Judge: expansion, Keys: true, Wants: forEachWants},
})

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownEnabled: "enabled is not known until apply",
		NullEnabled:    "enabled is null, or a null breaks it",
		InvalidEnabled: "enabled has a value that the engine refuses",
	},
	Sites: repeating("enabled"),
	Demand: &plan.Demand{
		Codes:   map[value.Problem]diag.Code{value.UnknownValue: UnknownEnabled, value.NullValue: NullEnabled, value.InvalidValue: InvalidEnabled},
		Repeats: true, OfText: true, Judge: expansion, Wants: "true or false",
	},
})

// repeating returns the sites of the argument of one name that decides the instances of a block.
func repeating(name string) func(*Pass, *graph.Node) []*plan.Site {
	return func(p *Pass, node *graph.Node) []*plan.Site {
		var sites []*plan.Site
		add := func(block *config.Block) {
			if argument := p.Next.RepetitionArgument(block); !block.Broken && argument != nil && argument.Name == name && p.wants(block) {
				sites = append(sites, siteOf(node, block, argument))
			}
		}
		for _, block := range node.Module.Blocks {
			add(block)
		}
		for _, block := range node.Module.Standalone {
			if block.Kind == config.Action && p.Engine.Rules().Actions {
				add(block)
			}
		}
		return sites
	}
}

// expansion asks the evaluator, which has to judge these arguments to know a block's instances.
func expansion(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return []*eval.Outcome{in.Expand(site.Block).Outcome}
}
