package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Position is an expression that a plan evaluates, other than one that decides a block's instances.
type Position struct {
	// Block stands in for a local, output or variable where the expression belongs to one.
	Block *Block
	// Around has the dynamic blocks in whose content the expression is, outermost first.
	Around []*hclsyntax.Block
	// Path leads from the block to Argument, such as ingress.description.
	Path     string
	Argument *hclsyntax.Attribute
	Role     Role
}

// Role is what the engine does with the value at a position.
type Role uint8

// The roles.
const (
	// Content is an argument, or the value of a local or output.
	Content Role = iota
	// DynamicForEach is the collection of a dynamic block.
	DynamicForEach
	// Test is the condition of a validation or precondition block, and ErrorMessage its message.
	Test
	ErrorMessage
	// Postcondition is the condition of one, which comes after the block's arguments.
	Postcondition
)

// Positions lists those of a module. It leaves out provisioners, which only an apply evaluates,
// import blocks, and arguments that cannot fail.
func Positions(module *Module) []Position { return Derived(module, findPositions) }

func findPositions(module *Module) []Position {
	var f positionFinder
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		if variable := module.Variables[name]; !variable.Broken && len(variable.Validations) > 0 {
			f.conditions(variable.Block(), "validation", variable.Validations)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.Locals)) {
		if local := module.Locals[name]; !local.Broken && !cannotFail(local.Expr) {
			f.add(&Block{Kind: LocalValue, Name: name, Address: "local." + name, Header: local.NameRange}, "value", local.Expr, Content)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.Outputs)) {
		if output := module.Outputs[name]; !output.Broken {
			block := output.Block()
			f.conditions(block, "precondition", output.Conditions)
			f.add(block, "value", output.Expr, Content)
		}
	}
	for _, block := range slices.Concat(module.Blocks, module.Standalone) {
		if !block.Broken && block.Kind != Import && block.Kind != BackendBlock {
			f.conditions(block, "precondition", block.Conditions)
			f.body(block, block.Body, nil, "")
		}
	}
	return f.found
}

// Block returns a block that stands in for the variable.
func (v *Variable) Block() *Block {
	return &Block{Kind: InputVariable, Name: v.Name, Address: "var." + v.Name, Header: v.Header}
}

// Block returns a block that stands in for the output.
func (o *Output) Block() *Block {
	return &Block{Kind: OutputValue, Name: o.Name, Address: "output." + o.Name, Header: o.Header, Conditions: o.Conditions}
}

// ArgumentOf makes an argument of an expression that is not written as one.
func ArgumentOf(name string, expr hclsyntax.Expression) *hclsyntax.Attribute {
	return &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: expr.Range(), NameRange: expr.StartRange()}
}

type positionFinder struct{ found []Position }

func (f *positionFinder) add(block *Block, path string, expr hclsyntax.Expression, role Role) {
	if expr != nil && (role == Test || role == Postcondition || !cannotFail(expr)) {
		f.found = append(f.found, Position{Block: block, Path: path, Argument: ArgumentOf(path, expr), Role: role})
	}
}

func (f *positionFinder) conditions(block *Block, kind string, conditions []Condition) {
	for _, condition := range conditions {
		switch {
		case block.Kind == Check:
			f.add(block, "assert.condition", condition.Test, Content)
		case condition.After && block.Kind == Managed:
			f.add(block, "postcondition.condition", condition.Test, Postcondition)
		case !condition.After:
			f.add(block, kind+".condition", condition.Test, Test)
			f.add(block, kind+".error_message", condition.Message, ErrorMessage)
		}
	}
}

func (f *positionFinder) body(block *Block, body *hclsyntax.Body, around []*hclsyntax.Block, prefix string) {
	first := len(f.found)
	for name, attribute := range body.Attributes {
		if !cannotFail(attribute.Expr) {
			f.found = append(f.found, Position{block, around, prefix + name, attribute, Content})
		}
	}
	slices.SortFunc(f.found[first:], func(a, b Position) int { return cmp.Compare(a.Path, b.Path) })
	for _, nested := range body.Blocks {
		if Iterator(nested) == "" {
			f.body(block, nested.Body, around, prefix+nested.Type+".")
			continue
		}
		forEach := nested.Body.Attributes["for_each"]
		if forEach == nil {
			continue
		}
		f.found = append(f.found, Position{block, around, prefix + nested.Labels[0] + ".for_each", forEach, DynamicForEach})
		for _, content := range nested.Body.Blocks {
			f.body(block, content.Body, append(slices.Clip(around), nested), prefix+nested.Labels[0]+".")
		}
	}
}

// cannotFail reports whether an expression has no error of its own, whatever its values are.
// Such are var.name, module.vpc, try(var.tags.team, null), and lists and objects of them.
func cannotFail(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return len(e.Traversal) == 1 || len(e.Traversal) == 2 && isNamespace(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "try" && !e.ExpandFinal && slices.ContainsFunc(e.Args, cannotFail)
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(e.Exprs, func(element hclsyntax.Expression) bool { return !cannotFail(element) })
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(e.Items, func(item hclsyntax.ObjectConsItem) bool {
			return !isWrittenKey(item.KeyExpr) || !cannotFail(item.ValueExpr)
		})
	}
	return IsLiteral(expr)
}

// isWrittenKey reports whether the key of an object is a name or a string, as in { a = 1, "b" = 2 }.
func isWrittenKey(expr hclsyntax.Expression) bool {
	key, ok := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || key.ForceNonLiteral {
		return false
	}
	text, isString := key.Wrapped.(*hclsyntax.TemplateExpr)
	return isString && text.IsStringLiteral() || hcl.ExprAsKeyword(key.Wrapped) != ""
}

// IsLiteral reports whether an expression is one written number, bool, null or string.
func IsLiteral(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return e.IsStringLiteral()
	}
	return false
}

func isNamespace(traversal hcl.Traversal) bool {
	root := traversal.RootName()
	return root == "var" || root == "local" || root == "each" || root == "count" || root == "module"
}
