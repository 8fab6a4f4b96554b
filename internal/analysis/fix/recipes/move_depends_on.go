package recipes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// MoveDependsOn takes an entry from where it makes a data source wait, and gives it to the resources
// that waited only through it.
var MoveDependsOn = &Recipe{
	ID:      "move-depends-on",
	Codes:   unknownValues(),
	Advice:  "Make only the resources wait, and not the data sources.",
	Propose: moveDependsOn,
	Rounds:  4,
	Sequels: []string{"remove-depends-on"},
}

// maxWaiting bounds the blocks that get a depends_on in one step. More would bury the change.
const maxWaiting = 12

func moveDependsOn(p *problem.Problem) []Candidate {
	if own := toOwnInput(p); own != nil {
		return own
	}
	for _, entry := range removableEntries(p) {
		block := p.TopBlock(entry)
		// Where a reference gives the order, removing the entry is enough.
		if isOrderedByReference(p, entry) {
			continue
		}
		m := &mover{Problem: p, seen: map[string]bool{}}
		action := "Move " + p.Brief(entry) + " in depends_on to what uses the data source"
		effects := []string{"the data source is then read during the plan"}
		switch block.Type {
		case "data":
			m.toReaders(block, p.Text(entry))
		case "module":
			action = "Pass depends_on into the module as " + waitInput + ", so that only its resources wait"
			effects = []string{"the module gets a new input", "its data sources are then read during the plan"}
			m.intoModule(block, p.Parent(entry).(*hclsyntax.TupleConsExpr))
		}
		if !m.failed && len(m.edits) > 0 && m.waiting <= maxWaiting {
			if block.Type == "data" {
				m.edits = append(m.edits, p.RemoveElement(p.Parent(entry).(*hclsyntax.TupleConsExpr), entry)...)
			}
			return propose(m.edits, action, append(effects, earlyRead(p))...)
		}
		if block.Type == "module" {
			return carryByReference(p, block, p.Parent(entry).(*hclsyntax.TupleConsExpr))
		}
	}
	return nil
}

// toOwnInput passes the depends_on of a call to the input that the module has for waiting. That needs no
// edit of the module, and its authors have chosen what waits.
func toOwnInput(p *problem.Problem) []Candidate {
	for _, entry := range p.ExpressionsAt(value.DependsOn) {
		call := p.TopBlock(entry)
		list, isListed := p.Parent(entry).(*hclsyntax.TupleConsExpr)
		module := p.Callee(call)
		if module == nil || !isListed || explain.WaitInput(module.Module) == nil {
			continue
		}
		m, name := &mover{Problem: p}, explain.WaitInput(module.Module).Name
		if m.asArgument(call, list, name); !m.failed && !needsOrdering(p, call, entry, true) {
			candidates := propose(m.edits, "Pass depends_on to the module's input "+name,
				"only what the module makes wait for "+name+" still waits", earlyRead(p))
			candidates[0].Advice = "Pass these entries as " + name + ", the module's own input for waiting, in place of depends_on."
			return candidates
		}
	}
	return nil
}

// mover collects the edits that make blocks wait.
type mover struct {
	*problem.Problem
	edits   []source.Edit
	waiting int
	failed  bool
	// seen has the folders of the modules that have been given an input.
	seen map[string]bool
}

