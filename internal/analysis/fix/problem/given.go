package problem

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/syntax"
)

// Test asks whether a value is given: x != null, x == "", length(x) > 0, x != "none", or a run of
// these such as x != null && x != "".
type Test struct {
	Span    hcl.Range
	Subject hclsyntax.Expression
	checks  []check
	// Positive means that the test is true for a value that is given.
	Positive bool
}

// check is one way for a value not to be given: it is a constant, or its length is zero.
type check struct {
	absent cty.Value
	// byLength ignores absent. tried means try(length(x), 0), which takes null too.
	byLength, tried bool
	// isSentinel means that absent only stands in for null, and is no keyword that callers pass.
	isSentinel bool
}

var (
	notNull  = check{absent: cty.NullVal(cty.String)}
	notEmpty = check{absent: cty.StringVal("")}
)

// TestAt returns the test that a comparison is part of, or nil.
func (p *Problem) TestAt(expr hclsyntax.Expression) *Test {
	t := SimpleTest(expr)
	if t == nil {
		return nil
	}
	joiner := hclsyntax.OpLogicalOr
	if t.Positive {
		joiner = hclsyntax.OpLogicalAnd
	}
	_, self := p.Outer(expr)
	top := self
	for {
		parent, ok := p.Parent(top).(*hclsyntax.BinaryOpExpr)
		if !ok || parent.Op != joiner {
			break
		}
		top = parent
	}
	run := syntax.Operands(top, joiner)
	alike := func(i int) bool {
		other := SimpleTest(run[i])
		return other != nil && other.Positive == t.Positive && p.Text(other.Subject) == p.Text(t.Subject)
	}
	first := slices.Index(run, self)
	last := first
	for first > 0 && alike(first-1) {
		first--
	}
	for last+1 < len(run) && alike(last+1) {
		last++
	}
	if first < last {
		t.Span, t.checks = hcl.RangeBetween(run[first].Range(), run[last].Range()), nil
		for _, part := range run[first : last+1] {
			t.checks = append(t.checks, SimpleTest(part).checks...)
		}
	}
	return t
}

// SimpleTest returns the test that one comparison is, or nil.
func SimpleTest(expr hclsyntax.Expression) *Test {
	binary, ok := syntax.Bare(expr).(*hclsyntax.BinaryOpExpr)
	if !ok {
		return nil
	}
	op, subject, other := binary.Op, syntax.Bare(binary.LHS), binary.RHS
	equality := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	if _, reversed := syntax.Constant(subject); reversed && equality {
		subject, other = syntax.Bare(other), subject
	}
	limit, ok := syntax.Constant(other)
	if !ok {
		return nil
	}
	length, try := syntax.CallOf(subject, "length"), syntax.CallOf(subject, "try")
	if try != nil && len(try.Args) == 2 && syntax.IsZero(try.Args[1]) {
		length = syntax.CallOf(try.Args[0], "length")
	}
	if length != nil {
		zero, unit := limit.RawEquals(cty.Zero), limit.RawEquals(cty.NumberIntVal(1))
		given := zero && (op == hclsyntax.OpGreaterThan || op == hclsyntax.OpNotEqual) ||
			unit && op == hclsyntax.OpGreaterThanOrEqual
		missing := zero && op == hclsyntax.OpEqual || unit && op == hclsyntax.OpLessThan
		if !given && !missing {
			return nil
		}
		return &Test{binary.Range(), syntax.Bare(length.Args[0]),
			[]check{{absent: cty.StringVal(""), byLength: true, tried: try != nil}}, given}
	}
	if !equality || !limit.IsNull() && limit.Type() != cty.String {
		return nil
	}
	checks := []check{{absent: limit}}
	// coalesce(x, "none") != "none" asks whether x is given.
	if call := syntax.CallOf(subject, "coalesce"); call != nil && len(call.Args) == 2 && !limit.IsNull() {
		if sentinel, ok := syntax.Constant(call.Args[1]); ok && sentinel.RawEquals(limit) {
			subject, checks = syntax.Bare(call.Args[0]), []check{notNull, notEmpty, {absent: limit, isSentinel: true}}
		}
	}
	return &Test{binary.Range(), subject, checks, op == hclsyntax.OpNotEqual}
}

// TestOn returns the test that an expression is the subject of, or nil.
func (p *Problem) TestOn(subject hclsyntax.Expression) *Test {
	parent, _ := p.Outer(subject)
	for {
		call, ok := parent.(*hclsyntax.FunctionCallExpr)
		if !ok {
			break
		}
		parent, _ = p.Outer(call)
	}
	if comparison, ok := parent.(*hclsyntax.BinaryOpExpr); ok {
		if t := p.TestAt(comparison); t != nil && t.Subject == subject {
			return t
		}
	}
	return nil
}

// Given is the text of the positive form of the test, on another subject.
func (t *Test) Given(subject syntax.Code) syntax.Code {
	parts := make([]syntax.Code, len(t.checks))
	for i, c := range t.checks {
		switch {
		case c.tried:
			parts[i] = syntax.Positive(syntax.Call("try", syntax.Call("length", subject), syntax.Literal(cty.Zero)))
		case c.byLength:
			parts[i] = syntax.Positive(syntax.Call("length", subject))
		default:
			parts[i] = syntax.Binary(subject, hclsyntax.OpNotEqual, syntax.Literal(c.absent))
		}
	}
	return syntax.AllOf(parts...)
}

// Holds says whether a constant counts as given. It reports false if the test fails on it.
func (t *Test) Holds(v cty.Value) (given, ok bool) {
	for _, c := range t.checks {
		switch {
		case c.byLength && v.IsNull():
			return false, c.tried
		case c.byLength && v.CanIterateElements() && v.LengthInt() == 0, v.IsNull() && c.absent.IsNull(), v.RawEquals(c.absent):
			return false, true
		}
	}
	return true, true
}

// Keyword returns a constant other than null and "" that the test singles out, or "".
func (t *Test) Keyword() string {
	for _, c := range t.checks {
		if !c.absent.IsNull() && c.absent.AsString() != "" && !c.isSentinel {
			return c.absent.AsString()
		}
	}
	return ""
}

// ByLength reports whether the test looks at a length.
func (t *Test) ByLength() bool {
	return slices.ContainsFunc(t.checks, func(c check) bool { return c.byLength })
}

// KeptByCompact is the test that compact applies to each element.
func KeptByCompact(element hclsyntax.Expression) *Test {
	return &Test{Subject: element, Positive: true, checks: []check{notNull, notEmpty}}
}

// NotNull is the test x != null.
func NotNull(subject hclsyntax.Expression) *Test {
	return &Test{Subject: subject, Positive: true, checks: []check{notNull}}
}

// ChecksNullFirst reports whether the test starts by comparing with null.
func (t *Test) ChecksNullFirst() bool { return t.checks[0].absent.IsNull() }

// OnlyChecksNull reports whether the test is x != null or x == null.
func (t *Test) OnlyChecksNull() bool { return len(t.checks) == 1 && t.ChecksNullFirst() }

// BeforeDefault returns the test as it applies to a value before a default takes the place of null.
func (t *Test) BeforeDefault(fallback cty.Value) *Test {
	outside := *t
	outside.checks = slices.DeleteFunc(slices.Clone(t.checks), func(c check) bool { return c.absent.IsNull() })
	if given, _ := t.Holds(fallback); !given {
		outside.checks = slices.Insert(outside.checks, 0, notNull)
	}
	return &outside
}
