package recipes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// UseKnownValue puts something that the plan has in place of what it lacks.
var UseKnownValue = &Recipe{
	ID:      "use-known-value",
	Codes:   append(unknownValues(), rules.FragileInput),
	Advice:  "Use what the plan already knows in place of the computed value: a configured name, a condition or a length.",
	Propose: useKnownValue,
	Rounds:  6,
	Sequels: []string{"add-flag-variable"},
}

func useKnownValue(p *problem.Problem) []Candidate {
	return slices.Concat(
		configuredAttribute(p), configuredMembers(p), conditionForTest(p), enclosingObject(p), conditionInside(p),
		shuffledInput(p), promisedLength(p), countedSubnets(p), lengthOfSource(p), spelledTest(p),
	)
}

func configuredAttribute(p *problem.Problem) []Candidate {
	for _, reference := range p.ExpressionsAt(value.Reference) {
		expr := p.Whole(reference)
		block := p.OwnerOf(expr)
		if block == nil || block.Kind != config.Managed {
			continue
		}
		if e := provider.EchoOf(block.Type); e.Computed == syntax.LastName(expr) && block.Body.Attributes[e.Configured] != nil {
			if e.Caveat == "" && p.Hop(value.Deferred) >= 0 {
				e.Caveat = "a data source is then read during the plan, before " + block.Address + " exists"
			}
			return propose(syntax.One(syntax.Replace(syntax.LastStep(expr).SourceRange(), "."+e.Configured)),
				"Use the configured "+e.Configured+" of "+block.Address+" in place of its "+e.Computed, e.Caveat)
		}
	}
	return nil
}

// configuredMembers lists the members of a cluster from the resources that make them.
func configuredMembers(p *problem.Problem) []Candidate {
	for _, reference := range p.ExpressionsAt(value.Reference) {
		expr := p.Whole(reference)
		cluster, _ := p.BlockOf(expr)
		if !p.ReadsOwnAttribute(expr) || cluster.Kind != config.Managed || syntax.IsSplat(expr) {
			continue
		}
		members := provider.MembersOf(cluster.Type)
		if members.Attribute != syntax.LastName(expr) || cluster.ForEach != nil {
			continue
		}
		makers := slices.DeleteFunc(slices.Clone(p.ModuleOf(expr).Blocks), func(block *config.Block) bool {
			return block.Kind != config.Managed || block.Type != members.Type || block.Syntax == nil ||
				!refersTo(p, block.Syntax, cluster, 0)
		})
		if len(makers) != 1 || makers[0].Body.Attributes[members.Name] == nil {
			continue
		}
		text := makers[0].Address + "[*]." + members.Name
		if makers[0].ForEach != nil {
			text = "[for member in " + makers[0].Address + " : member." + members.Name + "]"
		}
		return propose(syntax.One(syntax.Replace(expr.Range(), text)),
			"List the members of "+cluster.Address+" from "+makers[0].Address,
			"members that something else adds, such as autoscaling, are left out")
	}
	return nil
}

// spelledTest writes signum(length(x)) and min(length(x), 1) as the tests that they are, which other
// recipes can answer.
func spelledTest(p *problem.Problem) []Candidate {
	for _, expr := range p.ExpressionsAt(value.Function) {
		parent, length := p.Outer(expr)
		if syntax.CallOf(expr, "length") == nil || !syntax.IsCallOf(parent, "signum", "min") {
			continue
		}
		call := parent.(*hclsyntax.FunctionCallExpr)
		limits := slices.DeleteFunc(slices.Clone(call.Args), func(argument hclsyntax.Expression) bool {
			return argument == length
		})
		if call.Name == "signum" || len(limits) == 1 && p.Text(limits[0]) == "1" {
			return propose(syntax.One(p.Substitute(call, p.Text(expr)+" > 0 ? 1 : 0")), "Write "+p.Brief(call)+" as a test")
		}
	}
	return nil
}

// shuffledInput makes a set of the input of a shuffle, which has the same elements as its result.
func shuffledInput(p *problem.Problem) []Candidate {
	list := computedList(p)
	if list == nil {
		return nil
	}
	block, _ := p.BlockOf(list)
	parent, _ := p.Outer(list)
	if block.Type != "random_shuffle" || block.Body.Attributes["result_count"] != nil ||
		!syntax.IsCallOf(parent, "toset", "length") {
		return nil
	}
	return propose(syntax.One(syntax.Replace(syntax.LastStep(list).SourceRange(), ".input")),
		"Use the input of "+block.Address+", which has the same elements as its result")
}

// conditionInside moves an unknown condition into two lists of equal length: c ? [a] : [b] becomes [c ? a : b].
func conditionInside(p *problem.Problem) []Candidate {
	for _, condition := range p.ExpressionsAt(value.Condition) {
		parent, _ := p.Outer(condition)
		choice, ok := parent.(*hclsyntax.ConditionalExpr)
		if !ok {
			continue
		}
		yes, isList := syntax.Bare(choice.TrueResult).(*hclsyntax.TupleConsExpr)
		no, bothAre := syntax.Bare(choice.FalseResult).(*hclsyntax.TupleConsExpr)
		if !isList || !bothAre || len(yes.Exprs) != len(no.Exprs) {
			continue
		}
		elements := make([]string, len(yes.Exprs))
		for i := range elements {
			elements[i] = p.Text(yes.Exprs[i])
			if elements[i] != p.Text(no.Exprs[i]) {
				elements[i] = p.CodeOf(choice.Condition).Condition() + " ? " + p.Operand(yes.Exprs[i]) + " : " + p.Operand(no.Exprs[i])
			}
		}
		return propose(syntax.One(syntax.Replace(choice.Range(), "["+strings.Join(elements, ", ")+"]")),
			"Move the condition "+p.Brief(condition)+" inside the list, whose length does not depend on it")
	}
	return nil
}

// countedSubnets spells out that cidrsubnets gives one range for each size, whatever the prefix is.
func countedSubnets(p *problem.Problem) []Candidate {
	for _, expr := range slices.Backward(p.ExpressionsAt(value.Function)) {
		if call := syntax.CallOf(expr, "cidrsubnets"); call != nil && syntax.Accessed(p.Parent(call)) == nil {
			index, length := p.LoopName("i", call), strconv.Itoa(len(call.Args)-1)
			edits := syntax.Surround(call, "tolist([for "+index+" in range("+length+") : ", "["+index+"]])")
			return propose(append(edits, p.AddComment(call, "the for tells the plan how many ranges there are")...),
				"Spell out that "+p.Brief(call)+" gives "+length+" ranges")
		}
	}
	return nil
}

// lengthOfSource counts a list before it is sorted, compacted or made a set.
func lengthOfSource(p *problem.Problem) []Candidate {
	r := &route{Problem: p}
	r.keepLists(nil)
	edits, _ := r.confined()
	isCounted := slices.ContainsFunc(p.Hops, func(hop diag.Hop) bool {
		return hop.Kind == value.Function && hop.Name == "length"
	})
	for _, source := range p.ExpressionsAt(value.ForSource) {
		if loop, ok := p.Parent(source).(*hclsyntax.ForExpr); ok && loop.KeyVar == "" && loop.KeyExpr != nil {
			isCounted = true
		}
	}
	// A set that is not just counted or looped over gives keys, and to change those is for staticKeys.
	if len(edits) == 0 || len(r.changes) > 0 && !isCounted {
		return nil
	}
	return propose(edits, "Keep the length known by "+strings.Join(r.actions, " and "), r.effects...)
}
