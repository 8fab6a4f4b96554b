package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// origins is a set of the kinds of expression at which an unstable value begins.
type origins uint8

const (
	// ofPlace depends on where the engine runs.
	ofPlace origins = 1 << iota
	// ofContent reads a file, and ofExistence asks whether files exist.
	ofContent
	ofExistence
)

func originOf(expr hclsyntax.Expression) origins {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if e.Traversal.RootName() == "path" && config.NameAt(e.Traversal, 1) == "cwd" {
			return ofPlace
		}
	case *hclsyntax.FunctionCallExpr:
		switch name := strings.TrimPrefix(e.Name, "core::"); {
		case name == "abspath" || name == "pathexpand":
			return ofPlace
		case name == "fileexists" || name == "fileset":
			return ofExistence
		case funcs.ReadsFile(name):
			return ofContent
		case (name == "try" || name == "can") && slices.ContainsFunc(e.Args, readsFile):
			return ofExistence
		}
	}
	return 0
}

func readsFile(expr hclsyntax.Expression) bool {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	found := isCall && funcs.ReadsFile(strings.TrimPrefix(call.Name, "core::"))
	config.EachOperand(expr, func(operand hclsyntax.Expression) { found = found || readsFile(operand) })
	return found
}

// eachCarrier visits the operands whose values can end up in the result. A path only finds its file.
func eachCarrier(expr hclsyntax.Expression, visit func(hclsyntax.Expression)) {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(call.Args) == 0 || !funcs.ReadsFile(call.Name) {
		config.EachOperand(expr, visit)
		return
	}
	for _, argument := range call.Args[1:] {
		visit(argument)
	}
}

// origin is an expression at which an unstable value may begin, in a declaration.
type origin struct {
	kind origins
	expr hclsyntax.Expression
	in   addrs.Name
}

func findOrigins(module *config.Module) []origin {
	var found []origin
	var in addrs.Name
	var visit func(hclsyntax.Expression)
	visit = func(expr hclsyntax.Expression) {
		if kind := originOf(expr); kind != 0 {
			found = append(found, origin{kind, expr, in})
		}
		eachCarrier(expr, visit)
	}
	for name, local := range module.Locals {
		in = addrs.Name{Kind: addrs.Local, Name: name}
		visit(local.Expr)
	}
	for name, output := range module.Outputs {
		in = addrs.Name{Kind: addrs.Output, Name: name}
		visit(output.Expr)
	}
	for _, block := range module.Blocks {
		if block.ForEach != nil {
			in = addrs.Name{Kind: addrs.Instances, Name: block.Address}
			visit(block.ForEach.Expr)
		}
		if block.Kind != config.Call {
			in = addrs.Of(block)
			config.EachArgument(block.Body, visit)
			continue
		}
		for name, argument := range block.Body.Attributes {
			in = addrs.Name{Kind: addrs.Argument, Name: block.Address, Part: name}
			visit(argument.Expr)
		}
	}
	return found
}

// namesPlace is false for a module whose text has no origin ofPlace, as is true of most. To search the
// text is far quicker than to walk its syntax.
type namesPlace bool

func mayNamePlace(module *config.Module) namesPlace {
	for _, file := range module.Files {
		for _, word := range []string{"cwd", "abspath", "pathexpand"} {
			if bytes.Contains(file.Text, []byte(word)) {
				return true
			}
		}
	}
	return false
}

// originReach returns the declarations that an unstable value can flow into, and the number of
// expressions that depend on where the engine runs. Files count only for the wanted kinds.
func originReach(p *plan.Plan, wanted origins) (*graph.Reach, int) {
	// A resource's attributes are the provider's, whatever its arguments were.
	reach := &graph.Reach{Stop: func(v graph.Vertex) bool { return v.Kind == addrs.Block }}
	places := map[hclsyntax.Expression]bool{}
	p.EachCoveredModule(func(node *graph.Node) {
		if wanted == 0 && !config.Derived(node.Module, mayNamePlace) {
			return
		}
		for _, o := range config.Derived(node.Module, findOrigins) {
			if o.kind == ofPlace && dependsOnPlace(p, node, o.expr) {
				places[o.expr] = true
			} else if o.kind&wanted == 0 {
				continue
			}
			reach.Add(graph.Vertex{Node: node, Name: o.in})
		}
	})
	return reach, len(places)
}

// dependsOnPlace rules out the many calls of pathexpand that are given a path without a ~.
func dependsOnPlace(p *plan.Plan, node *graph.Node, expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(p.Next.Instances(node), func(in *eval.Instance) bool {
		v := in.Evaluate(expr)
		return v.Kind == value.Unsure || len(v.Inputs.Only(value.WorkingDir)) > 0 // it is unsure of a loop's symbols
	})
}
