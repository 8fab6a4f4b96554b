package analysis

import (
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

type cursor struct {
	path   string
	offset int
}

func (c cursor) in(span hcl.Range) bool {
	return span.Filename == c.path && span.Start.Byte <= c.offset && c.offset <= span.End.Byte
}

// subject is what a hover tells of: a declaration, or an expression.
type subject struct {
	at   hcl.Range
	name string
	// owner is the module in whose instances it is looked at.
	owner *graph.Node
	// values evaluates it in one instance of the module. For a data source it gives what defers each read.
	values func(*eval.Instance) []*value.Value
	isData bool
	// variable is set if the subject is a whole input variable.
	variable *config.Variable
}

func single(evaluate func(*eval.Instance) *value.Value) func(*eval.Instance) []*value.Value {
	return func(in *eval.Instance) []*value.Value { return []*value.Value{evaluate(in)} }
}

func variableSubject(at hcl.Range, owner *graph.Node, variable *config.Variable) *subject {
	return &subject{
		at: at, name: "var." + variable.Name, owner: owner, variable: variable,
		values: single(func(in *eval.Instance) *value.Value { return in.Variable(variable) }),
	}
}

// subjectAt returns nil if there is nothing to tell at the cursor.
func subjectAt(node *graph.Node, c cursor) *subject {
	for _, variable := range node.Module.Variables {
		if c.in(variable.Header) && !variable.Broken {
			return variableSubject(variable.Header, node, variable)
		}
	}
	for _, local := range node.Module.Locals {
		if c.in(local.NameRange) {
			values := single(func(in *eval.Instance) *value.Value { return in.Local(local) })
			return &subject{at: local.NameRange, name: "local." + local.Name, owner: node, values: values}
		}
	}
	for _, output := range node.Module.Outputs {
		if c.in(output.Header) {
			values := single(func(in *eval.Instance) *value.Value { return in.Output(output) })
			return &subject{at: output.Header, name: "output " + output.Name, owner: node, values: values}
		}
	}
	around := surroundingsAt(node.Module, c)
	if around.block != nil {
		if s := blockSubject(node, around.block, c); s != nil {
			return s
		}
	}
	return around.subject(node, c)
}

// blockSubject is for the header of a data source or module call, and for the name of a call's argument.
func blockSubject(node *graph.Node, block *config.Block, c cursor) *subject {
	switch {
	case block.Kind == config.Data && c.in(block.Header):
		values := func(in *eval.Instance) []*value.Value { return resource.Deferrals(in, block) }
		return &subject{at: block.Header, name: block.Address, owner: node, values: values, isData: true}
	case block.Kind == config.Call && c.in(block.Header):
		outputs := &hclsyntax.ScopeTraversalExpr{SrcRange: block.Header, Traversal: hcl.Traversal{
			hcl.TraverseRoot{Name: "module", SrcRange: block.Header},
			hcl.TraverseAttr{Name: block.Name, SrcRange: block.Header},
		}}
		return surroundings{}.expressionSubject(node, block.Header, block.Address, outputs)
	case block.Kind == config.Call:
		for name, argument := range block.Body.Attributes {
			if !c.in(argument.NameRange) {
				continue
			}
			if child := node.Child(block); child.Module != nil && child.Module.Variables[name] != nil {
				return variableSubject(argument.NameRange, child, child.Module.Variables[name])
			}
		}
	}
	return nil
}

// subject picks the innermost expression at the cursor. The name of an argument or object attribute
// stands for its value, and the header of a dynamic block for its for_each.
func (around surroundings) subject(node *graph.Node, c cursor) *subject {
	if len(around.nodes) == 0 {
		return nil
	}
	file := plan.FileOf(node.Module, c.path)
	switch inner := around.nodes[len(around.nodes)-1].(type) {
	case *hclsyntax.Block:
		if forEach := dynamicForEach(inner); forEach != nil && c.in(inner.DefRange()) {
			return around.expressionSubject(node, inner.DefRange(), `dynamic "`+inner.Labels[0]+`"`, forEach)
		}
	case *hclsyntax.Attribute:
		// The verdict on a count or for_each tells its value already.
		if c.in(inner.NameRange) && !around.repeats(inner.Range()) {
			return around.expressionSubject(node, inner.NameRange, inner.Name, inner.Expr)
		}
	case *hclsyntax.ScopeTraversalExpr:
		name := string(file.Slice(inner.SrcRange))
		variable := node.Module.Variables[strings.TrimPrefix(name, "var.")]
		switch root := inner.Traversal.RootName(); {
		case root == "var" && variable != nil:
			return variableSubject(inner.SrcRange, node, variable)
		case root != "path": // which differs from machine to machine, and is always known
			return around.expressionSubject(node, inner.SrcRange, name, inner)
		}
	case *hclsyntax.FunctionCallExpr:
		return around.expressionSubject(node, inner.NameRange, inner.Name+"(…)", inner)
	case hclsyntax.Expression:
		if item, name := keyAt(inner, c); item != nil {
			return around.expressionSubject(node, item.KeyExpr.Range(), name, item.ValueExpr)
		}
		if c.offset < len(file.Text) && !unicode.IsSpace(rune(file.Text[c.offset])) {
			return around.expressionSubject(node, inner.Range(), "This expression", inner)
		}
	}
	return nil
}

// keyAt returns the attribute of an object whose bare name is at the cursor, or nil.
func keyAt(expr hclsyntax.Expression, c cursor) (item *hclsyntax.ObjectConsItem, name string) {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		for i, item := range object.Items {
			if name := hcl.ExprAsKeyword(item.KeyExpr); name != "" && c.in(item.KeyExpr.Range()) {
				return &object.Items[i], name
			}
		}
	}
	return nil, ""
}

// expressionSubject returns nil for an expression that shows its own value, and for one with a name
// that has no value, as in provider = aws.west.
func (around surroundings) expressionSubject(node *graph.Node, at hcl.Range, name string, expr hclsyntax.Expression) *subject {
	context, ok := around.context(node.Module, expr)
	if !ok || isWrittenOut(expr) {
		return nil
	}
	return &subject{at: at, name: name, owner: node, values: func(in *eval.Instance) []*value.Value {
		values, _ := in.Inside(context, expr)
		return values
	}}
}

// isWrittenOut reports whether an expression is a literal, or a list or object of literals.
func isWrittenOut(expr hclsyntax.Expression) bool {
	written := true
	_ = hclsyntax.VisitAll(expr, func(part hclsyntax.Node) hcl.Diagnostics {
		switch part.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr,
			*hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		default:
			written = false
		}
		return nil
	})
	return written
}
