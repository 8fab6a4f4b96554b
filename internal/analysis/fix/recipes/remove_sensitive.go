package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// RemoveSensitive drops a sensitive that hides nothing but instance keys, which every plan shows anyway,
// or the id or ARN of an object.
var RemoveSensitive = &Recipe{
	ID:      "remove-sensitive",
	Codes:   []diag.Code{rules.SensitiveForEach},
	Advice:  "If these values are no secret, stop marking them as sensitive: they decide the instance keys.",
	Propose: removeSensitive,
	Rounds:  3,
}

func removeSensitive(p *problem.Problem) []Candidate {
	marked := p.Hop(value.Marked)
	if marked < 0 || !p.Editable(p.Hops[marked].Range) {
		return nil
	}
	isKeys := p.Hop(value.Condition, value.ForFilter) < 0 && !keysAreSecret(p)
	isNeedless := func(expr hclsyntax.Expression) bool {
		return isKeys && holdsOnlyKeys(p, expr) || p.ReadsIdentifier(p.Resolve(expr))
	}
	const effect = "plans then show its value"
	at := p.Hops[marked].Range
	if call := syntax.CallOf(p.ExprAt(at), "sensitive"); call != nil && isNeedless(call.Args[0]) {
		return propose(p.Unwrap(call, false), "Remove sensitive() from "+p.Brief(call.Args[0]), effect)
	}
	statement := p.StatementAround(at)
	if statement == nil {
		return nil
	}
	block := p.TopBlock(statement)
	flag, content := block.Body.Attributes["sensitive"], hclsyntax.Expression(nil)
	if output := block.Body.Attributes["value"]; block.Type == "output" && output != nil {
		content = output.Expr
	} else if block.Type == "variable" {
		if uses, _ := p.Uses(p.ModuleOf(block), "var", block.Labels[0]); len(uses) > 0 && len(uses[0].Traversal) == 2 {
			content = uses[0]
		}
	}
	if flag == nil || content == nil || !isNeedless(content) {
		return nil
	}
	return propose(syntax.One(p.Remove(flag.Range())), "Remove sensitive from "+block.Type+" "+block.Labels[0], effect)
}
