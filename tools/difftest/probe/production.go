package probe

import (
	"maps"
	"regexp"
	"slices"
)

// kind is a type of the grammar, such as string, or a role, such as the target of a depends_on.
type kind string

// rule lists the ways to produce a kind. The first of known, unknown and withheld is what shrinking tries.
type rule struct {
	known    []*production // leaves that the analyser can work out
	unknown  []*production // leaves that are not known until apply
	withheld []*production // leaves that only the engine can see
	rare     []*production // null, sensitive and invalid leaves
	forms    []*production // operators, calls and the like
	inputs   []*production // variables that take it into a module; a kind that has some is a value, and can be carried
	wrapper  bool          // the kind is a block, and its forms are modules around one
}

// production is a template of HCL. In each part:
//
//	<kind>     is a hole for a probe of that kind; <same> has the kind that is being produced
//	<kind:x>   is a hole in which the leaf BOUND stands for the string x, such as a for variable
//	@          is a name that no other production has
//	;          ends a line
//	«old→new»  is old in the configuration that is applied first, and new in the one that is planned
//	CALL       is the source and the arguments of the production's own module
type production struct {
	text    string // the expression, or the address
	declare string // blocks to add to the current module
	inner   string // the contents of a new module, which declare calls
	key     string // what BOUND stands for in that call's arguments
	input   string // a hole to fill in the calling module, and pass as the argument named @

	weight              int  // relative to the rest of its list; 0 counts as 1
	unseen              bool // the outcome can rest on something that the analyser cannot see
	byValue             bool // it fails for some numbers, which no analyser could foresee for a withheld one
	needsState          bool
	needsBase           bool
	terraform, openTofu int // the first minor versions that have it
}

var holePattern = regexp.MustCompile(`<([a-z]+)(?::([a-z.()]+))?>`)

type hole struct {
	kind    kind
	nesting int // 1 in the production's own module, -1 in the calling one
}

func (h hole) kindWithin(parent kind) kind {
	if h.kind == "same" {
		return parent
	}
	return h.kind
}

// holes lists the holes in the order of rendering: input, inner, declare, text.
func (p *production) holes() []hole {
	var holes []hole
	for _, part := range []struct {
		template string
		nesting  int
	}{{p.input, -1}, {p.inner, 1}, {p.declare, 0}, {p.text, 0}} {
		for _, match := range holePattern.FindAllStringSubmatch(part.template, -1) {
			holes = append(holes, hole{kind(match[1]), part.nesting})
		}
	}
	return holes
}

var grammar = func() map[kind]rule {
	all := map[kind]rule{}
	for _, rules := range []map[kind]rule{scalarRules, collectionRules, blockRules, argumentRules, errorRules, refusalRules, stateRules} {
		maps.Copy(all, rules)
	}
	for k, more := range changeRules {
		for _, p := range slices.Concat(more.known, more.forms) {
			p.needsBase = true
		}
		extended := all[k]
		extended.known, extended.forms = join(extended.known, more.known), join(extended.forms, more.forms)
		all[k] = extended
	}
	return all
}()

// texts makes a production of each expression.
func texts(weight int, expressions ...string) []*production {
	productions := make([]*production, len(expressions))
	for i, text := range expressions {
		productions[i] = &production{text: text, weight: weight}
	}
	return productions
}

// unseenTexts is texts for expressions whose value the analyser is not shown.
func unseenTexts(expressions ...string) []*production {
	productions := texts(1, expressions...)
	for _, p := range productions {
		p.unseen = true
	}
	return productions
}

// shared is texts for expressions that use one value, local.@, several times, as a guard and its use do.
func shared(weight int, value string, expressions ...string) []*production {
	productions := texts(weight, expressions...)
	for _, p := range productions {
		p.declare = `locals { @ = ` + value + ` }`
	}
	return productions
}

// unset makes a variable of each body, which has a default. Nothing gives it a value.
func unset(bodies ...string) []*production {
	productions := make([]*production, len(bodies))
	for i, body := range bodies {
		productions[i] = &production{text: "var.@", declare: `variable "@" {;` + body + `;}`}
	}
	return productions
}

// variables makes a module input of each variable body, and one with no type, all given the hole's value.
func variables(hole string, bodies ...string) []*production {
	return append(typedVariables(hole, bodies...), &production{text: "var.@", input: "<same>", declare: `variable "@" {}`})
}

func typedVariables(hole string, bodies ...string) []*production {
	productions := make([]*production, len(bodies))
	for i, body := range bodies {
		productions[i] = &production{text: "var.@", input: hole, declare: `variable "@" {;` + body + `;}`}
	}
	return productions
}

func join(lists ...[]*production) []*production { return slices.Concat(lists...) }
