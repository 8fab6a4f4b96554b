package recipes

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// loopForZipmap loops over a list in place of zipping it, as a set, with its own names. The keys stay the same:
//
//	zipmap([for x in toset(list) : x.name], tolist(toset(list)))  becomes  { for x in list : x.name => x }
func loopForZipmap(p *problem.Problem) []Candidate {
	for _, expr := range p.ExpressionsAt(value.Function) {
		call := syntax.CallOf(expr, "zipmap")
		if call == nil || len(call.Args) != 2 {
			continue
		}
		names, ok := p.Resolve(call.Args[0]).(*hclsyntax.ForExpr)
		if !ok || names.KeyExpr != nil || names.CondExpr != nil || names.KeyVar != "" {
			continue
		}
		list, element, values := unconverted(p, names.CollExpr), names.ValVar, call.Args[1]
		if loop, ok := p.Resolve(values).(*hclsyntax.ForExpr); ok {
			if loop.KeyExpr != nil || loop.CondExpr != nil || loop.KeyVar != "" || loop.ValVar != names.ValVar {
				continue
			}
			element, values = p.Text(loop.ValExpr), loop.CollExpr
		}
		if p.Text(unconverted(p, values)) == p.Text(list) {
			text := fmt.Sprintf("{ for %s in %s : %s => %s }", names.ValVar, p.Text(list), p.Operand(names.ValExpr), element)
			return propose(syntax.One(syntax.Replace(call.Range(), text)),
				"Loop over "+p.Brief(list)+" in place of zipmap", "two elements with one key are then an error")
		}
	}
	return nil
}

// unconverted looks through toset and tolist, also in locals.
func unconverted(p *problem.Problem, list hclsyntax.Expression) hclsyntax.Expression {
	for range problem.MaxDepth {
		if call := syntax.CallOf(p.Resolve(list), "toset", "tolist"); call != nil {
			list = call.Args[0]
		}
	}
	return list
}
