package rules

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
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

// written has the origins in a module: their kinds, and the expressions that are ofPlace.
type written struct {
	kinds  origins
	places []hclsyntax.Expression
}

var originsIn = config.Derived(func(module *config.Module) written {
	var found written
	var visit func(hclsyntax.Expression)
	visit = func(expr hclsyntax.Expression) {
		kind := originOf(expr)
		if found.kinds |= kind; kind == ofPlace {
			found.places = append(found.places, expr)
		}
		eachCarrier(expr, visit)
	}
	for _, local := range module.Locals {
		visit(local.Expr)
	}
	for _, output := range module.Outputs {
		visit(output.Expr)
	}
	for _, block := range module.Blocks {
		config.EachArgument(block.Body, visit)
		if block.ForEach != nil {
			visit(block.ForEach.Expr)
		}
	}
	return found
})

// namesPlace spares most modules the search for such origins.
var namesPlace = config.Derived(func(module *config.Module) bool {
	return slices.ContainsFunc(module.Files, func(file *source.File) bool {
		return bytes.Contains(file.Text, []byte("abspath")) || bytes.Contains(file.Text, []byte("pathexpand")) || bytes.Contains(file.Text, []byte("cwd"))
	})
})

// placesIn lists the expressions of a module that depend on where the engine runs. Most calls of
// pathexpand are given a path without a ~, and so do not.
func (r reach) placesIn(node *eval.Node) []hclsyntax.Expression {
	places, known := r.places[node]
	if !known && namesPlace(node.Module) {
		places = slices.DeleteFunc(slices.Clone(originsIn(node.Module).places), func(expr hclsyntax.Expression) bool {
			return !slices.ContainsFunc(r.next.Instances(node), func(in *eval.Instance) bool {
				v := in.Evaluate(expr)
				return v.Kind == value.Unsure || len(v.Inputs.Only(value.Place)) > 0 // it is unsure of a loop's symbols
			})
		})
	}
	r.places[node] = places
	return places
}

// reach tells which expressions an origin can reach by references. Only values say whether it
// does, but to evaluate every argument of every resource would cost more than all the counts do.
type reach struct {
	next *eval.Evaluator
	// wanted has the kinds that count wherever they are, and places the others, by module.
	wanted origins
	places map[*eval.Node][]hclsyntax.Expression
	// known is keyed by a variable, local or output, or by nil for a module with all that it calls.
	known map[declared]bool
}

type declared struct {
	node        *eval.Node
	declaration any
}

// remember takes a declaration that refers to itself to be out of reach.
func (r reach) remember(node *eval.Node, declaration any, decide func() bool) bool {
	key := declared{node, declaration}
	if _, ok := r.known[key]; !ok {
		r.known[key] = false
		r.known[key] = decide()
	}
	return r.known[key]
}

// module reports whether anything in a module is within reach.
func (r reach) module(node *eval.Node) bool {
	if node.Module == nil || r.beginsIn(node) {
		return node.Module != nil
	}
	return node.Parent != nil && r.remember(node, node.Call, func() bool {
		return r.module(node.Parent) && len(r.arguments(node.Parent, node.Call)) > 0
	})
}

func (r reach) beginsIn(node *eval.Node) bool {
	return node.Module != nil && r.remember(node, nil, func() bool {
		return len(r.placesIn(node)) > 0 || r.wanted != 0 && originsIn(node.Module).kinds&r.wanted != 0 ||
			slices.ContainsFunc(node.Module.Blocks, func(b *config.Block) bool { return b.Kind == config.Call && r.beginsIn(node.Child(b)) })
	})
}

// arguments lists the arguments and nested blocks of a block that are within reach.
func (r reach) arguments(node *eval.Node, block *config.Block) []string {
	return slices.DeleteFunc(eval.ArgumentNames(block.Body), func(name string) bool { return !r.argument(node, block, name) })
}

func (r reach) argument(node *eval.Node, block *config.Block, name string) (reached bool) {
	visit := func(expr hclsyntax.Expression) { reached = reached || r.expression(node, block, expr) }
	if attribute := block.Body.Attributes[name]; attribute != nil {
		visit(attribute.Expr)
	}
	for _, nested := range block.Body.Blocks {
		if nested.Type == name || slices.Contains(nested.Labels, name) {
			config.EachArgument(nested.Body, visit)
		}
	}
	return reached
}

// expression is given the block that the expression is an argument of, or nil.
func (r reach) expression(node *eval.Node, block *config.Block, expr hclsyntax.Expression) bool {
	origin := originOf(expr)
	reached := origin&r.wanted != 0 || origin == ofPlace && slices.Contains(r.placesIn(node), expr)
	if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		return reached || r.reference(node, block, reference.Traversal)
	}
	eachCarrier(expr, func(operand hclsyntax.Expression) { reached = reached || r.expression(node, block, operand) })
	return reached
}

func (r reach) reference(node *eval.Node, block *config.Block, traversal hcl.Traversal) bool {
	switch name := config.NameAt(traversal, 1); traversal.RootName() {
	case "each":
		return block != nil && block.ForEach != nil && r.remember(node, block.ForEach, func() bool { return r.expression(node, nil, block.ForEach.Expr) })
	case "local":
		local := node.Module.Locals[name]
		return local != nil && r.remember(node, local, func() bool { return r.expression(node, nil, local.Expr) })
	case "var":
		variable := node.Module.Variables[name]
		return variable != nil && node.Parent != nil && r.remember(node, variable, func() bool { return r.argument(node.Parent, node.Call, name) })
	case "module":
		call := node.Module.ByAddress["module."+name]
		return call != nil && r.output(node.Child(call), config.NameAt(traversal, 2))
	}
	return false
}

// output looks at every output, unless the name is that of one.
func (r reach) output(node *eval.Node, name string) bool {
	if node.Module == nil {
		return false
	}
	if output := node.Module.Outputs[name]; output != nil {
		return r.remember(node, output, func() bool { return r.expression(node, nil, output.Expr) })
	}
	return slices.ContainsFunc(slices.Sorted(maps.Keys(node.Module.Outputs)), func(name string) bool { return r.output(node, name) })
}
