package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// lookInto tells of a key that is missing inside a template, as in ${zones[region]}.
func (e *otherError) lookInto(t *value.TemplateFault) {
	if t.Problem != value.MissingKey || t.Text == "" {
		return
	}
	subject := "the value"
	if from, to := smallestAround(t.Source, t.Range).Range().Start.Byte, t.Range.Start.Byte; from < to && to <= min(len(t.Text), from+maxSubject) {
		subject = strings.Join(strings.Fields(t.Text[from:to]), " ")
	}
	collection := t.Collection.Expand()
	e.what = fmt.Sprintf("on line %d of the template, %s", t.Range.Start.Line, lacking(subject, collection, t.Key))
	if names, _ := namesIn(collection); len(names) > 0 {
		e.details = append(e.details, "It has "+enumerate(names)+".")
		if name, _ := nearest(t.Key.Text(), names); name != "" && isShowable(t.Key) {
			e.details = append(e.details, "Did you mean "+strconv.Quote(name)+"?")
		}
	}
}

// suspectedExpressions returns the failing expression. Of templatefile(path, { a = var.a, b = var.b }), it
// returns only the values that the failing part of the template refers to.
func suspectedExpressions(f *plan.Failure) []hclsyntax.Node {
	failing := failingExpression(f)
	call, isCall := failing.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(call.Args) != 2 || f.Fault == nil || f.Fault.InTemplate == nil {
		return []hclsyntax.Node{failing}
	}
	given, isWritten := call.Args[1].(*hclsyntax.ObjectConsExpr)
	if !isWritten {
		return []hclsyntax.Node{failing}
	}
	used := graph.References(smallestAround(f.Fault.InTemplate.Source, f.Fault.InTemplate.Range))
	var suspected []hclsyntax.Node
	for _, item := range given.Items {
		name := hcl.ExprAsKeyword(item.KeyExpr)
		if name == "" || slices.ContainsFunc(used, func(reference hcl.Traversal) bool { return reference.RootName() == name }) {
			suspected = append(suspected, item.ValueExpr)
		}
	}
	return suspected
}
