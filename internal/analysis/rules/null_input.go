package rules

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// NullInput is a null for a variable that has nullable = false and no default.
const NullInput diag.Code = "null-input"

var _ = register(Rule{
	Titles: map[diag.Code]string{NullInput: "A required input that is not nullable is given null"},
	Sites:  givenNull,
	Demand: &plan.Demand{
		Codes:  map[value.Problem]diag.Code{value.NullValue: NullInput},
		Judge:  judgeInput,
		Advice: map[value.Problem]string{value.NullValue: "Pass a value that is not null, or give the variable a default, which a null then selects."},
	},
})

// givenNull asks for a site in the module that declares the variable, which has an instance for each call.
func givenNull(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, variable := range node.Module.Variables {
		if variable.Nullable || variable.Default != nil || variable.Broken {
			continue
		}
		if holds, _ := p.Nulls.Given(node, variable); holds.Null() {
			site := siteOf(node, variable.Block(), givenAt(p, node, variable))
			site.Path = "value"
			sites = append(sites, site)
		}
	}
	return sites
}

// givenAt is where a variable gets its value. That is its own block for a value that no file has.
func givenAt(p *Pass, node *graph.Node, variable *config.Variable) *hclsyntax.Attribute {
	if node.Parent != nil {
		return node.Call.Body.Attributes[variable.Name]
	}
	var expr hclsyntax.Expression = &hclsyntax.LiteralValueExpr{SrcRange: variable.Header}
	for _, assignment := range p.Values {
		if assignment.Name == variable.Name && assignment.Expr != nil {
			expr = assignment.Expr
		}
	}
	return config.ArgumentOf(variable.Name, expr)
}

func judgeInput(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return []*eval.Outcome{judgeValue(in.Given(site.Node.Module.Variables[site.Block.Name]).Each((*value.Value).AsUnsure), site.Argument.Expr, func(v *value.Value) *eval.Outcome {
		if v.IsNull() {
			return eval.Refuse(value.NullValue, v, "the variable has nullable = false and no default")
		}
		return &eval.Outcome{}
	})}
}
