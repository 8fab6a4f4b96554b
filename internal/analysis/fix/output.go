package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/config"
)

// outputOf returns the expression of the output that a chain of accesses ends at, and its module.
func (p *problem) outputOf(expr hclsyntax.Expression) (hclsyntax.Expression, *placed) {
	block, _ := p.blockOf(expr)
	if block == nil || block.Kind != config.Call || isSplat(expr) || !p.readsOwnAttribute(expr) {
		return nil, nil
	}
	callee := p.callee(p.moduleOf(expr), func(call *config.Block) bool { return call == block })
	if callee == nil {
		return nil, nil
	}
	if output := callee.Outputs[lastName(expr)]; output != nil && output.Expr != nil {
		return p.exprAt(output.Expr.Range()), callee
	}
	return nil, nil
}

// outputPresence is presence for a module's output, in terms of what the call passes: var.create for
// try(x[0].id, null). It returns "" if the caller cannot say it.
func (p *problem) outputPresence(expr hclsyntax.Expression, t *test, depth int) string {
	result, callee := p.outputOf(expr)
	if result == nil {
		return ""
	}
	call, _ := p.blockOf(expr)
	return crossing{p, call, callee}.outward(p.presence(result, t, depth+1), depth+1)
}

// crossing is a module call, over which code is carried from the module to its caller.
type crossing struct {
	*problem
	call   *config.Block
	callee *placed
}

// outward rewrites code of the module so that it means the same in the caller, or returns "".
func (c crossing) outward(code string, depth int) string {
	expr, err := config.ParseExpression([]byte(code), "")
	if err != nil || depth > maxDepth || strings.Contains(code, "\n") {
		return ""
	}
	references := expr.Variables()
	slices.SortFunc(references, func(a, b hcl.Traversal) int { return b.SourceRange().Start.Byte - a.SourceRange().Start.Byte })
	for _, reference := range references {
		at := reference.SourceRange()
		before, name, after := code[:at.Start.Byte], code[at.Start.Byte:at.End.Byte], code[at.End.Byte:]
		var text string
		if block := c.callee.ByAddress[name]; block != nil {
			var opens, closes bool
			before, opens = strings.CutSuffix(before, "length(")
			if after, closes = strings.CutPrefix(after, ") > 0"); opens && closes {
				text = c.outward(c.hasInstances(block), depth+1)
			}
		} else {
			text = c.valueOf(name, depth)
		}
		if text == "" {
			return ""
		}
		if before != "" || after != "" {
			text = parenthesised(text)
		}
		code = before + text + after
	}
	return folded(code)
}

// folded takes out of a condition what constants decide.
func folded(code string) string {
	if expr, err := config.ParseExpression([]byte(code), ""); err == nil && len(expr.Variables()) == 0 {
		if v, diagnostics := expr.Value(nil); !diagnostics.HasErrors() && !v.IsNull() && v.Type() == cty.Bool {
			return strconv.FormatBool(v.True())
		}
	}
	return strings.TrimPrefix(strings.TrimSuffix(code, " && true"), "true && ")
}

// hasInstances writes, for the module, the condition under which a block's count is not zero.
func (c crossing) hasInstances(block *config.Block) string {
	if block.Count == nil || c.exprAt(block.Count.Expr.Range()) == nil {
		return ""
	}
	count := c.resolve(c.exprAt(block.Count.Expr.Range()))
	if choice, ok := count.(*hclsyntax.ConditionalExpr); ok {
		return c.choose(choice.Condition, folded(c.operand(choice.TrueResult)+" > 0"), folded(c.operand(choice.FalseResult)+" > 0"))
	}
	return c.operand(count) + " > 0"
}

// valueOf writes, for the caller, a whole local or variable of the module. It returns "" for anything else.
func (c crossing) valueOf(reference string, depth int) string {
	kind, name, _ := strings.Cut(reference, ".")
	if local := c.callee.Locals[name]; kind == "local" && local != nil && local.Expr != nil && c.exprAt(local.Expr.Range()) != nil {
		return c.outward(c.slice(local.Expr.Range()), depth+1)
	}
	variable := c.callee.Variables[name]
	if kind != "var" || variable == nil || variable.Broken || variable.TypeDefaults != nil {
		return ""
	}
	written := variable.Default
	if argument := c.call.Body.Attributes[name]; argument != nil {
		written = argument.Expr
	}
	if written == nil || c.exprAt(written.Range()) == nil {
		return ""
	}
	return c.converted(c.exprAt(written.Range()), variable)
}

// converted writes what a variable makes of a value, or "" if that takes more than a function.
func (c crossing) converted(expr hclsyntax.Expression, variable *config.Variable) string {
	ty, at := variable.Type, expr.Range()
	if v, ok := constant(expr); ok {
		if v, err := convert.Convert(v, ty); err == nil && (v.IsNull() && variable.Nullable || !v.IsNull() && v.Type().IsPrimitiveType()) {
			return quoted(v)
		}
		return ""
	}
	if len(c.usesIn(at, "each")) > 0 || len(c.usesIn(at, "count")) > 0 || strings.Contains(c.text(expr), "\n") {
		return ""
	}
	text := c.text(expr)
	if ty != cty.DynamicPseudoType && !ty.Equals(c.declaredType(expr)) && (ty != cty.Bool || !c.isBool(expr)) {
		if !ty.IsPrimitiveType() {
			return ""
		}
		text = "to" + ty.FriendlyName() + "(" + text + ")"
	}
	if variable.Nullable || variable.Default == nil || isOperation(c.resolve(expr)) && c.isBool(expr) {
		return text
	}
	// A null selects the default. So would "" in coalesce, which therefore will not do for text.
	if fallback, ok := constant(variable.Default); ok && (ty == cty.Bool || ty == cty.Number) && fallback.Type() == ty {
		return "coalesce(" + text + ", " + quoted(fallback) + ")"
	}
	return ""
}
