// Package probe generates small, independent tests of what a plan knows, and lays many of them out
// as one multi-module configuration.
//
// A probe is a tree of productions from a typed grammar. Its root is a block with a count or for_each;
// every local, resource and module that it needs is its own, so that its failure hides no other probe.
package probe

import (
	"math/rand/v2"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
)

// Probe is a production with a probe in each of its holes. It is immutable.
type Probe struct {
	kind       kind
	production *production
	children   []*Probe
}

// Family selects what probes test.
type Family int

// The families of probe.
const (
	FirstApply Family = iota // expressions, module boundaries and data sources, with no state
	PriorState               // resources that are applied, changed, and planned again
	Change                   // as PriorState, but the analyser sees the applied files as a commit, and no state
	Arguments                // as FirstApply, but of what a plan refuses outside count and for_each
	Errors                   // as FirstApply, but of the plan's other errors: keys, functions, types, conditions, cycles
)

// HasPrior reports whether the probes are applied before they are planned.
func (f Family) HasPrior() bool { return f == PriorState || f == Change }

// Generate returns count probes that the engine can parse. The same arguments give the same probes,
// and a smaller count gives the first of them.
func Generate(family Family, engine dialect.Engine, seed, stream uint64, count int) []*Probe {
	g := generator{Rand: rand.New(rand.NewPCG(seed, stream)), family: family, engine: engine}
	root, depth := kind("block"), 2
	switch family {
	case PriorState, Change:
		root = "observer"
	case Arguments:
		root = "refusal"
	case Errors:
		root, depth = "mistake", 3
	}
	probes := make([]*Probe, count)
	for i := range probes {
		g.withholds = g.chance(0.25)
		probes[i] = g.probe(root, depth+g.IntN(3), 0)
	}
	return probes
}

// Conditional reports whether the probe's verdict may rest on something that the analyser cannot see,
// such as a withheld input. A warning is then as good as an error.
func (p *Probe) Conditional() bool {
	return p.production.unseen || slices.ContainsFunc(p.children, (*Probe).Conditional)
}

// ReadsSecret reports whether the probe uses a sensitive variable of the root. A pipeline may always
// set one, so a failure that rests on its default earns a warning.
func (p *Probe) ReadsSecret() bool {
	return strings.Contains(p.production.text, "var.secret") || slices.ContainsFunc(p.children, (*Probe).ReadsSecret)
}

// IsOfErrors reports whether the probe is of the family Errors, in which every error of the plan counts.
func (p *Probe) IsOfErrors() bool { return p.kind == "mistake" }

// Simpler lists the probes that differ from p in one place, where a subtree gives way to one of its own
// subtrees or to a plain value of the same kind.
func (p *Probe) Simpler() []*Probe {
	var simpler []*Probe
	p.walk(func(descendant *Probe) {
		if descendant != p && descendant.kind == p.kind {
			simpler = append(simpler, descendant)
		}
	})
	for _, leaves := range [][]*production{grammar[p.kind].known, grammar[p.kind].unknown, grammar[p.kind].withheld} {
		if len(leaves) > 0 && leaves[0] != p.production && len(leaves[0].holes()) == 0 {
			simpler = append(simpler, &Probe{kind: p.kind, production: leaves[0]})
		}
	}
	for i, child := range p.children {
		for _, replacement := range child.Simpler() {
			changed := &Probe{p.kind, p.production, slices.Clone(p.children)}
			changed.children[i] = replacement
			simpler = append(simpler, changed)
		}
	}
	return simpler
}

func (p *Probe) walk(visit func(*Probe)) {
	visit(p)
	for _, child := range p.children {
		child.walk(visit)
	}
}

// maxNesting bounds how deep modules call modules.
const maxNesting = 3

type generator struct {
	*rand.Rand
	family    Family
	engine    dialect.Engine
	withholds bool // whether the current probe may use what the analyser cannot see
}

// probe generates a tree about depth levels deep, for a module that is nesting calls below the root.
func (g *generator) probe(k kind, depth, nesting int) *Probe {
	chosen, step := g.choose(k, depth, nesting)
	p := &Probe{kind: k, production: chosen}
	for _, h := range chosen.holes() {
		p.children = append(p.children, g.probe(h.kindWithin(k), depth-step, nesting+h.nesting))
	}
	return p
}

// choose picks a production, and says how much depth it uses up.
func (g *generator) choose(k kind, depth, nesting int) (chosen *production, step int) {
	rule := grammar[k]
	switch {
	case rule.wrapper:
		if nesting < maxNesting-1 && g.chance(0.35) {
			return g.pick(rule.forms, nesting), 0
		}
		return g.pick(rule.known, nesting), 0
	case len(rule.inputs) > 0 && nesting > 0 && g.chance(0.4):
		return g.pick(rule.inputs, nesting), 0
	case len(rule.inputs) > 0 && depth > 0 && g.chance(0.14):
		return g.pick(carriers, nesting), g.IntN(2)
	case len(rule.forms) > 0 && (len(rule.known) == 0 || depth > 0 && g.chance(0.9)):
		return g.pick(rule.forms, nesting), 1
	case len(rule.withheld) > 0 && g.withholds && g.chance(0.35):
		return g.pick(rule.withheld, nesting), 1
	case len(rule.unknown) > 0 && g.chance(0.24):
		return g.pick(rule.unknown, nesting), 1
	case len(rule.rare) > 0 && g.chance(0.06):
		return g.pick(rule.rare, nesting), 1
	}
	return g.pick(rule.known, nesting), 1
}

// pick draws by weight among the productions that are allowed here.
func (g *generator) pick(productions []*production, nesting int) *production {
	var chosen *production
	total := 0
	for _, p := range productions {
		if !g.allows(p, nesting) {
			continue
		}
		weight := max(p.weight, 1)
		if total += weight; g.IntN(total) < weight {
			chosen = p
		}
	}
	return chosen
}

func (g *generator) allows(p *production, nesting int) bool {
	switch {
	case p.inner != "" && nesting >= maxNesting, p.needsState && !g.family.HasPrior(), p.needsBase && g.family != Change:
		return false
	case !g.family.HasPrior() && (p.unseen && !g.withholds || p.byValue && g.withholds):
		return false
	}
	return g.engine.Since(p.terraform, p.openTofu)
}

func (g *generator) chance(probability float64) bool { return g.Float64() < probability }
