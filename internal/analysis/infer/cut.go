package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
)

// cut is a text that is made from the workspace or a variable in a way that can be undone, such as
// trimprefix(terraform.workspace, "app-").
type cut struct {
	subject *subject
	// name notes that the code names a value for this text. It passes on what the subject then is.
	name func(pattern string)
	// prefix and suffix are the text that a template puts around the rest.
	prefix, suffix string
}

// changed returns a cut whose values turn into this one's by a function.
func (c *cut) changed(undo func(pattern string) string) *cut {
	return &cut{subject: c.subject, name: func(pattern string) { c.name(undo(pattern)) }}
}

func (c *cut) withoutPrefix(prefix string) *cut {
	if c == c.subject.whole {
		c.subject.prefixes = append(c.subject.prefixes, prefix)
	}
	return c.changed(func(pattern string) string { return prefix + pattern })
}

func (c *cut) withoutSuffix(suffix string) *cut {
	return c.changed(func(pattern string) string { return pattern + suffix })
}

func (c *cut) between(prefix, suffix string) *cut {
	return &cut{subject: c.subject, prefix: prefix + c.prefix, suffix: c.suffix + suffix, name: func(pattern string) {
		rest, hasPrefix := strings.CutPrefix(pattern, prefix)
		rest, hasSuffix := strings.CutSuffix(rest, suffix)
		if hasPrefix && hasSuffix {
			c.name(rest)
		}
	}}
}

// cutOf returns nil for an expression that is no cut.
func (n *Names) cutOf(node *graph.Node, expr hclsyntax.Expression) *cut {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return n.cutOf(node, e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return n.cutOf(node, e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return n.cutOfTemplate(node, e.Parts)
	case *hclsyntax.FunctionCallExpr:
		return n.cutOfCall(node, e)
	case *hclsyntax.ConditionalExpr:
		return n.cutOfAny(node, e.TrueResult, e.FalseResult) // terraform.workspace == "default" ? "dev" : terraform.workspace
	case *hclsyntax.IndexExpr:
		return n.partOf(node, e.Collection, e.Key)
	case *hclsyntax.RelativeTraversalExpr:
		return n.partAt(node, e.Source, e.Traversal)
	case *hclsyntax.ScopeTraversalExpr:
		if len(e.Traversal) == 3 { // local.parts[0]
			return n.partAt(node, &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:2]}, e.Traversal[2:])
		}
		return n.cutOfReference(node, e.Traversal)
	}
	return nil
}

func (n *Names) cutOfAny(node *graph.Node, exprs ...hclsyntax.Expression) *cut {
	for _, expr := range exprs {
		if found := n.cutOf(node, expr); found != nil {
			return found
		}
	}
	return nil
}

func (n *Names) cutOfReference(node *graph.Node, reference hcl.Traversal) *cut {
	if len(reference) != 2 {
		return nil
	}
	if attribute, _ := reference[1].(hcl.TraverseAttr); reference.RootName()+"."+attribute.Name == Workspace {
		return n.subjects[Workspace].whole
	}
	switch name, _ := addrs.Parse(reference); {
	case name.Kind == addrs.Local && node.Module.Locals[name.Name] != nil:
		key := placedLocal{node, name.Name}
		if _, isKnown := n.locals[key]; !isKnown {
			n.locals[key] = nil // a local that refers to itself is no cut
			n.locals[key] = n.cutOf(node, node.Module.Locals[name.Name].Expr)
		}
		return n.locals[key]
	case name.Kind != addrs.Variable:
	case node.Parent == nil && n.subjects[name.Name] != nil:
		return n.subjects[name.Name].whole
	case node.Parent != nil && node.Call.Body.Attributes[name.Name] != nil:
		passed := n.cutOf(node.Parent, node.Call.Body.Attributes[name.Name].Expr)
		if passed != nil && passed.subject.name == Workspace {
			return passed
		}
	}
	return nil
}

// cutOfTemplate handles a template with one cut in it, and known text around that.
func (n *Names) cutOfTemplate(node *graph.Node, parts []hclsyntax.Expression) *cut {
	for i, part := range parts {
		if inner := n.cutOf(node, part); inner != nil {
			prefix, hasPrefix := n.joined(node, parts[:i])
			suffix, hasSuffix := n.joined(node, parts[i+1:])
			if !hasPrefix || !hasSuffix {
				return nil
			}
			return inner.between(prefix, suffix)
		}
	}
	return nil
}

