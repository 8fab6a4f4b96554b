package eval

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
)

// Shared has the values that the environments of one root have in common. Given
//
//	locals { dns = merge(local.defaults, try(var.network.dns, {})) }
//
// the first environment that leaves var.network alone evaluates local.dns. The others only check that
// local.defaults and var.network are the same for them. It is safe for concurrent use.
type Shared struct{ results sync.Map }

type sharedKey struct {
	node     *graph.Node
	expr     hclsyntax.Expression
	engine   dialect.Engine
	compared bool
}

// derivation is the evaluation of one declaration. An expression is a function of what it refers to, so
// the result holds wherever the references have the same values.
type derivation struct {
	references []reference
	result     *value.Value
	// steps and depends leave out what the references brought, which is in inherited.
	steps              int
	depends, inherited dependence
}

// reference is one that an evaluation followed. In var.network.dns, whole is var.network and part is its dns.
type reference struct {
	expr        *hclsyntax.ScopeTraversalExpr
	name        addrs.Name
	used        int
	whole, part *value.Value
}

// shared is Value for the expression of a local, an output or a call's argument.
func (s *Scope) shared(expr hclsyntax.Expression) *value.Value {
	if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference {
		return s.Value(expr) // to check it would take as long
	}
	return s.reusing(expr, func(s *Scope) *value.Value { return s.Value(expr) })
}

// reusing takes the value of an expression from another environment if it can, and else evaluates it.
// Both count as the same steps, so that no result depends on which environment came first.
func (s *Scope) reusing(expr hclsyntax.Expression, evaluate func(*Scope) *value.Value) *value.Value {
	e := s.ev
	if e.World.Shared == nil || e.Phase != Plan {
		return evaluate(s)
	}
	key := sharedKey{s.in.Node, expr, e.Engine, e.Compared}
	known, isKnown := e.World.Shared.results.Load(key)
	if d, _ := known.(*derivation); isKnown && d.steps <= e.budget && !slices.ContainsFunc(d.references, s.differs) {
		e.depends |= d.depends
		e.Spend(d.steps, expr)
		return d.result
	}

	d, inner, outer := &derivation{steps: e.budget}, *s, e.depends
	inner.deriving, e.depends = d, 0
	d.result = evaluate(&inner)
	isShared := e.depends&onRoot == 0 && len(e.World.limits) == 0 && !e.World.stopped && d.isFromCode()
	d.steps, d.depends = d.steps-e.budget, e.depends
	e.depends |= outer | d.inherited
	if isShared && !isKnown {
		d.freeze()
		e.World.Shared.results.LoadOrStore(key, d)
	}
	return d.result
}

// follow evaluates a reference, and notes what it gave.
func (d *derivation) follow(s *Scope, expr *hclsyntax.ScopeTraversalExpr) *value.Value {
	budget, depends := s.ev.budget, s.ev.depends
	s.ev.depends = 0
	r := reference{expr: expr}
	r.name, _ = addrs.Parse(expr.Traversal)
	r.whole, r.used = s.resolve(expr)
	r.part = s.traverse(r.whole, expr.Traversal, r.used)
	d.references = append(d.references, r)
	d.steps -= budget - s.ev.budget
	d.inherited, s.ev.depends = d.inherited|s.ev.depends, depends
	return r.part
}

// differs reports whether a reference has another value here than it had.
func (s *Scope) differs(r reference) bool {
	whole := s.named(r.name, r.expr)
	if r.whole != nil {
		return !whole.Same(r.whole)
	}
	return whole == nil || !s.traverse(whole, r.expr.Traversal, r.used).Same(r.part)
}

// isFromCode reports whether other environments may have the same references and result. Of each
// reference it keeps the whole if that is FromCode, and else the part.
func (d *derivation) isFromCode() bool {
	if !d.result.Constant() {
		return false
	}
	for i := range d.references {
		switch r := &d.references[i]; {
		case r.whole.FromCode():
			r.part = nil
		case r.part.FromCode():
			r.whole = nil
		default:
			return false
		}
	}
	d.result.Complete()
	return d.result.FromCode()
}

func (d *derivation) freeze() {
	d.references = slices.CompactFunc(d.references, func(a, b reference) bool { return a.name == b.name && a.whole != nil && b.whole != nil })
	for i, r := range d.references {
		d.references[i].whole, d.references[i].part = r.whole.Frozen(), r.part.Frozen()
	}
	d.result = d.result.Frozen()
}
