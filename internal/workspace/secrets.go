package workspace

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
)

// Secrets lists the literals in a root's modules that reach a sensitive variable: from its default, from
// an argument such as `password = "hunter2"`, or from the locals and variables that those refer to.
func (s *Snapshot) Secrets(root string) []hcl.Range {
	search := secretSearch{calls: map[*config.Module][]moduleCall{}, followed: map[hclsyntax.Expression]bool{}}
	// The root's analysis reports whatever goes wrong here.
	parallel.Recovering(func() {
		target, err := s.Target(unit.Root{Dir: root})
		if err != nil {
			return
		}
		search.findCalls(target)
		for module := range search.calls {
			for _, variable := range module.Variables {
				if variable.Sensitive || variable.Ephemeral || variable.MayBeSensitive {
					search.followVariable(module, variable)
				}
			}
		}
	})
	return search.literals
}

type secretSearch struct {
	// calls has the module blocks that call each module of the root.
	calls    map[*config.Module][]moduleCall
	followed map[hclsyntax.Expression]bool
	literals []hcl.Range
}

type moduleCall struct {
	caller *config.Module
	block  *config.Block
}

func (s *secretSearch) findCalls(target *analysis.Target) {
	var visit func(module *config.Module, path string)
	visit = func(module *config.Module, path string) {
		for _, block := range module.Blocks {
			if block.Kind != config.Call {
				continue
			}
			calleePath := strings.TrimPrefix(path+"."+block.Name, ".")
			callee, err := target.Sources.Callee(module, block, calleePath)
			if err != nil {
				continue
			}
			_, visited := s.calls[callee]
			s.calls[callee] = append(s.calls[callee], moduleCall{module, block})
			if !visited {
				visit(callee, calleePath)
			}
		}
	}
	s.calls[target.Module] = nil
	visit(target.Module, "")
}

func (s *secretSearch) followVariable(module *config.Module, variable *config.Variable) {
	s.follow(module, variable.Default)
	for _, call := range s.calls[module] {
		if call.block.Body != nil && call.block.Body.Attributes[variable.Name] != nil {
			s.follow(call.caller, call.block.Body.Attributes[variable.Name].Expr)
		}
	}
}

func (s *secretSearch) follow(module *config.Module, expr hclsyntax.Expression) {
	if expr == nil || s.followed[expr] {
		return
	}
	s.followed[expr] = true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if literal, ok := node.(*hclsyntax.LiteralValueExpr); ok && mayBeSecret(literal.Val) {
			s.literals = append(s.literals, literal.Range())
		}
		return nil
	})
	for _, reference := range expr.Variables() {
		if len(reference) < 2 {
			continue
		}
		step, _ := reference[1].(hcl.TraverseAttr)
		if local := module.Locals[step.Name]; local != nil && reference.RootName() == "local" {
			s.follow(module, local.Expr)
		}
		if variable := module.Variables[step.Name]; variable != nil && reference.RootName() == "var" {
			s.followVariable(module, variable)
		}
	}
}

func mayBeSecret(literal cty.Value) bool {
	return !literal.IsNull() && literal.Type() != cty.Bool && !literal.RawEquals(cty.StringVal(""))
}
