package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// removeDependsOn removes the entry that makes a data source wait.
func (p *problem) removeDependsOn() []candidate {
	for _, entry := range p.expressionsAt(value.DependsOn) {
		list, isList := p.parent(entry).(*hclsyntax.TupleConsExpr)
		target, _ := p.blockOf(entry)
		block := p.topBlock(entry)
		if !isList || p.needsOrdering(block, entry) {
			continue
		}
		effect := "no argument refers to " + p.brief(entry) + ", so that ordering is lost"
		if target != nil && p.refersTo(block, target, 0) {
			effect = "references already order what uses " + p.brief(entry) + ", and the rest no longer waits"
		}
		return propose(false, p.removeElement(list, entry), "Remove %s from depends_on: %s", p.brief(entry), effect)
	}
	return nil
}

// refersTo reports whether a node uses a block, directly or through locals, other than in depends_on.
func (p *problem) refersTo(node hclsyntax.Node, target *config.Block, depth int) bool {
	for _, use := range p.usesIn(node.Range()) {
		if block, _ := p.blockOf(use); block == target && !p.isInDependsOn(use) {
			return true
		}
		if names := namesOf(use); names[0] == "local" && len(names) > 1 && depth < 2 {
			if local := p.moduleOf(use).Locals[names[1]]; local != nil && local.Expr != nil && p.refersTo(local.Expr, target, depth+1) {
				return true
			}
		}
	}
	return false
}

func (p *problem) isInDependsOn(node hclsyntax.Node) bool {
	argument, ok := p.statementAround(node.Range()).(*hclsyntax.Attribute)
	return ok && argument.Name == "depends_on"
}

// removeElement removes an element with its comma, and the whole argument with its last element.
func (p *problem) removeElement(list *hclsyntax.TupleConsExpr, element hclsyntax.Expression) []source.Edit {
	file, at := p.files[element.Range().Filename], element.Range()
	if len(list.Exprs) == 1 && len(commentsIn(p.text(list))) == 0 {
		return one(p.remove(p.parent(list).Range()))
	}
	rest := strings.TrimLeft(string(file.Text[at.End.Byte:list.Range().End.Byte]), " \t")
	switch i := slices.Index(list.Exprs, element); {
	case strings.HasPrefix(rest, ","):
		at = file.Range(at.Start.Byte, list.Range().End.Byte-len(rest)+1)
	case i > 0 && list.Exprs[i-1].Range().End.Line == at.Start.Line:
		at = file.Range(list.Exprs[i-1].Range().End.Byte, at.End.Byte)
	}
	return one(p.remove(at))
}

// remove deletes a range with the spaces after it. If that is all that its lines hold they go too,
// and so does a blank line that would be left over.
func (p *problem) remove(at hcl.Range) source.Edit {
	file := p.files[at.Filename]
	rest := p.slice(file.Range(at.End.Byte, file.LineStart(at.End.Line+1)))
	if !p.startsLine(at) || strings.TrimSpace(rest) != "" {
		return replace(file.Range(at.Start.Byte, at.End.Byte+len(rest)-len(strings.TrimLeft(rest, " \t"))), "")
	}
	first, next := at.Start.Line, at.End.Line+1
	line := func(number int) string { return strings.TrimSpace(string(file.Line(number))) }
	if line(first-1) == "" && (line(next) == "" || line(next) == "}") {
		first--
	} else if strings.HasSuffix(line(first-1), "{") && line(next) == "" {
		next++
	}
	return replace(file.Range(file.LineStart(first), file.LineStart(next)), "")
}

// readThroughLocal moves a data source's references to resources into locals. A read waits for every
// resource that its own block names, even for an attribute that is known, but not for one that a local names.
func (p *problem) readThroughLocal() []candidate {
	deferred := p.hop(value.Deferred)
	if deferred < 1 || p.Hops[deferred-1].Kind != value.Reference || p.Hops[deferred-1].Name == "" || !p.editable(p.Hops[deferred].Range) {
		return nil
	}
	reader := p.blockAt(p.Hops[deferred].Range)
	if reader == nil || !slices.Contains(calculators, reader.Labels[0]) {
		return nil
	}
	var edits []source.Edit
	var lines []string
	locals, taken := map[string]string{}, map[string]bool{}
	for _, use := range p.usesIn(reader.Range()) {
		block, _ := p.blockOf(use)
		if block == nil || block.Kind != config.Managed || p.isInDependsOn(use) {
			continue
		}
		// An index stays behind, because a local is evaluated even where there is no such instance.
		names := namesOf(use)
		names = names[:min(3, len(names))]
		moved := strings.Join(names, ".")
		if locals[moved] == "" {
			name := freshName(strings.Join(names[max(0, len(names)-2):], "_"), func(name string) bool { return taken[name] || p.moduleOf(use).Locals[name] != nil })
			locals[moved], taken[name] = name, true
			lines = append(lines, name+" = "+moved)
		}
		edits = append(edits, replace(prefix(use, len(names)), "local."+locals[moved]))
	}
	edits = append(edits, p.addBlock(reader, "locals {\n"+strings.Join(lines, "\n")+"\n}"))
	return propose(false, edits, "Give data.%s its resources' attributes through locals: it is then read during the plan, before they change",
		strings.Join(reader.Labels, "."))
}