func (n *Names) joined(node *graph.Node, parts []hclsyntax.Expression) (string, bool) {
	var all strings.Builder
	for _, part := range parts {
		text, isKnown := n.text(node, part)
		if !isKnown {
			return "", false
		}
		all.WriteString(text)
	}
	return all.String(), true
}

// textFunctions make a cut of their first argument.
var textFunctions = strings.Fields("lower upper tostring trimspace trimprefix trimsuffix replace substr")

func (n *Names) cutOfCall(node *graph.Node, call *hclsyntax.FunctionCallExpr) *cut {
	args := call.Args
	switch {
	case call.ExpandFinal || len(args) == 0:
		return nil
	case call.Name == "coalesce" || call.Name == "try":
		return n.cutOfAny(node, args...)
	case call.Name == "element" && len(args) == 2:
		return n.partOf(node, args[0], args[1])
	case call.Name == "format":
		return n.cutOfFormat(node, args[0], args[1:])
	}
	if !slices.Contains(textFunctions, call.Name) {
		return nil
	}
	inner := n.cutOf(node, args[0])
	switch {
	case inner == nil:
		return nil
	case call.Name == "upper":
		return inner.changed(strings.ToLower)
	case len(args) == 1:
		return inner
	case call.Name == "substr" && len(args) == 3:
		return n.cutOfSubstr(node, inner, args[1], args[2])
	}
	removed, isKnown := n.text(node, args[1])
	if call.Name == "replace" {
		return n.cutOfReplace(node, inner, removed, args[len(args)-1])
	}
	switch {
	case isKnown && call.Name == "trimprefix":
		return inner.withoutPrefix(removed)
	case isKnown && call.Name == "trimsuffix":
		return inner.withoutSuffix(removed)
	}
	return nil
}

// cutOfFormat handles format("%s-%s", …) as a template.
func (n *Names) cutOfFormat(node *graph.Node, format hclsyntax.Expression, args []hclsyntax.Expression) *cut {
	if n.cutOfAny(node, args...) == nil {
		return nil
	}
	written, _ := n.text(node, format)
	texts := strings.Split(written, "%s")
	if len(texts) != len(args)+1 || strings.Count(written, "%") != len(args) {
		return nil
	}
	var parts []hclsyntax.Expression
	for i, text := range texts {
		parts = append(parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text)})
		if i < len(args) {
			parts = append(parts, args[i])
		}
	}
	return n.cutOfTemplate(node, parts)
}

const separators = "-_."

// cutOfReplace handles replace(x, "app-", ""), where the separator tells a prefix from a suffix.
func (n *Names) cutOfReplace(node *graph.Node, inner *cut, removed string, replacement hclsyntax.Expression) *cut {
	with, isKnown := n.text(node, replacement)
	switch word := strings.Trim(removed, separators); {
	case !isKnown || with != "" || word == "" || strings.HasPrefix(removed, "/"):
		return nil
	case len(removed) == len(word)+1 && strings.HasPrefix(removed, word):
		return inner.withoutPrefix(removed)
	case len(removed) == len(word)+1:
		return inner.withoutSuffix(removed)
	}
	return nil
}

// maxOffset is far beyond the length of any workspace's name.
const maxOffset = 200

func (n *Names) cutOfSubstr(node *graph.Node, inner *cut, offset, length hclsyntax.Expression) *cut {
	start, isKnown := n.number(node, offset)
	if !isKnown || start > maxOffset {
		return nil
	}
	// A length that is not known is that of the text itself, as in substr(x, 4, length(x)).
	if count, isFixed := n.number(node, length); isFixed && count >= 0 && start >= 0 {
		inner = inner.withoutSuffix(anyText)
	}
	if start < 0 {
		return inner.changed(func(pattern string) string { return anyText + pattern })
	}
	// substr(terraform.workspace, length(local.application), …) says what it cuts off.
	if call, isCall := offset.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "length" && len(call.Args) == 1 {
		if prefix, isText := n.text(node, call.Args[0]); isText {
			return inner.withoutPrefix(prefix)
		}
	}
	return inner.changed(func(pattern string) string { return strings.Repeat(anyCharacter, start) + pattern })
}

