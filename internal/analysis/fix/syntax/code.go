package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// Code is an expression that a fix writes, with what it takes to combine it with others. The zero
// Code is one that cannot be written, and so is any that is built from it.
type Code struct {
	text string
	rank rank
	// negation is a plainer opposite than the text with ! before it.
	negation string
	// constant is set for a literal other than true and false.
	constant *cty.Value
}

// rank says how loosely an expression binds.
type rank uint8

const (
	term rank = iota
	operation
	conditional
)

// The boolean literals.
var (
	True  = Code{text: "true"}
	False = Code{text: "false"}
)

// Term is a reference, a call, or any other text that never needs parentheses.
func Term(text string) Code { return Code{text: text} }

// Literal writes a constant.
func Literal(v cty.Value) Code {
	if v.Type() == cty.Bool && !v.IsNull() {
		return Term(Quoted(v))
	}
	return Code{text: Quoted(v), constant: &v}
}

// CodeOf returns an expression as it is written, but for any edits within it.
func (f *Files) CodeOf(expr hclsyntax.Expression, edits ...source.Edit) Code {
	if v, ok := Constant(expr); ok && (v.IsNull() || v.Type().IsPrimitiveType()) {
		return Literal(v)
	}
	code := Term(f.Rewritten(expr, edits))
	switch expr.(type) {
	case *hclsyntax.BinaryOpExpr:
		code.rank = operation
	case *hclsyntax.ConditionalExpr:
		code.rank = conditional
	}
	if strings.Contains(code.text, "\n") {
		return Term(code.Operand()) // it may move out of the brackets that allowed its line breaks
	}
	return code
}

// Exists reports whether the code could be written.
func (c Code) Exists() bool { return c.text != "" }

func (c Code) String() string { return c.text }

// Operand is the text, fit to stand beside any operator.
func (c Code) Operand() string { return c.enclosedFrom(operation) }

// Condition is the text, fit to stand before a question mark.
func (c Code) Condition() string { return c.enclosedFrom(conditional) }

func (c Code) enclosedFrom(least rank) string {
	if c.rank >= least {
		return "(" + c.text + ")"
	}
	return c.text
}

// InPlaceOfTest is the text, fit to replace a comparison.
func (c Code) InPlaceOfTest() string {
	if c.negation != "" {
		return c.text
	}
	return c.Operand()
}

func (c Code) value() (cty.Value, bool) {
	if c.constant != nil {
		return *c.constant, true
	}
	return cty.BoolVal(c == True), c == True || c == False
}

// Call writes a call of a function.
func Call(name string, arguments ...Code) Code {
	texts := make([]string, len(arguments))
	for i, argument := range arguments {
		if texts[i] = argument.text; !argument.Exists() {
			return Code{}
		}
	}
	return Term(name + "(" + strings.Join(texts, ", ") + ")")
}

// Not writes the opposite of a condition.
func Not(c Code) Code {
	switch {
	case !c.Exists():
		return c
	case c == True || c == False:
		return Literal(cty.BoolVal(c == False))
	case c.negation != "":
		return Code{text: c.negation, rank: c.rank, negation: c.text}
	}
	return Term("!" + c.Operand())
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<",
	hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd:             "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/",
	hclsyntax.OpModulo: "%",
}

// Binary writes an operation, without what constants decide.
func Binary(left Code, op *hclsyntax.Operation, right Code) Code {
	if !left.Exists() || !right.Exists() {
		return Code{}
	}
	a, isConstant := left.value()
	if b, bothAre := right.value(); isConstant && bothAre {
		if result, err := op.Impl.Call([]cty.Value{a, b}); err == nil {
			return Literal(result)
		}
	}
	if idle, isLogic := map[*hclsyntax.Operation]Code{hclsyntax.OpLogicalAnd: True, hclsyntax.OpLogicalOr: False}[op]; isLogic {
		switch {
		case left == idle || right == Not(idle):
			return right
		case right == idle || left == Not(idle):
			return left
		}
	}
	return Code{text: left.Operand() + " " + operators[op] + " " + right.Operand(), rank: operation}
}

// Positive writes the test that a count or a length is not zero.
func Positive(number Code) Code {
	test := Binary(number, hclsyntax.OpGreaterThan, Literal(cty.Zero))
	if test.rank == operation {
		test.negation = number.Operand() + " == 0"
	}
	return test
}

// AllOf joins comparisons with &&.
func AllOf(comparisons ...Code) Code {
	var texts []string
	for _, comparison := range comparisons {
		if !comparison.Exists() || comparison == False || len(comparisons) == 1 {
			return comparison
		}
		if comparison != True {
			texts = append(texts, comparison.text)
		}
	}
	if len(texts) == 0 {
		return True
	}
	return Code{text: strings.Join(texts, " && "), rank: operation}
}

// Choose writes condition ? yes : no.
func Choose(condition, yes, no Code) Code {
	if yes == condition {
		yes = True
	}
	switch {
	case condition == True || yes == no:
		return yes
	case condition == False:
		return no
	case !condition.Exists() || !yes.Exists() || !no.Exists():
		return Code{}
	case yes == True && no == False:
		return condition
	case yes == False && no == True:
		return Not(condition)
	}
	return Code{text: condition.Operand() + " ? " + yes.Operand() + " : " + no.Operand(), rank: conditional}
}
