package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// test asks whether a value is given: x != null, x == "", length(x) > 0, x != "none", or a run of
// these such as x != null && x != "".
type test struct {
	span    hcl.Range
	subject hclsyntax.Expression
	checks  []check
	// positive means that the test is true for a value that is given.
	positive bool
}

// check is one way for a value not to be given: it is a constant, or its length is zero.
type check struct {
	absent cty.Value
	// text is the constant as written, and empty for a check of the length.
	text string
	// tried means try(length(x), 0), which takes null too.
	tried bool
}

var (
	notNull  = check{absent: cty.NullVal(cty.String), text: "null"}
	notEmpty = check{absent: cty.StringVal(""), text: `""`}
)

// testAt returns the test that a comparison is part of, or nil.
func (p *problem) testAt(expr hclsyntax.Expression) *test {
	t := p.simpleTest(expr)
	if t == nil {
		return nil
	}
	joiner := hclsyntax.OpLogicalOr
	if t.positive {
		joiner = hclsyntax.OpLogicalAnd
	}
	_, self := p.outer(expr)
	top := self
	for {
		parent, ok := p.parent(top).(*hclsyntax.BinaryOpExpr)
		if !ok || parent.Op != joiner {
			break
		}
		top = parent
	}
	run := operands(top, joiner)
	alike := func(i int) bool {
		other := p.simpleTest(run[i])
		return other != nil && other.positive == t.positive && p.text(other.subject) == p.text(t.subject)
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
		t.span, t.checks = hcl.RangeBetween(run[first].Range(), run[last].Range()), nil
		for _, part := range run[first : last+1] {
			t.checks = append(t.checks, p.simpleTest(part).checks...)
		}
	}
	return t
}

// operands lists the terms of a run of one operator.
func operands(expr hclsyntax.Expression, op *hclsyntax.Operation) []hclsyntax.Expression {
	if binary, ok := expr.(*hclsyntax.BinaryOpExpr); ok && binary.Op == op {
		return append(operands(binary.LHS, op), operands(binary.RHS, op)...)
	}
	return []hclsyntax.Expression{expr}
}

func (p *problem) simpleTest(expr hclsyntax.Expression) *test {
	binary, ok := bare(expr).(*hclsyntax.BinaryOpExpr)
	if !ok {
		return nil
	}
	op, subject, other := binary.Op, bare(binary.LHS), binary.RHS
	equality := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	if _, reversed := constant(subject); reversed && equality {
		subject, other = bare(other), subject
	}
	limit, ok := constant(other)
	if !ok {
		return nil
	}
	length, try := callOf(subject, "length"), callOf(subject, "try")
	if try != nil && len(try.Args) == 2 && isZero(try.Args[1]) {
		length = callOf(try.Args[0], "length")
	}
	if length != nil {
		zero, unit := limit.RawEquals(cty.Zero), limit.RawEquals(cty.NumberIntVal(1))
		given := zero && (op == hclsyntax.OpGreaterThan || op == hclsyntax.OpNotEqual) || unit && op == hclsyntax.OpGreaterThanOrEqual
		missing := zero && op == hclsyntax.OpEqual || unit && op == hclsyntax.OpLessThan
		if !given && !missing {
			return nil
		}
		return &test{binary.Range(), bare(length.Args[0]), []check{{absent: cty.StringVal(""), tried: try != nil}}, given}
	}
	if !equality || !limit.IsNull() && limit.Type() != cty.String {
		return nil
	}
	return &test{binary.Range(), subject, []check{{absent: limit, text: p.text(other)}}, op == hclsyntax.OpNotEqual}
}

// testOn returns the test that an expression is the subject of, or nil.
func (p *problem) testOn(subject hclsyntax.Expression) *test {
	parent, _ := p.outer(subject)
	for {
		call, ok := parent.(*hclsyntax.FunctionCallExpr)
		if !ok {
			break
		}
		parent, _ = p.outer(call)
	}
	if comparison, ok := parent.(*hclsyntax.BinaryOpExpr); ok {
		if t := p.testAt(comparison); t != nil && t.subject == subject {
			return t
		}
	}
	return nil
}

// given is the text of the positive form of the test, on another subject.
func (t *test) given(subject string) string {
	if len(t.checks) == 0 {
		return always
	}
	parts := make([]string, len(t.checks))
	for i, c := range t.checks {
		switch {
		case c.tried:
			parts[i] = "try(length(" + subject + "), 0) > 0"
		case c.text == "":
			parts[i] = "length(" + subject + ") > 0"
		default:
			parts[i] = subject + " != " + c.text
		}
	}
	return strings.Join(parts, " && ")
}

// holds says whether a constant counts as given. It reports false if the test fails on it.
func (t *test) holds(v cty.Value) (given, ok bool) {
	for _, c := range t.checks {
		switch {
		case c.text == "" && v.IsNull():
			return false, c.tried
		case c.text == "" && v.CanIterateElements() && v.LengthInt() == 0, v.IsNull() && c.absent.IsNull(), v.RawEquals(c.absent):
			return false, true
		}
	}
	return true, true
}

// keyword returns a constant other than null and "" that the test singles out, or "".
func (t *test) keyword() string {
	for _, c := range t.checks {
		if !c.absent.IsNull() && c.absent.AsString() != "" {
			return c.absent.AsString()
		}
	}
	return ""
}

func (t *test) byLength() bool {
	return slices.ContainsFunc(t.checks, func(c check) bool { return c.text == "" })
}
