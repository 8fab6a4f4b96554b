package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Context is what lies around an expression in its module, and gives it each, count and symbols.
type Context struct {
	// Block may be nil.
	Block *config.Block
	// Dynamics are the dynamic blocks around it, and Loops the for expressions, outermost first.
	Dynamics []*hclsyntax.Block
	Loops    []*hclsyntax.ForExpr
}

// At visits each scope in which the plan evaluates an expression: once for each instance of its block,
// and each element of what is around it. It returns the inputs that decide which scopes there are.
func (in *Instance) At(around Context, expr hclsyntax.Expression, visit func(*Scope)) value.Inputs {
	var deciding value.Inputs
	in.metered(expr, func() {
		deciding = in.eachScope(around.Block, around.Dynamics, func(s *Scope) { s.inLoops(around.Loops, visit) })
	})
	return deciding
}

// eachScope is At for a block, which may be nil, and some dynamic blocks in it.
func (in *Instance) eachScope(block *config.Block, dynamics []*hclsyntax.Block, visit func(*Scope)) value.Inputs {
	if len(dynamics) > 0 {
		content := in.contentOf(block, dynamics)
		for i := 0; i < len(content.scopes) && in.ev.budget >= 0; i++ {
			visit(content.scopes[i])
		}
		return content.deciding
	}
	if block == nil || in.ev.Phase == Validation {
		visit(in.Scope())
		return nil
	}
	x := in.Expand(block)
	for i := 0; i < x.Len() && in.ev.budget >= 0; i++ {
		s := x.Scope(i)
		if x.Existence != nil {
			doubtful := *s
			s, doubtful.Existence = &doubtful, BothExist(in.existence, x.Existence)
		}
		visit(s)
	}
	return x.Outcome.Inputs
}

// maxScopes bounds the values that Inside returns.
const maxScopes = 256

// Inside returns the value of an expression in each of its scopes. It also reports whether some
// value of an opaque input may make it fail.
func (in *Instance) Inside(around Context, expr hclsyntax.Expression) (values []*value.Value, mayFail bool) {
	in.At(around, expr, func(s *Scope) {
		if before := s.ev.mayFail; len(values) <= maxScopes {
			values = append(values, s.Value(expr))
			mayFail = mayFail || s.ev.mayFail != before
		}
	})
	if len(values) > maxScopes {
		return []*value.Value{value.UnsureAt(expr, value.TooManyInstances, "It is written for more instances than are looked at.")}, true
	}
	return values, mayFail
}

// inLoops enters some for expressions, outermost first, with every element, whatever their if clauses say.
func (s *Scope) inLoops(loops []*hclsyntax.ForExpr, visit func(*Scope)) {
	if len(loops) == 0 {
		visit(s)
		return
	}
	loop := loops[0]
	enter := func(key, element *value.Value) {
		s.with(loop.ValVar, element).with(loop.KeyVar, key).inLoops(loops[1:], visit)
	}
	for _, source := range s.Value(loop.CollExpr).Arms() {
		if !source.IsNull() && source.Kind != value.Failed && !s.eachElement(source, enter) {
			anything := value.UnsureAt(loop, value.UnknownType, "It is an element of a collection that is not known.")
			enter(anything, anything)
		}
	}
}

// eachElement visits the elements of a collection, and reports whether they can be told.
func (s *Scope) eachElement(collection *value.Value, visit func(key, element *value.Value)) bool {
	switch collection = collection.Expand(); {
	case collection.IsOpen():
		visit(collection.AnyElement())
	case collection.Kind != value.Composite || collection.Partial():
		return false
	default:
		for i := 0; i < collection.Len() && s.ev.budget >= 0; i++ {
			visit(collection.KeyAt(i), collection.Element(i))
		}
	}
	return true
}

// Reaches reports whether the plan may get to the arguments of a block, or with nil to the module's locals.
func (e *Evaluator) Reaches(node *graph.Node, block *config.Block) bool {
	return slices.ContainsFunc(e.Instances(node), func(in *Instance) bool {
		if block == nil || e.RepetitionArgument(block) == nil {
			return CanReplay(in.existence)
		}
		x := in.Expand(block)
		return x.Len() > 0 && CanReplay(BothExist(in.existence, x.Existence))
	})
}

// CanReplay reports whether an instance exists, or a replay could make it exist. It cannot where a
// file that we cannot read decides.
func CanReplay(existence *value.Value) bool {
	isUnread := func(input *value.Input) bool { return input.Unread }
	return existence == nil || existence.Kind != value.Unsure && !slices.ContainsFunc(existence.Inputs, isUnread)
}

// Argument is Value for a whole argument of a block, a local or an output. What the module remembers
// is not evaluated again.
func (s *Scope) Argument(block *config.Block, argument *hclsyntax.Attribute) *value.Value {
	var declared *memo
	switch module := s.in.Node.Module; {
	case block.Kind == config.LocalValue:
		declared = s.in.local(module.Locals[block.Name])
	case block.Kind == config.OutputValue && module.Outputs[block.Name].Expr == argument.Expr:
		declared = s.in.output(module.Outputs[block.Name])
	case block.Kind == config.Call && block.Body.Attributes[argument.Name] == argument:
		declared = s.callee(block).argument(argument)
	default:
		return s.Value(argument.Expr)
	}
	s.ev.depends |= declared.depends
	return declared.own
}

// callee returns the module instance that the scope of a call stands for.
func (s *Scope) callee(call *config.Block) *Instance {
	if s.ev.Phase == Validation {
		return s.ev.Validation(s.in.Node.Child(call))
	}
	return s.in.Expand(call).Child(s.Position())
}

// WithSelf returns the scope of a postcondition, in which self is the instance of the resource.
func (s *Scope) WithSelf(resource *config.Block) *Scope {
	if s.ev.Phase == Validation {
		return s
	}
	return s.with("self", s.ev.resources.Object(s.in.Expand(resource), s.Position()))
}

// WithChecked returns the scope of a variable's validation blocks. Even in the Validation phase they
// see the value that the call gives it.
func (s *Scope) WithChecked(variable *config.Variable) *Scope {
	in := s.in
	if s.ev.Phase != Validation || in.Node.Parent == nil {
		return s
	}
	checked := fatal(in.received(variable))
	return s.with("var", value.NewLazy(value.Lazy{
		Shape: value.Object, Keys: []string{variable.Name}, Fetch: func(int) *value.Value { return checked },
		Other: func(string) *value.Value { return value.NewUnknown(cty.DynamicVal, nil) },
	}))
}
