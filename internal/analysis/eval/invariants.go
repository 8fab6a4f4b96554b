package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// invariants holds what is the same in every round of a for expression and of those inside it,
// so that contains(keys(local.all), name) does not make the loop quadratic. It lives as long as the loop.
type invariants struct {
	// symbolReads counts the references to symbols. What makes none is invariant.
	symbolReads int
	values      map[hclsyntax.Expression]*value.Value
	members     map[*value.Value]*members
}

// members has the strings of a known list, for quick lookup. from has the list's marks and inputs.
type members struct {
	texts map[string]bool
	from  *value.Value
}

const (
	// minRounds is the length of a loop from which invariants are worth keeping.
	minRounds = 16
	// minIndexed is the size of a list from which its members are.
	minIndexed = 32
)

// looping returns the scope for the rounds of a loop.
func (s *Scope) looping(rounds int) *Scope {
	if s.invariants != nil || rounds < minRounds {
		return s
	}
	inner := *s
	inner.invariants = &invariants{values: map[hclsyntax.Expression]*value.Value{}, members: map[*value.Value]*members{}}
	return &inner
}

func (s *Scope) readsSymbol(expr hclsyntax.Expression) bool {
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	for sym := s.symbols; ok && sym != nil; sym = sym.outer {
		if sym.name == reference.Traversal.RootName() {
			return true
		}
	}
	_, isSplatItem := expr.(*hclsyntax.AnonSymbolExpr)
	return isSplatItem
}

// hoisted evaluates an expression in a loop, only once if it yields a constant collection without reading a symbol.
func (s *Scope) hoisted(expr hclsyntax.Expression) *value.Value {
	kept := s.invariants
	if kept == nil {
		return s.dispatch(expr)
	}
	if s.readsSymbol(expr) {
		kept.symbolReads++
		return s.dispatch(expr)
	}
	if v := kept.values[expr]; v != nil {
		return v
	}
	reads, risks := kept.symbolReads, s.ev.mayFail
	v := s.dispatch(expr)
	if kept.symbolReads == reads && s.ev.mayFail == risks && v.Shape() != value.Scalar && v.Constant() {
		kept.values[expr] = v
	}
	return v
}

// contains looks a string up in a long, constant list. It returns nil for anything else.
func (c *call) contains(list, wanted *value.Value) *value.Value {
	if c.scope.invariants == nil || !wanted.IsKnown(cty.String) || list.Size() < minIndexed || !list.Shape().Sequence() ||
		!list.Constant() || (list.Traits()|wanted.Traits())&value.MarkedPart != 0 {
		return nil
	}
	index := c.scope.invariants.members[list]
	if index == nil {
		if gap := c.scope.ev.Spend(list.Size()/2, c.expr); gap != nil {
			return value.NewUnsure(gap)
		}
		survey := value.Examine(list)
		index = &members{map[string]bool{}, unmarked.WithMarks(survey.Marks).WithInputs(survey.Inputs)}
		for _, element := range list.Bare().Elements() {
			if element.IsKnown(cty.String) {
				index.texts[element.Text()] = true
			}
		}
		c.scope.invariants.members[list] = index
	}
	return value.Of(cty.BoolVal(index.texts[wanted.Text()])).SelectedBy(index.from).SelectedBy(wanted)
}
