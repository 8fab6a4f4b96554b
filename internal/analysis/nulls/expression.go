package nulls

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
)

// scope follows nulls through one expression.
type scope struct {
	*Flow
	node *graph.Node
	// block gives each.value its meaning. It may be nil.
	block   *config.Block
	symbols []symbol
	// tested has the references that an enclosing condition has shown not to be null.
	tested []hcl.Traversal
	// breaks is raised by an operation that may meet a null and cannot take one.
	breaks bool
}

type symbol struct {
	name  string
	splat *hclsyntax.AnonSymbolExpr
	holds Holds
}

func (s *scope) holds(expr hclsyntax.Expression) Holds {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return ofValue(e.Val)
	case *hclsyntax.ScopeTraversalExpr:
		h, used := s.named(e.Traversal)
		for ; used < len(e.Traversal); used++ {
			h = s.needed(s.unlessTested(h, e.Traversal[:used])).attribute(stepName(e.Traversal[used]))
		}
		return s.unlessTested(h, e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return s.relative(e)
	case *hclsyntax.IndexExpr:
		s.operand(e.Key)
		return s.operand(e.Collection).element()
	case *hclsyntax.SplatExpr:
		source := s.operand(e.Source)
		defer s.bind(symbol{splat: e.Item, holds: source.element().or(source.notNull())})()
		return s.holds(e.Each).collection()
	case *hclsyntax.AnonSymbolExpr:
		return s.symbols[slices.IndexFunc(s.symbols, func(sym symbol) bool { return sym.splat == e })].holds
	case *hclsyntax.ParenthesesExpr:
		return s.holds(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.holds(e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		marks := s.operand(e.Condition).plain()
		return marks.or(s.assuming(e.Condition, true, e.TrueResult)).or(s.assuming(e.Condition, false, e.FalseResult))
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	case *hclsyntax.ForExpr:
		return s.loop(e)
	case *hclsyntax.TupleConsExpr:
		var elements Holds
		for _, element := range e.Exprs {
			elements = elements.or(s.holds(element))
		}
		return elements.collection()
	case *hclsyntax.ObjectConsExpr:
		var items entries
		for _, item := range e.Items {
			items.add(writtenName(item.KeyExpr), s.holds(item.KeyExpr).plain().or(s.holds(item.ValueExpr)))
		}
		return items.holds()
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
			return s.holds(e.LHS).or(s.holds(e.RHS)).scalar()
		}
	}
	// What is left are operators, templates and keys.
	var operands Holds
	config.EachOperand(expr, func(operand hclsyntax.Expression) { operands = operands.or(s.operand(operand)) })
	return operands.scalar()
}

// passOn follows an expression whose value nothing asks about, and so only as far as an operation may break.
func (s *scope) passOn(expr hclsyntax.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if root := e.Traversal.RootName(); len(e.Traversal) == 2 && (root == "var" || root == "local") &&
			!slices.ContainsFunc(s.symbols, func(sym symbol) bool { return sym.name == root }) {
			return
		}
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TupleConsExpr:
		config.EachOperand(e, s.passOn)
		return
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			s.holds(item.KeyExpr)
			s.passOn(item.ValueExpr)
		}
		return
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "try" && len(e.Args) > 0 {
			s.passOn(e.Args[len(e.Args)-1])
			return
		}
	}
	s.holds(expr)
}

// operand follows an expression whose value must not be null.
func (s *scope) operand(expr hclsyntax.Expression) Holds { return s.needed(s.holds(expr)) }

func (s *scope) needed(h Holds) Holds {
	s.breaks = s.breaks || h.Null()
	return h
}

// bind adds symbols, and returns the function that takes them away.
func (s *scope) bind(symbols ...symbol) func() {
	outer := s.symbols
	s.symbols = append(slices.Clip(outer), symbols...)
	return func() { s.symbols = outer }
}

func (s *scope) loop(e *hclsyntax.ForExpr) Holds {
	source := s.operand(e.CollExpr)
	defer s.bind(symbol{name: e.KeyVar, holds: source.scalar()}, symbol{name: e.ValVar, holds: source.element()})()
	if e.CondExpr != nil {
		source = source.or(s.operand(e.CondExpr))
	}
	if e.KeyExpr != nil {
		source = source.or(s.needed(s.assuming(e.CondExpr, true, e.KeyExpr)))
	}
	elements := s.assuming(e.CondExpr, true, e.ValExpr).or(source.plain())
	if e.Group {
		elements = elements.collection()
	}
	return elements.collection()
}

