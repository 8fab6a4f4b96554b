package fix

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// problem is a finding with the code that it is about.
type problem struct {
	diag.Finding
	ctx     context.Context
	project Project
	target  *analysis.Target
	forest  *forest

	// modules and files hold what has been looked at so far, by folder and by path.
	modules map[string]*placed
	files   map[string]*source.File
	trees   map[string]*tree
}

// placed is a module with the key of one chain of calls that leads to it.
type placed struct {
	*config.Module
	key string
}

// newProblem returns nil if the root cannot be read.
func newProblem(ctx context.Context, project Project, shared *forest, finding diag.Finding) *problem {
	target, err := project.Target()
	if err != nil {
		return nil
	}
	p := &problem{
		Finding: finding, ctx: ctx, project: project, target: target, forest: shared,
		modules: map[string]*placed{}, files: map[string]*source.File{}, trees: map[string]*tree{},
	}
	root := p.remember(target.Module, "")
	for _, hop := range finding.Hops {
		module := root
		for name := range strings.SplitSeq(hop.Module, ".") {
			module = p.callee(module, func(call *config.Block) bool { return call.Name == name })
		}
	}
	module := root
	for _, header := range finding.Calls {
		module = p.callee(module, func(call *config.Block) bool { return call.Header == header })
	}
	return p
}

func (p *problem) remember(module *config.Module, key string) *placed {
	found := &placed{module, key}
	if p.modules[module.Dir] == nil {
		p.modules[module.Dir] = found
		for _, file := range module.Files {
			p.files[file.Path] = file
		}
	}
	return found
}

// callee returns the module of the first call that matches, or nil.
func (p *problem) callee(caller *placed, matches func(*config.Block) bool) *placed {
	if caller == nil {
		return nil
	}
	for _, call := range caller.Blocks {
		if call.Kind != config.Call || !matches(call) {
			continue
		}
		key := strings.TrimPrefix(caller.key+"."+call.Name, ".")
		if module, err := p.target.Sources.Callee(caller.Module, call, key); err == nil {
			return p.remember(module, key)
		}
	}
	return nil
}

// moduleOf returns the module that a node of the problem's trees is written in.
func (p *problem) moduleOf(node hclsyntax.Node) *placed {
	return p.modules[filepath.Dir(node.Range().Filename)]
}

// callsOf lists every call of a module in the repository. It reports false unless all are in sight
// and can be edited.
func (p *problem) callsOf(module *placed) ([]*hclsyntax.Block, bool) {
	callers, err := p.project.Callers(p.ctx, module.Dir)
	if err != nil {
		return nil, false
	}
	var calls []*hclsyntax.Block
	for _, caller := range callers {
		p.remember(caller, "")
		if len(caller.Problems) > 0 {
			return nil, false
		}
		for _, call := range caller.Blocks {
			if call.Kind != config.Call || !config.IsLocalSource(call.Source) || filepath.Join(caller.Dir, filepath.FromSlash(call.Source)) != module.Dir {
				continue
			}
			block := p.blockAt(call.Header)
			if block == nil || !p.editable(call.Header) || isOverridden(caller, call.Name) {
				return nil, false
			}
			calls = append(calls, block)
		}
	}
	// A caller that reaches the module by another path, such as a link, would be left behind.
	return calls, len(calls) >= len(callers)
}

// editable reports whether a range is in the user's own, well-formed native syntax.
func (p *problem) editable(at hcl.Range) bool {
	return p.tree(at.Filename).body != nil && p.target.Sources.Editable(at.Filename)
}

func (p *problem) isHint() bool {
	return p.Code == diag.FragileInput || p.Code == diag.NullableInput
}

// site returns the failing argument's expression, or nil if it cannot be edited.
func (p *problem) site() hclsyntax.Expression {
	if argument, ok := p.nodeAt(p.Site).(*hclsyntax.Attribute); ok && p.editable(p.Site) {
		return argument.Expr
	}
	return nil
}

// hop returns the index of the first hop of one of the kinds, or -1.
func (p *problem) hop(kinds ...value.StepKind) int {
	return slices.IndexFunc(p.Hops, func(hop diag.Hop) bool { return slices.Contains(kinds, hop.Kind) })
}

// expressionsAt lists the editable expressions of the hops of some kinds, from the origin on.
func (p *problem) expressionsAt(kinds ...value.StepKind) []hclsyntax.Expression {
	var found []hclsyntax.Expression
	for _, hop := range p.Hops {
		if slices.Contains(kinds, hop.Kind) && p.editable(hop.Range) {
			if expr := p.exprAt(hop.Range); expr != nil && !slices.Contains(found, expr) {
				found = append(found, expr)
			}
		}
	}
	return found
}

// carries reports whether the failing value passes through a reference in an expression.
func (p *problem) carries(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(p.Hops, func(hop diag.Hop) bool { return hop.Kind == value.Reference && covers(expr.Range(), hop.Range) })
}

// assumingNothing returns the problem without its hops, so that no value counts as the one that fails.
func (p *problem) assumingNothing() *problem {
	cautious := *p
	cautious.Hops = nil
	return &cautious
}

// argumentFor returns the argument by which the failing value enters a variable, or nil.
func (p *problem) argumentFor(module *placed, name string) *hclsyntax.Attribute {
	for _, hop := range slices.Backward(p.Hops) {
		if hop.Kind == value.Argument && hop.Dir == module.Dir && hop.Name == name && p.editable(hop.Range) {
			argument, _ := p.nodeAt(hop.Range).(*hclsyntax.Attribute)
			return argument
		}
	}
	return nil
}

// everyEngine reports whether something holds for the engine in use and the older ones allowed.
func (p *problem) everyEngine(holds func(dialect.Engine) bool) bool {
	return holds(p.target.Engine) && !slices.ContainsFunc(p.target.OlderEngines, func(engine dialect.Engine) bool { return !holds(engine) })
}