// split gathers what the code names for the parts of one split(separator, …).
type split struct {
	whole     *cut
	separator string
	// parts is keyed by index, or lastPart. It has an entry for each part that the code uses.
	parts map[int][]string
}

const (
	lastPart = -1
	maxParts = 16
)

// partAt handles list[0].
func (n *Names) partAt(node *graph.Node, list hclsyntax.Expression, steps hcl.Traversal) *cut {
	if index, isIndex := steps[0].(hcl.TraverseIndex); isIndex && len(steps) == 1 {
		return n.partOf(node, list, &hclsyntax.LiteralValueExpr{Val: index.Key})
	}
	return nil
}

// partOf handles an element of split(separator, cut), or of the reverse of that.
func (n *Names) partOf(node *graph.Node, list, key hclsyntax.Expression) *cut {
	call := callIn(node, list)
	isReversed := call != nil && call.Name == "reverse" && len(call.Args) == 1
	if isReversed {
		call = callIn(node, call.Args[0])
	}
	if call == nil || call.Name != "split" || len(call.Args) != 2 {
		return nil
	}
	whole := n.cutOf(node, call.Args[1])
	if whole == nil {
		return nil
	}
	separator, _ := n.text(node, call.Args[0])
	index, isKnown := n.number(node, key)
	switch {
	case separator == "":
		return nil
	case isReversed && isKnown && index == 0, !isReversed && n.isLastIndex(node, key):
		index = lastPart
	case isReversed || !isKnown || index < lastPart || index > maxParts:
		return nil
	}
	found := n.splitOf(whole, separator)
	found.parts[index] = slices.Clip(found.parts[index])
	return &cut{subject: whole.subject, name: func(pattern string) {
		if !strings.Contains(pattern, separator) && !slices.Contains(found.parts[index], pattern) {
			found.parts[index] = append(found.parts[index], pattern)
		}
	}}
}

// callIn returns the function call that an expression is, or that the local is which it names, or nil.
func callIn(node *graph.Node, expr hclsyntax.Expression) *hclsyntax.FunctionCallExpr {
	if reference, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference && len(reference.Traversal) == 2 {
		if name, _ := addrs.Parse(reference.Traversal); name.Kind == addrs.Local && node.Module.Locals[name.Name] != nil {
			expr = node.Module.Locals[name.Name].Expr
		}
	}
	call, _ := expr.(*hclsyntax.FunctionCallExpr)
	return call
}

// isLastIndex recognises length(…) - 1.
func (n *Names) isLastIndex(node *graph.Node, expr hclsyntax.Expression) bool {
	difference, isBinary := expr.(*hclsyntax.BinaryOpExpr)
	if !isBinary || difference.Op != hclsyntax.OpSubtract {
		return false
	}
	length := callIn(node, difference.LHS)
	subtracted, _ := n.number(node, difference.RHS)
	return length != nil && length.Name == "length" && subtracted == 1
}

func (n *Names) splitOf(whole *cut, separator string) *split {
	for _, known := range n.splits {
		if known.whole == whole && known.separator == separator {
			return known
		}
	}
	n.splits = append(n.splits, &split{whole, separator, map[int][]string{}})
	return n.splits[len(n.splits)-1]
}

// join names each combination of the values of the parts. A part for which the code names none may be any text.
func (s *split) join() {
	var columns [][]string
	for i := range max(slices.Max(slices.Collect(maps.Keys(s.parts))), 0) + 1 {
		columns = append(columns, s.parts[i])
	}
	last, usesLast := s.parts[lastPart]
	ending := anyText
	if usesLast {
		columns, ending = append(columns, last), ""
	}
	if !slices.ContainsFunc(columns, func(column []string) bool { return len(column) > 0 }) {
		return
	}
	joined := []string{""}
	for _, column := range columns {
		if len(column) == 0 {
			column = []string{anyText}
		}
		var longer []string
		for _, start := range joined[:min(len(joined), maxWorkspaces+1)] {
			for _, part := range column {
				longer = append(longer, start+s.separator+part)
			}
		}
		joined = longer
	}
	for _, pattern := range joined {
		s.whole.name(strings.TrimPrefix(pattern, s.separator) + ending)
	}
}