// assuming follows an expression that is evaluated only when a test has some outcome.
func (s *scope) assuming(test hclsyntax.Expression, outcome bool, expr hclsyntax.Expression) Holds {
	outer := s.tested
	s.tested = eval.NotNullIf(test, outcome, slices.Clip(outer))
	h := s.holds(expr)
	s.tested = outer
	return h
}

func (s *scope) unlessTested(h Holds, reference hcl.Traversal) Holds {
	if h.Null() && slices.ContainsFunc(s.tested, func(tested hcl.Traversal) bool { return sameNames(tested, reference) }) {
		return h.notNull()
	}
	return h
}

func sameNames(a, b hcl.Traversal) bool {
	for i := range a {
		if name := config.NameAt(a, i); name == "" || name != config.NameAt(b, i) {
			return false
		}
	}
	return len(a) == len(b)
}

// named returns what the start of a traversal holds, and the number of steps that name it.
func (s *scope) named(traversal hcl.Traversal) (Holds, int) {
	root, name, module := traversal.RootName(), config.NameAt(traversal, 1), s.node.Module
	for _, sym := range slices.Backward(s.symbols) {
		if sym.name == root {
			return sym.holds, 1
		}
	}
	switch {
	case root == "var" && module.Variables[name] != nil:
		return s.variable(s.node, module.Variables[name]), 2
	case root == "local" && module.Locals[name] != nil:
		return s.local(s.node, module.Locals[name]), 2
	case root == "each" && name == "value" && s.block != nil && s.block.ForEach != nil:
		return s.argument(scope{Flow: s.Flow, node: s.node}, s.block.ForEach).element(), 2
	case root == "each" || root == "count" || root == "path":
		return Holds{scalars: 1}, 2
	}
	block, used := graph.BlockOf(module, traversal)
	if block == nil {
		return Holds{}, len(traversal)
	}
	repeated := block.Count != nil || block.ForEach != nil
	if repeated {
		used++
	}
	if attribute := config.NameAt(traversal, used); attribute != "" {
		s.breaks = s.breaks || block.Enabled != nil // a block that is not enabled is null
		return s.attribute(s.node, block, attribute), used + 1
	}
	h := s.attribute(s.node, block, "")
	if block.Enabled != nil {
		h = h.with(null)
	}
	if used > len(traversal) {
		return h.collection(), len(traversal)
	}
	return h, used
}

// relative keeps the attributes of block[key].name apart, as those of block.name are.
func (s *scope) relative(e *hclsyntax.RelativeTraversalExpr) Holds {
	steps, h, found := e.Traversal, Holds{}, false
	if index, ok := e.Source.(*hclsyntax.IndexExpr); ok {
		if whole, ok := index.Collection.(*hclsyntax.ScopeTraversalExpr); ok {
			block, used := graph.BlockOf(s.node.Module, whole.Traversal)
			if found = block != nil && used == len(whole.Traversal) && (block.Count != nil || block.ForEach != nil); found {
				s.operand(index.Key)
				steps, h = steps[1:], s.attribute(s.node, block, stepName(steps[0]))
			}
		}
	}
	if !found {
		h = s.holds(e.Source)
	}
	for _, step := range steps {
		h = s.needed(h).attribute(stepName(step))
	}
	return h
}

// stepName returns the name that a step takes out, or "" for a number.
func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return textOf(step.Key)
	}
	return ""
}

// writtenName returns a key that is written out, or "".
func writtenName(key hclsyntax.Expression) string {
	switch e := key.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name, ok := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); ok && len(name.Traversal) == 1 && !e.ForceNonLiteral {
			return name.Traversal.RootName()
		}
		return writtenName(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return textOf(e.Parts[0].(*hclsyntax.LiteralValueExpr).Val)
		}
	}
	return ""
}

func textOf(v cty.Value) string {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return ""
	}
	return v.AsString()
}
