package recipes

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// WriteLength leaves a place for the length of a computed list, which only the user can know.
var WriteLength = &Recipe{
	ID:         "write-length",
	Codes:      []diag.Code{rules.UnknownCount, rules.UnknownForEach},
	Advice:     "If you know how many elements the list will have, write that number, and take the elements by position.",
	Propose:    writeLength,
	Rounds:     1,
	Sequels:    []string{"static-keys"},
	LastResort: true,
}

func writeLength(p *problem.Problem) []Candidate {
	list := computedList(p)
	if list == nil {
		return nil
	}
	edits := append(withLength(p, list, "1"), p.AddComment(list, "TODO: replace 1 with the number of elements")...)
	candidates := propose(edits, "Write the length of "+p.Brief(list), "you must replace the 1 with the right number")
	candidates[0].Guess = true
	return candidates
}

// promisedLength writes the length of a computed list where the configuration tells it.
func promisedLength(p *problem.Problem) []Candidate {
	list := computedList(p)
	if list == nil || lengthOf(p, list) == "" {
		return nil
	}
	edits := append(withLength(p, list, lengthOf(p, list)),
		p.AddComment(list, "the plan does not know the length of "+p.Brief(list))...)
	return propose(edits, "Write the length that "+p.Brief(list)+" will have", reliesOnLength)
}

const reliesOnLength = "this relies on how many elements there will be"

// computedList returns the attribute of a resource or data source that the failing value last came from,
// if it is a list or a set, and else nil.
func computedList(p *problem.Problem) hclsyntax.Expression {
	for _, reference := range slices.Backward(p.ExpressionsAt(value.Reference)) {
		expr := p.Whole(reference)
		if block, _ := p.BlockOf(expr); block == nil || block.Kind == config.Call {
			continue
		}
		// Without a schema, only its use tells.
		parent, _ := p.Outer(expr)
		loop, isLoop := parent.(*hclsyntax.ForExpr)
		usedAsList := isLoop && loop.CollExpr == expr && loop.KeyVar == "" || syntax.IsCallOf(parent, "toset", "tolist")
		isList := p.IsList(expr) || p.IsSet(expr) || usedAsList && p.TypeOf(expr) == cty.DynamicPseudoType ||
			lengthOf(p, expr) != ""
		if isList && p.ReadsOwnAttribute(expr) && !syntax.IsSplat(expr) {
			return expr
		}
		break
	}
	return nil
}

// withLength makes a list one of so many elements: [for i in range(2) : list[i]]. Its length() is just the number.
func withLength(p *problem.Problem, list hclsyntax.Expression, length string) []source.Edit {
	if parent, _ := p.Outer(list); syntax.IsCallOf(parent, "length") {
		return syntax.One(syntax.Replace(parent.Range(), length))
	}
	index := p.LoopName("i", list)
	open, closing := "[for "+index+" in range("+length+") : ", "["+index+"]]"
	if !p.IsList(list) {
		open, closing = open+"tolist(", ")"+closing
	}
	if list == p.SiteExpr() {
		open, closing = "toset("+open, closing+")"
	}
	return syntax.Surround(list, open, closing)
}

// lengthOf writes the length that a computed list will have, or "" if nothing promises one.
func lengthOf(p *problem.Problem, list hclsyntax.Expression) string {
	list = p.Resolve(list)
	if call := syntax.CallOf(list, "toset", "tolist", "sort"); call != nil {
		list = p.Resolve(call.Args[0])
	}
	block, _ := p.BlockOf(list)
	if block == nil || syntax.IsSplat(list) || !p.ReadsOwnAttribute(list) {
		return ""
	}
	// Where a depends_on delays the read, that is what to mend.
	if block.Type == "kubectl_path_documents" && syntax.LastName(list) == "documents" && p.Hop(value.DependsOn) < 0 {
		return formatArgument(p, block, "pattern",
			`length(flatten([for name in fileset(".", %s) : split("\n---\n", file(name))]))`)
	}
	switch promised := provider.FixedLengthOf(block.Type); {
	case block.Kind != config.Managed || promised.Attribute != syntax.LastName(list):
		return ""
	case block.Body.Attributes[promised.Unless] != nil: // the result_count of a shuffle
		return formatArgument(p, block, promised.Unless, "%s")
	case promised.Argument != "":
		return formatArgument(p, block, promised.Argument, "length(%s)")
	default:
		return promised.Length
	}
}

// formatArgument puts the text of a block's argument into a format. It returns "" if the argument is not
// set, or has a meaning only inside the block.
func formatArgument(p *problem.Problem, block *config.Block, name, format string) string {
	argument := block.Body.Attributes[name]
	if argument == nil || !p.Editable(argument.Range()) || p.UsesInstanceKey(argument.Expr) {
		return ""
	}
	return fmt.Sprintf(format, p.Text(argument.Expr))
}
