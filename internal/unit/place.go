package unit

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// placeInUnit moves the findings and verdicts of a Terragrunt unit to where its user can see them: out of
// generated files, and onto the input to blame.
func (u *Unit) placeInUnit(findings []diag.Finding, sites []diag.Site) {
	s, unit := u.code.sources, u.code.terragrunt
	mover := diag.Mover{Move: func(span hcl.Range) (hcl.Range, bool) { return u.origin(span), true }}
	for i := range findings {
		finding := &findings[i]
		finding.Root = u.Root.Dir
		if s.generated[finding.Range.Filename].IsUnseen && finding.Code == diag.NotAnalysed {
			finding.Severity = diag.Info
			finding.Message = "What is generated here is out of sight, so nothing that depends on it is analysed."
		}
		hasOwnPlace := finding.Range != finding.Sink && s.Editable(finding.Range.Filename)
		if finding.Severity >= diag.Warning && finding.Site.Filename != "" && !hasOwnPlace {
			finding.Range = u.blame(*finding)
		}
		if _, isGenerated := s.generated[finding.Range.Filename]; !isGenerated && !s.Editable(finding.Range.Filename) {
			finding.Range = cmp.Or(unit.Source().Range, source.StartOf(unit.Path()))
		}
		*finding = mover.Finding(*finding)
	}
	for i := range sites {
		sites[i] = mover.Site(sites[i])
		sites[i].Root = u.Root.Dir
	}
}

// origin returns where the text of a range is written.
func (u *Unit) origin(span hcl.Range) hcl.Range {
	if s := u.code.sources; s.isCopy() && files.Within(s.copyTop, span.Filename) {
		span.Filename, _ = s.locate(span.Filename) // a template that the plan reads from Terragrunt's copy
	}
	generated, isGenerated := u.code.sources.generated[span.Filename]
	switch {
	case !isGenerated:
		return span
	case generated.CopyOf != "":
		span.Filename = generated.CopyOf
		return span
	}
	// A heredoc has the lines of the file below its first, unless its values add or drop some.
	whole := generated.Range
	file, err := u.code.sources.Files.File(whole.Filename)
	if err != nil {
		return whole
	}
	line := whole.Start.Line
	if whole.End.Line-whole.Start.Line-1 == strings.Count(generated.Text, "\n") && !generated.IsUnseen {
		line += span.Start.Line
	}
	text := file.Line(line)
	return file.Range(file.LineStart(line)+len(text)-len(bytes.TrimLeft(text, " \t")), file.LineStart(line)+len(text))
}

// blame returns the input whose value reaches the failure, or else one that turns it on, or else
// the finding's own range.
func (u *Unit) blame(finding diag.Finding) hcl.Range {
	for _, hop := range finding.Hops {
		if where, isInput := u.editableInput(hop.Name); isInput && hop.Kind == value.Assigned && hop.Range == where {
			return where
		}
	}
	for _, name := range u.switchesOf(finding) {
		if where, isInput := u.editableInput(name); isInput {
			return where
		}
	}
	return finding.Range
}

func (u *Unit) editableInput(variable string) (hcl.Range, bool) {
	where, isInput := u.inputRanges[variable]
	return where, isInput && u.code.sources.Editable(where.Filename)
}

// switchesOf lists the root variables that decide the instances of a failing block, or of the calls
// above it, nearest first. It does not look through resources: what they are given decides no count.
func (u *Unit) switchesOf(finding diag.Finding) []string {
	node := graph.NewRoot(u.Target.Module, u.code.sources)
	var queue []graph.Edge
	for _, at := range append(slices.Clip(finding.Calls), finding.Site) {
		i := slices.IndexFunc(node.Module.Blocks, func(block *config.Block) bool {
			return block.Header == at || block.Syntax != nil && block.Syntax.Range().Overlaps(at)
		})
		if i < 0 {
			break
		}
		block := node.Module.Blocks[i]
		queue = append(node.Edges(graph.RepetitionSyntax(block)...), queue...)
		if block.Kind != config.Call || node.Child(block).Module == nil {
			break
		}
		node = node.Child(block)
	}
	var names []string
	for seen := map[graph.Vertex]bool{}; len(queue) > 0; queue = queue[1:] {
		switch v := queue[0].To; {
		case seen[v] || v.Kind == addrs.Block || v.Kind == addrs.Start:
		case v.Kind == addrs.Variable && v.Node.Parent == nil:
			seen[v], names = true, append(names, v.Name.Name)
		default:
			seen[v], queue = true, append(queue, v.Dependencies()...)
		}
	}
	return names
}

// Inspect describes what is at a byte offset of a file. An input of a Terragrunt unit stands for its variable.
func (u *Unit) Inspect(ctx context.Context, path string, offset int) ([]diag.Insight, error) {
	at, input := hcl.Range{Filename: path, Start: hcl.Pos{Byte: offset}}, hcl.Range{}
	for name, where := range u.inputRanges {
		// Several inputs may come from one expression. The variable that is declared first then stands for them.
		header := u.Target.Module.Variables[name].Header
		if where.Filename == path && where.ContainsOffset(offset) && (input.Empty() || header.Start.Byte < at.Start.Byte) {
			at, input = header, where
		}
	}
	insights, err := analysis.Inspect(ctx, &u.Target, at.Filename, at.Start.Byte)
	for i := range insights {
		insight := &insights[i]
		if insight.Range = cmp.Or(input, insight.Range); insight.Root != "" {
			insight.Root = u.Root.Dir
		}
		for j, step := range insight.Trace {
			insight.Trace[j].Range = u.origin(step.Range)
		}
	}
	return insights, err
}
