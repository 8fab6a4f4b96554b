package unit

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// Place moves the findings and verdicts of a Terragrunt unit to where its user can see them: out of
// generated files, and onto the input to blame. It changes the slices that it is given, and nothing
// that they point to.
func (u *Unit) Place(ctx context.Context, findings []diag.Finding, sites []diag.Site) {
	if u.code.terragrunt == nil {
		return
	}
	mover := diag.Mover{Move: func(span hcl.Range) (hcl.Range, bool) { return u.origin(span), true }}
	deciding := sync.OnceValue(func() []diag.Finding { return u.withUnseenInputs(ctx) })
	for i := range findings {
		finding := &findings[i]
		finding.Root = u.Root.Dir
		if generated, _ := u.code.sources.generated[finding.Range.Filename]; generated.IsUnseen && finding.Code == diag.NotAnalysed {
			finding.Severity = diag.Info
			finding.Message = "What is generated here is out of sight, so nothing that depends on it is analysed."
		}
		if finding.Severity >= diag.Warning && finding.Site.Filename != "" && (finding.Range == finding.Sink || !u.code.sources.Editable(finding.Range.Filename)) {
			finding.Range = u.blame(*finding, deciding)
		}
		if _, isGenerated := u.code.sources.generated[finding.Range.Filename]; !isGenerated && !u.code.sources.Editable(finding.Range.Filename) {
			finding.Range = cmp.Or(u.code.terragrunt.Source().Range, source.StartOf(u.code.terragrunt.Path()))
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
func (u *Unit) blame(finding diag.Finding, deciding func() []diag.Finding) hcl.Range {
	for _, hop := range finding.Hops {
		if where, isInput := u.inputRanges[hop.Name]; isInput && hop.Kind == value.Assigned && hop.Range == where && u.code.sources.Editable(where.Filename) {
			return where
		}
	}
	for _, other := range deciding() {
		if other.Sink != finding.Sink || other.Code != finding.Code {
			continue
		}
		for _, step := range other.Trace {
			for name, where := range u.inputRanges {
				if u.Target.Module.Variables[name].Header == step.Range && u.code.sources.Editable(where.Filename) {
					return where
				}
			}
		}
	}
	return finding.Range
}

// withUnseenInputs analyses the unit as if its inputs could be anything. The trace of each finding
// then starts at the variables that decide it.
func (u *Unit) withUnseenInputs(ctx context.Context) []diag.Finding {
	if len(u.inputRanges) == 0 {
		return nil
	}
	target := u.Target
	target.Values = slices.Clone(target.Values)
	for i, assignment := range target.Values {
		if where, isInput := u.inputRanges[assignment.Name]; isInput && assignment.NameRange == where {
			target.Values[i].Unseen = true
		}
	}
	result, err := analysis.Analyze(ctx, &target)
	if err != nil {
		return nil
	}
	return result.Findings
}

// Inspect describes what is at a byte offset of a file. An input of a Terragrunt unit stands for its variable.
func (u *Unit) Inspect(ctx context.Context, path string, offset int) ([]diag.Insight, error) {
	at, input := hcl.Range{Filename: path, Start: hcl.Pos{Byte: offset}}, hcl.Range{}
	for name, where := range u.inputRanges {
		if where.Filename == path && where.ContainsOffset(offset) && (input.Empty() || u.Target.Module.Variables[name].Header.Start.Byte < at.Start.Byte) {
			at, input = u.Target.Module.Variables[name].Header, where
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