// toReaders makes the resources, calls and outputs wait that use a data source, directly or through
// locals and other data sources.
func (m *mover) toReaders(data *hclsyntax.Block, entry string) {
	module := m.ModuleOf(data)
	read, awaited := module.BlockWithin(data.Range()), map[*config.Block]bool{}
	for _, block := range module.Blocks {
		if block.Syntax == nil || block.Kind != config.Managed && block.Kind != config.Call {
			continue
		}
		if awaited[block] = slices.Contains(blocksBefore(module, block.Syntax.Body), read); awaited[block] {
			m.wait(m.BlockAt(block.Header), entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.Outputs)) {
		output := module.Outputs[name]
		if output.Expr == nil || module.Node.Parent == nil {
			continue
		}
		earlier := blocksBefore(module, output.Expr)
		if slices.Contains(earlier, read) &&
			!slices.ContainsFunc(earlier, func(block *config.Block) bool { return awaited[block] }) {
			m.wait(m.BlockAt(output.Header), entry)
		}
	}
}

const waitInput = "wait_for"

// intoModule turns the whole depends_on of a call into a new input, for which the module's resources wait.
func (m *mover) intoModule(call *hclsyntax.Block, list *hclsyntax.TupleConsExpr) {
	m.asArgument(call, list, waitInput)
	m.failed = m.failed || anyNeedsOrdering(m.Problem, call, list)
	m.addInput(call)
}

// asArgument gives the depends_on of a call the name of an input.
func (m *mover) asArgument(call *hclsyntax.Block, list *hclsyntax.TupleConsExpr, name string) {
	m.failed = call.Body.Attributes[name] != nil
	m.edits = append(m.edits, syntax.Replace(call.Body.Attributes["depends_on"].NameRange, name))
	for _, entry := range list.Exprs {
		block, names := m.BlockOf(entry)
		m.failed = m.failed || block != nil && block.Kind == config.Ephemeral
		// An argument is evaluated, so it must not name an instance that may be missing.
		if _, indexes := syntax.Steps(entry); block != nil && indexes > 0 {
			m.edits = append(m.edits, syntax.Replace(entry.Range(), m.Slice(syntax.Prefix(syntax.RootOf(entry), names))))
		}
	}
}

func (m *mover) addInput(call *hclsyntax.Block) {
	module := m.Callee(call)
	if module == nil || len(module.Problems) > 0 {
		m.failed = true
		return
	}
	if existing := module.Variables[waitInput]; existing != nil || m.seen[module.Dir] {
		uses, _ := m.Uses(module, "var", waitInput)
		m.failed = m.failed || existing != nil &&
			!slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool { return m.IsInDependsOn(use) })
		return
	}
	m.seen[module.Dir] = true
	made := len(m.edits)
	for _, block := range module.Blocks {
		contents := contentsOf(module, block)
		holds := func(kind config.BlockKind) bool {
			return slices.ContainsFunc(contents, func(inner *config.Block) bool { return inner.Kind == kind })
		}
		switch written := m.BlockAt(block.Header); {
		case block.Kind == config.Call && module.Node.Child(block).Module == nil:
			m.failed = true
		case !holds(config.Managed):
		case written == nil || written.Body.Attributes[waitInput] != nil && block.Kind == config.Call:
			m.failed = true
		case holds(config.Data):
			m.edits = append(m.edits, m.AddArgument(written, nil, waitInput+" = var."+waitInput)...)
			m.addInput(written)
		case !followsResource(module, block):
			m.wait(written, "var."+waitInput)
		}
	}
	if last := lastDeclaration(m.Problem, module); last != nil && m.Editable(last.Range()) && len(m.edits) > made {
		m.edits = append(m.edits, m.AddBlock(last, fmt.Sprintf(`variable %q {
  description = "What this module's resources wait for. Unlike depends_on, it lets data sources be read during the plan."
  type        = any
  default     = null
}`, waitInput)))
	} else {
		m.failed = true
	}
}

// followsResource reports whether a block waits for another resource of its module, and so for all
// that this one does. That holds even if the other has no instances.
func followsResource(module *problem.Module, block *config.Block) bool {
	return slices.ContainsFunc(blocksBefore(module, block.Syntax.Body), func(other *config.Block) bool {
		return other != block && other.Kind == config.Managed && module.ByAddress[other.Address] == other
	})
}

// lastDeclaration returns the block after which a new variable goes, or nil.
func lastDeclaration(p *problem.Problem, module *problem.Module) *hclsyntax.Block {
	var last *hclsyntax.Block
	for _, file := range module.Files {
		if body := p.Body(file.Path); body != nil && !config.IsOverride(file.Path) {
			for _, block := range body.Blocks {
				if last == nil || last.Type != "variable" || block.Type == "variable" {
					last = block
				}
			}
		}
	}
	return last
}

// wait adds an entry to a block's depends_on.
func (m *mover) wait(block *hclsyntax.Block, entry string) {
	if block == nil {
		m.failed = true
		return
	}
	m.waiting++
	written := block.Body.Attributes["depends_on"]
	if written == nil {
		m.edits = append(m.edits, m.AppendArgument(block, "depends_on = ["+entry+"]")...)
		return
	}
	switch list, ok := written.Expr.(*hclsyntax.TupleConsExpr); {
	case !ok:
		m.failed = true
	case !slices.ContainsFunc(list.Exprs, func(other hclsyntax.Expression) bool { return m.Text(other) == entry }):
		m.edits = append(m.edits, m.AddElement(list, entry))
	}
}
