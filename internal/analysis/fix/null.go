package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// setNullableFalse lets a variable's default take the place of a null that is passed to it.
func (p *problem) setNullableFalse() []candidate {
	if p.isHint() {
		return p.refuseNull(p.target.Module.Variables[strings.TrimPrefix(p.Address, "var.")])
	}
	var candidates []candidate
	for _, hop := range slices.Backward(p.Hops) {
		if module := p.modules[hop.Dir]; module != nil && (hop.Kind == value.Argument || hop.Kind == value.Assigned) {
			if variable := module.Variables[hop.Name]; variable != nil && variable.Default != nil {
				candidates = append(candidates, p.refuseNull(variable)...)
			}
		}
	}
	return candidates
}

func (p *problem) refuseNull(variable *config.Variable) []candidate {
	if variable == nil || !variable.Nullable || variable.Default != nil && isNull(variable.Default) || !p.editable(variable.Header) {
		return nil
	}
	block := p.blockAt(variable.Header)
	edits := p.addArgument(block, nil, "nullable = false")
	if written := block.Body.Attributes["nullable"]; written != nil {
		edits = one(replace(written.Expr.Range(), "false"))
	}
	effect := "a null then selects its default"
	if variable.Default == nil {
		effect = "a null is then refused"
	}
	return propose(false, edits, "Set nullable = false on %s: the module's interface changes, as %s", variable.Name, effect)
}

// guardNull reads a null as the default that the code has for it, or else as nothing: no elements,
// zero or false.
func (p *problem) guardNull() []candidate {
	expr := p.exprAround(p.Sink)
	if expr == nil || !p.editable(p.Sink) {
		return nil
	}
	if at := expr.Range(); at.Start.Byte < p.Sink.Start.Byte {
		// The sink is one step of an access, and what comes before it is null.
		if rootOf(expr) == nil {
			return nil
		}
		return p.guardAround(p.whole(expr), p.slice(p.files[at.Filename].Range(at.Start.Byte, p.Sink.Start.Byte)))
	}
	if written := p.expressionsAt(value.Null); len(written) > 0 && isNull(written[0]) {
		if c, ok := p.parent(written[0]).(*hclsyntax.ConditionalExpr); ok && (isZero(c.TrueResult) || isZero(c.FalseResult)) {
			// Opposite a zero, null was meant as "no count at all", which no number says.
			return nil
		} else if ok && len(p.nothingAt(c)) > 0 {
			return p.replaceNull(written[0], c)
		}
	}
	candidates := p.dropNullElements(expr)
	if call := callOf(expr, "toset"); call != nil {
		expr = call.Args[0]
	}
	if rootOf(expr) == nil && callOf(expr, "try", "lookup", "one") == nil {
		return candidates
	}
	// The finding does not say whether the collection or an element is null. If a filter is enough, a
	// guard would be idle.
	sufficient := slices.Clone(candidates)
	for i := range sufficient {
		sufficient[i].alone = true
	}
	return slices.Concat(sufficient, p.guardAround(expr, p.text(expr)), candidates)
}

func (p *problem) replaceNull(null hclsyntax.Expression, choice *hclsyntax.ConditionalExpr) []candidate {
	var candidates []candidate
	for _, nothing := range p.nothingAt(choice) {
		other := choice.TrueResult
		if other == null {
			other = choice.FalseResult
		}
		safe := p.keepsType(other, nothing)
		candidates = append(candidates, propose(safe, one(replace(null.Range(), nothing)), "Write %s in place of null%s", nothing, unless(safe, oneType))...)
	}
	return candidates
}

// guardAround guards the smallest expression around a use of a null for which nothing has a meaning.
func (p *problem) guardAround(use hclsyntax.Expression, subject string) []candidate {
	isSubject := p.text(use) == subject
	if isSubject && p.readsNullAsFalse(use) {
		return propose(true, surround(use, "coalesce(", ", false)"), "Take %s as false when it is null, as newer engines do", p.brief(use))
	}
	if fallback := p.defaultFor(use); isSubject && fallback != nil {
		if v, _ := constant(fallback); v.Type() == cty.Number || v.Type() == cty.Bool {
			return propose(true, surround(use, "coalesce(", ", "+p.text(fallback)+")"), "Use the default, %s, when %s is null", p.brief(fallback), p.brief(use))
		}
		return p.guard(use, subject, p.text(fallback))
	}
	for expr := use; ; {
		var candidates []candidate
		for _, nothing := range p.nothingAt(expr) {
			if expr == use && isSubject && (nothing == "0" || nothing == never) {
				// Modules also use null for "decide for me", which may well be true.
				return propose(false, surround(use, "coalesce(", ", "+nothing+")"),
					"Take %s as %s when it is null: the code declares no default that says so", p.brief(use), nothing)
			}
			candidates = append(candidates, p.guard(expr, subject, nothing)...)
		}
		if candidates != nil {
			return candidates
		}
		switch parent, _ := p.outer(expr); parent := parent.(type) {
		case *hclsyntax.FunctionCallExpr:
			if parent.Name == "length" {
				return p.guard(parent, subject, "0")
			}
			if len(parent.Args) > 1 && !slices.Contains([]string{"startswith", "endswith", "strcontains", "contains", "split"}, parent.Name) {
				return nil
			}
			expr = parent
		case *hclsyntax.BinaryOpExpr:
			if parent.Op.Type != cty.Bool {
				return nil
			}
			// What is missing is not given, so a test for that holds.
			if t := p.simpleTest(parent); t != nil && t.keyword() == "" && !t.positive {
				return p.guard(parent, subject, always)
			}
			if parent.Op == hclsyntax.OpNotEqual && p.simpleTest(parent) != nil && p.simpleTest(parent).keyword() != "" {
				return nil
			}
			return p.guard(parent, subject, never)
		default:
			return nil
		}
	}
}

