package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// StaticKeys keys instances by names or positions, and moves the computed keys into the values.
var StaticKeys = &Recipe{
	ID:      "static-keys",
	Codes:   []diag.Code{rules.UnknownForEach, rules.InvalidForEach, rules.SensitiveForEach, rules.FragileInput},
	Advice:  "Key the instances by something that is written in the configuration, and keep the computed values in each.value.",
	Propose: staticKeys,
	Rounds:  1,
	Sequels: []string{"assert-not-null", "add-flag-variable"},
}

func staticKeys(p *problem.Problem) []Candidate {
	argument, ok := p.NodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok || argument.Name != "for_each" || p.TopBlock(argument).Type == "import" {
		return nil
	}
	// Where a condition is what the plan lacks, other keys would replace instances for nothing.
	if p.Problem == value.UnknownValue && p.Hop(value.Condition) >= 0 {
		return nil
	}
	if zipped := loopForZipmap(p); zipped != nil {
		return zipped
	}
	block := p.TopBlock(argument)
	outputs, ok := keysShownBy(p, block)
	if !ok {
		return nil
	}
	var candidates []Candidate
	for _, way := range []func(*keying, hclsyntax.Expression) bool{
		(*keying).ofKeyAttribute, (*keying).ofMapInput, (*keying).ofMap, (*keying).ofPassedSet, (*keying).ofSet,
	} {
		k := &keying{route: &route{Problem: p}, block: block, oldKey: "each.value"}
		if way(k, argument.Expr) {
			candidates = append(candidates, k.candidate(outputs)...)
		}
	}
	// These are for when the others would destroy instances, so they must be among those that are tried.
	keeping := slices.Concat(keepOldKeys(p, argument), nameNewKeys(p, argument), numberNewKeys(p, argument))
	return slices.Insert(candidates, min(len(candidates), 2), keeping...)
}

// keying is one way to give a for_each keys that the plan knows.
type keying struct {
	*route
	// block has the failing for_each.
	block *hclsyntax.Block
	// oldKey is the former key in terms of each.value, or empty if it cannot be had.
	oldKey string
	// paired means that each value has become { key = …, value = … }.
	paired bool
	// done lists the calls of toset that have become maps.
	done []hclsyntax.Expression
	// named means that the new keys are names, and not positions.
	named bool
}

// candidate completes the edits of a way. outputs are those that show the keys.
func (k *keying) candidate(outputs []string) []Candidate {
	for _, output := range outputs {
		k.note("", "the keys of output "+output+" change")
	}
	k.keepLists(k.done)
	edits, isConfined := k.confined()
	uses, isRewritten := k.rewriteEach()
	if !isConfined || !isRewritten {
		return nil
	}
	by, effect := "position", "instance addresses change, and change again if the order does"
	if k.named {
		by, effect = "name", "instance addresses change"
	}
	effects := append([]string{effect}, k.effects...)
	return []Candidate{{Action: "Key the instances by " + by, Effects: effects, Edits: append(edits, uses...), Rekeys: true}}
}
