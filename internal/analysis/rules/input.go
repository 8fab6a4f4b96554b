package rules

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// NullInput is a null for a variable that has nullable = false and no default.
const NullInput diag.Code = "null-input"

// A value that is given for a variable must have its type.
var _ = register(Rule{
	Titles: map[diag.Code]string{NullInput: "A required input that is not nullable is given null"},
	Sites:  givenValues,
	Demand: &plan.Demand{
		Codes:   map[value.Problem]diag.Code{value.NullValue: NullInput},
		Heading: "Required variable not set",
		Judge:   judgeInput,
		Advice:  map[value.Problem]string{value.NullValue: "Pass a value that is not null, or give the variable a default, which a null then selects."},
	},
})

// givenValues asks for a site in the module that declares the variable, which has an instance for each call.
func givenValues(p *Pass, node *graph.Node) []*plan.Site {
	if !p.mayNeed(node) {
		return nil
	}
	var sites []*plan.Site
	for _, block := range config.Derived(node.Module, findChoosy) {
		if !p.wants(block) || !p.needs(graph.Place{Node: node, Block: block}, "value") {
			continue
		}
		if argument := givenAt(p.World, node, node.Module.Variables[block.Name]); argument != nil {
			site := siteOf(node, block, argument)
			site.Path = "value"
			sites = append(sites, site)
		}
	}
	return sites
}

// choosyVariables are those of a module that refuse some values.
type choosyVariables []*config.Block

func findChoosy(module *config.Module) (found choosyVariables) {
	for _, variable := range module.Variables {
		takesAnything := variable.Type == cty.DynamicPseudoType && (variable.Nullable || variable.Default != nil)
		if !variable.Broken && !takesAnything {
			found = append(found, variable.Block())
		}
	}
	return found
}

// givenAt is where a variable gets its value, or nil. That is its own block for a value that no file has.
func givenAt(world *eval.World, node *graph.Node, variable *config.Variable) *hclsyntax.Attribute {
	if node.Parent != nil {
		return node.Call.Body.Attributes[variable.Name]
	}
	switch assignment, assigned := world.Assignment(variable.Name); {
	case !assigned:
		return nil
	case assignment.Expr != nil:
		return config.ArgumentOf(variable.Name, assignment.Expr)
	default:
		return config.ArgumentOf(variable.Name, &hclsyntax.LiteralValueExpr{SrcRange: variable.Header})
	}
}

func judgeInput(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	variable := site.Node.Module.Variables[site.Block.Name]
	given := in.Given(variable)
	if given == nil {
		return []*eval.Outcome{{}}
	}
	return []*eval.Outcome{judgeValue(given.Each((*value.Value).AsUnsure), site.Argument.Expr, func(v *value.Value) *eval.Outcome {
		switch {
		case v.IsNull() && !variable.Nullable && variable.Default == nil:
			return eval.Refuse(value.NullValue, v, "the variable has nullable = false and no default")
		case v.IsNull() || isPassedAsText(in, variable):
			return &eval.Outcome{}
		}
		misfit := in.Misfit(variable, v)
		if misfit == nil || misfit.Fault().Problem != value.WrongType {
			return &eval.Outcome{}
		}
		outcome := eval.Refuse(value.WrongType, v, misfit.Fault().Why)
		if in.Evaluator().Engine.Product == dialect.OpenTofu {
			outcome.Sink = variable.Header
		}
		return outcome
	})}
}

// isPassedAsText picks out a Terragrunt input whose type is lost on its way through a TF_VAR_ variable.
func isPassedAsText(in *eval.Instance, variable *config.Variable) bool {
	assignment, _ := in.Evaluator().World.Assignment(variable.Name)
	return in.Node.Parent == nil && assignment.Given != nil && (variable.Type.IsPrimitiveType() || assignment.Given.Type() == cty.String)
}
