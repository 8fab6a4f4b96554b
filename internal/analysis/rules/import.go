package rules

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// The refusals of an import's id, its identity and the keys in its to.
const (
	UnknownImport   diag.Code = "unknown-import"
	NullImport      diag.Code = "null-import"
	SensitiveImport diag.Code = "sensitive-import"
	InvalidImport   diag.Code = "invalid-import"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownImport:   "The id, identity or key of an import is not known until apply",
		NullImport:      "The id, identity or key of an import is null, or a null breaks it",
		SensitiveImport: "The id, identity or key of an import is sensitive",
		InvalidImport:   "The id or key of an import has a value that the engine refuses",
	},
	Sites: importSites,
	Demand: &plan.Demand{
		Codes: map[value.Problem]diag.Code{value.UnknownValue: UnknownImport, value.NullValue: NullImport, value.SensitiveValue: SensitiveImport, value.InvalidValue: InvalidImport},
		Judge: judgeImport,
		Wants: "a string that is not empty",
		Advice: map[value.Problem]string{
			value.UnknownValue:   "An import names an object that exists already: write its id, or take it from a variable or from a data source that is read during the plan.",
			value.NullValue:      "Give it a value, or give the import a for_each that is empty while there is nothing to import.",
			value.SensitiveValue: "Wrap the value in nonsensitive(), if the plan may show it.",
		},
	},
})

func importSites(p *Pass, node *graph.Node) []*plan.Site {
	engine := p.Engine.Rules()
	if node.Parent != nil || !engine.ImportExpressions {
		return nil
	}
	var sites []*plan.Site
	for _, block := range node.Module.Blocks {
		if block.Kind != config.Import || block.Broken {
			continue
		}
		add := func(argument *hclsyntax.Attribute, path string) {
			site := siteOf(node, block, argument)
			site.Path = path
			sites = append(sites, site)
		}
		arguments := block.Body.Attributes
		if arguments["id"] != nil {
			add(arguments["id"], "the import id")
		}
		if arguments["identity"] != nil && engine.ImportIdentity {
			add(arguments["identity"], "the import identity")
		}
		for _, key := range keysIn(arguments["to"].Expr) {
			// Terraform's validation refuses any other name there.
			onlyEach := !slices.ContainsFunc(key.Variables(), func(name hcl.Traversal) bool { return name.RootName() != "each" })
			if engine.StrictImports || onlyEach && block.ForEach != nil {
				add(config.ArgumentOf("to", key), "the import key")
			}
		}
	}
	return sites
}

// keysIn lists the instance keys of an address that are not constants.
func keysIn(address hclsyntax.Expression) []hclsyntax.Expression {
	switch e := address.(type) {
	case *hclsyntax.IndexExpr:
		return append(keysIn(e.Collection), e.Key)
	case *hclsyntax.RelativeTraversalExpr:
		return keysIn(e.Source)
	}
	return nil
}

func judgeImport(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return eachValue(func(s *eval.Scope, v *value.Value) *eval.Outcome {
		switch {
		case site.Argument.Name == "identity":
			return judgeIdentity(v)
		case s.Rules().StrictImports:
			return plainText(v)
		case site.Argument.Name == "id" && v.Kind == value.Known && v.Unmarked().RawEquals(cty.StringVal("")):
			return eval.Refuse(value.InvalidValue, v, "it is empty")
		}
		return eval.JudgeScalar(v, cty.String, "it is not a string or a number")
	})(in, site)
}

func judgeIdentity(v *value.Value) *eval.Outcome {
	if v.IsNull() {
		return eval.Refuse(value.NullValue, v, "")
	}
	outcome := eval.JudgeWhole(v)
	if marked := value.Examine(v).Marked; outcome.Problem == "" && marked != nil && marked.Is(value.Sensitive) {
		return eval.Refuse(value.SensitiveValue, marked, "the engine cannot pass it to the provider")
	}
	return outcome
}
