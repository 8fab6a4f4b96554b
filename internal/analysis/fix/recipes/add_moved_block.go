package recipes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/source"
)

// AddMovedBlock keeps the objects whose addresses have changed, so that their attributes stay known.
// It also ends any other fix whose plan would destroy them.
var AddMovedBlock = &Recipe{
	ID:      "add-moved-block",
	Codes:   append(unknownValues(), diag.PreventedDestroy),
	Advice:  "Add a moved block, so that the existing object is kept and its attributes stay known.",
	Propose: addMovedBlock,
	Rounds:  6,
}

func addMovedBlock(p *problem.Problem) []Candidate {
	var targets []*hclsyntax.Block
	var first *prior.Move
	var doubt string
	blocks, written := map[*hclsyntax.Block][]string{}, map[string]bool{}
	for _, loss := range p.Losses() {
		move, target := placeMove(p, loss.Move)
		if target == nil {
			continue
		}
		// The engine refuses two moved blocks with one source or one destination.
		dir := p.ModuleOf(target).Dir
		from, to := "from "+dir+" "+move.From.String(), "to "+dir+" "+move.To.String()
		if written[from] || written[to] || isInside(written, "from "+dir+" ", move.From) {
			continue
		}
		written[from], written[to] = true, true
		if blocks[target] == nil {
			targets = append(targets, target)
		}
		blocks[target] = append(blocks[target], fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}", move.From, move.To))
		if first == nil {
			first = move
		}
		if move.Guess && doubt == "" {
			doubt = fmt.Sprintf("this guesses that %s was %s, so check that first", move.To.Block(), move.From.Block())
		}
	}
	if first == nil {
		return nil
	}
	var edits []source.Edit
	for _, target := range targets {
		edits = append(edits, p.AddBlock(target, strings.Join(blocks[target], "\n\n")))
	}
	name := first.To.Block().String()
	action, effect := "Add a moved block for "+name, "the existing object takes the new address and is not replaced"
	if count := len(written) / 2; count > 1 {
		action = fmt.Sprintf("Add %d moved blocks for %s%s", count, name, unless(len(targets) == 1, " and others"))
		effect = "the existing objects take the new addresses and are not replaced"
	}
	candidates := propose(edits, action, doubt, effect)
	candidates[0].Guess = doubt != ""
	return candidates
}

// isInside reports whether a move that is written already takes along what an address names, as one
// from module.a does for module.a.x.y.
func isInside(written map[string]bool, lead string, address addrs.Address) bool {
	for i, step := range address {
		whole := append(slices.Clone(address[:i]), addrs.Step{Name: step.Name})
		if written[lead+whole.String()] || written[lead+address[:i].String()] {
			return true
		}
	}
	return false
}

// placeMove returns the block after which a move goes, and the move as that block's module must write
// it. A move inside a downloaded module goes to the nearest caller that can be edited.
func placeMove(p *problem.Problem, move *prior.Move) (*prior.Move, *hclsyntax.Block) {
	if move == nil || !p.Target.Engine.Since(1, 0) {
		return nil, nil
	}
	from, to := slices.Concat(move.Module, move.From), slices.Concat(move.Module, move.To)
	var target *hclsyntax.Block
	var placed *prior.Move
	module := p.ModuleIn(p.Target.Module.Dir)
	for depth := 0; depth <= len(move.Module) && module != nil; depth++ {
		block := module.ByAddress[to[depth].Name]
		if block != nil && p.Editable(block.Header) {
			target, placed = p.BlockAt(block.Header), &prior.Move{From: from[depth:], To: to[depth:], Guess: move.Guess}
		}
		module = p.Enter(module.Node.Called(to[depth].Name))
	}
	hasOpaqueKey := func(step addrs.Step) bool { return step.Index == addrs.AnyIndex }
	if target == nil || slices.ContainsFunc(slices.Concat(placed.From, placed.To), hasOpaqueKey) {
		return nil, nil
	}
	return placed, target
}