const oneType = "the elements must then be of one type"

// keepsType reports whether a value stays as it is opposite a constant: a conditional converts both
// its results to one type.
func (p *problem) keepsType(expr hclsyntax.Expression, otherwise string) bool {
	return !strings.ContainsAny(otherwise, "[{") || p.declaredType(expr).IsCollectionType() || callOf(expr, "toset", "tolist", "tomap") != nil
}

// readsNullAsFalse reports whether the engine accepts a null in the place of an expression, as one
// that short-circuits does beside && and ||.
func (p *problem) readsNullAsFalse(expr hclsyntax.Expression) bool {
	parent, _ := p.outer(expr)
	logic, ok := parent.(*hclsyntax.BinaryOpExpr)
	return ok && (logic.Op == hclsyntax.OpLogicalAnd || logic.Op == hclsyntax.OpLogicalOr) && p.target.Engine.Rules().ShortCircuit
}

func (p *problem) guard(expr hclsyntax.Expression, subject, otherwise string) []candidate {
	safe := p.keepsType(expr, otherwise)
	open, closing := "", ""
	if p.needsParentheses(expr) {
		open, closing = "(", ")"
	}
	return propose(safe, surround(expr, open+subject+" == null ? "+otherwise+" : ", closing), "Use %s when %s is null%s",
		brief(otherwise), brief(subject), unless(safe, oneType))
}

// defaultFor returns the constant that the code already falls back on for an expression, or nil.
func (p *problem) defaultFor(expr hclsyntax.Expression) hclsyntax.Expression {
	var fallback hclsyntax.Expression
	if call := callOf(expr, "try", "lookup"); call != nil && (call.Name == "try" || len(call.Args) == 3) {
		fallback = call.Args[len(call.Args)-1]
	} else if variable, path := p.variableOf(p.resolve(expr)); variable != nil && len(path) == 0 && variable.Default != nil && p.editable(variable.Header) {
		fallback = variable.Default
	}
	if fallback == nil {
		return nil
	}
	if v, ok := constant(fallback); !ok || v.IsNull() {
		return nil
	}
	return fallback
}

// emptyArguments has the empty value for the collections that a function takes first, or throughout.
var emptyArguments = map[string]string{
	"compact": "[]", "concat": "[]", "contains": "[]", "distinct": "[]", "flatten": "[]", "setunion": "[]",
	"sort": "[]", "tolist": "[]", "toset": "[]", "keys": "{}", "lookup": "{}", "values": "{}",
}

// nothingAt lists what would mean "none" in the place of an expression, the likeliest first.
func (p *problem) nothingAt(expr hclsyntax.Expression) []string {
	collections := []string{"{}", "[]"}
	if ty := p.declaredType(expr); ty.IsSetType() || ty.IsListType() {
		collections = collections[1:]
	}
	switch parent, child := p.outer(expr); parent := parent.(type) {
	case *hclsyntax.Attribute:
		// Elsewhere, as in a module's input named enabled, a null may have a meaning.
		if parent.Range() == p.Site {
			return map[string][]string{"count": {"0"}, "enabled": {never}, "for_each": collections}[parent.Name]
		}
	case *hclsyntax.ConditionalExpr:
		if child == parent.Condition {
			return []string{never}
		}
		return p.nothingAt(parent)
	case *hclsyntax.UnaryOpExpr:
		if parent.Op == hclsyntax.OpLogicalNot {
			return []string{never}
		}
	case *hclsyntax.BinaryOpExpr:
		if parent.Op == hclsyntax.OpLogicalAnd || parent.Op == hclsyntax.OpLogicalOr {
			return []string{never}
		}
	case *hclsyntax.ForExpr:
		switch {
		case child == parent.CondExpr:
			return []string{never}
		case child != parent.CollExpr:
		case parent.KeyVar == "" && !p.declaredType(expr).IsMapType():
			return []string{"[]", "{}"}
		default:
			return collections
		}
	case *hclsyntax.FunctionCallExpr:
		// These two pass a null on, to readers that may test for it.
		if isCallOf(parent, "toset", "tolist") && len(p.nothingAt(parent)) == 0 && p.Sink != parent.Range() && !covers(p.Site, parent.Range()) {
			return nil
		}
		if empty := emptyArguments[parent.Name]; empty != "" && (child == parent.Args[0] || parent.Name == "concat" || parent.Name == "setunion") {
			return []string{empty}
		}
	}
	return nil
}

// dropNullElements filters the set that is given to for_each.
func (p *problem) dropNullElements(sink hclsyntax.Expression) []candidate {
	const title = "Leave out the elements that are null"
	if p.Code != diag.NullForEach || sink != p.site() {
		return nil
	}
	call := callOf(sink, "toset")
	if call == nil {
		if !p.isSet(sink, 0) {
			return nil
		}
		return propose(true, surround(sink, "toset([for item in ", " : item if item != null])"), title)
	}
	if loop, ok := call.Args[0].(*hclsyntax.ForExpr); ok && loop.KeyExpr == nil {
		if loop.CondExpr == nil {
			return propose(true, one(insertAfter(loop.ValExpr.Range(), " if "+p.operand(loop.ValExpr)+" != null")), title)
		}
		if can := callOf(loop.CondExpr, "can"); can != nil && p.text(can.Args[0]) == p.text(loop.ValExpr) {
			return propose(true, one(replace(can.Range(), "try("+p.text(loop.ValExpr)+", null) != null")), title)
		}
	}
	return propose(true, surround(call.Args[0], "[for item in ", " : item if item != null]"), title)
}
