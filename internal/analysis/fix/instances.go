package fix

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// maxVaried bounds the variables whose other values are tried for one site.
const maxVaried = 8

// keepsInstances reports whether each failing block has as many instances with the edits as without,
// once everything is applied. It tries the inputs in sight, and other values of each root variable
// that decides them.
func keepsInstances(ctx context.Context, before, after *analysis.Target, cured []diag.Finding) bool {
	open := *before
	open.Values = nil
	anyInputs := applied(ctx, &open, true)
	var addresses []string
	decides := map[string][]string{}
	for _, finding := range cured {
		address := finding.Block
		addresses = append(addresses, address)
		_, inputs := anyInputs.instancesOf(address)
		for _, input := range inputs[:min(len(inputs), maxVaried)] {
			name := strings.TrimPrefix(input.Root().Name, "var.")
			decides[name] = append(decides[name], address)
		}
	}
	same := func(addresses []string, values ...config.Assignment) bool {
		with := func(target analysis.Target) appliedRoot {
			target.Values = slices.Concat(target.Values, values)
			return applied(ctx, &target, target.Reusable)
		}
		was, now := with(*before), with(*after)
		return !slices.ContainsFunc(addresses, func(address string) bool {
			had, _ := was.instancesOf(address)
			has, _ := now.instancesOf(address)
			return had >= 0 && has >= 0 && had != has
		})
	}
	for name, addresses := range decides {
		for _, sample := range samplesOf(before.Module.Variables[name]) {
			if !same(addresses, config.Assignment{Name: name, Expr: &hclsyntax.LiteralValueExpr{Val: sample}}) {
				return false
			}
		}
	}
	return same(addresses)
}

// samplesOf lists the values by which a variable may switch something on or off.
func samplesOf(variable *config.Variable) []cty.Value {
	if variable == nil {
		return nil
	}
	ty, samples := variable.ValueType, []cty.Value{}
	if variable.Default != nil {
		if fallback, diagnostics := variable.Default.Value(nil); !diagnostics.HasErrors() {
			if samples = append(samples, fallback); ty == cty.DynamicPseudoType {
				ty = fallback.Type()
			}
		}
	}
	switch {
	case ty == cty.Bool:
		return append(samples, cty.True, cty.False)
	case ty == cty.Number:
		return append(samples, cty.Zero, cty.NumberIntVal(1))
	case ty == cty.String:
		return append(samples, cty.StringVal(""), cty.StringVal(plan.SampleText))
	case ty.IsListType() || ty.IsSetType():
		return append(samples, cty.EmptyTupleVal)
	case ty.IsMapType():
		return append(samples, cty.EmptyObjectVal)
	}
	return samples
}

// appliedRoot is a root in which every object exists, and has identifiers of its own.
type appliedRoot struct {
	*eval.Evaluator
	top *graph.Node
}

func applied(ctx context.Context, target *analysis.Target, openVariables bool) appliedRoot {
	p := plan.New(ctx, target)
	return appliedRoot{p.AfterApply(openVariables, func(address string) string { return address }), p.World.Root}
}

// instancesOf counts a block's instances over all those of its module, and lists the variables that
// decide. The count is negative if it cannot be told, or if the plan fails.
func (r appliedRoot) instancesOf(address string) (count int, variables value.Inputs) {
	node, block := findBlock(r.top, address)
	if block == nil {
		return -1, nil
	}
	exact := true
	for _, in := range r.Instances(node) {
		x := in.Expand(block)
		count, variables = count+x.Len(), variables.Union(x.Outcome.Inputs.Only(value.Variable))
		if existence := eval.BothExist(in.Existence(), x.Existence); existence != nil {
			exact, variables = false, variables.Union(existence.Inputs.Only(value.Variable))
		}
	}
	if !exact {
		return -1, variables
	}
	return count, variables
}

// findBlock returns the block at an address without instance keys, or nil, and the module that it is in.
func findBlock(node *graph.Node, address string) (*graph.Node, *config.Block) {
	if node.Module == nil {
		return nil, nil
	}
	if block := node.Module.ByAddress[address]; block != nil {
		return node, block
	}
	// The address goes on after a call: module.a.x.y.
	if names := strings.SplitN(address, ".", 3); len(names) == 3 && node.Called(names[0]+"."+names[1]) != nil {
		return findBlock(node.Called(names[0]+"."+names[1]), names[2])
	}
	return nil, nil
}
