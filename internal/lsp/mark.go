package lsp

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

// maxSinks is how many failing expressions one cause may list among the editor's problems. Past
// it only the gravest is listed, and the others are marked as hints.
const maxSinks = 3

// mark is one squiggle: the findings that have one cause and one place, the gravest first.
type mark struct {
	span     hcl.Range
	place    protocol.Range
	severity diag.Severity
	findings []rootedFinding
}

// rootedFinding is a finding as one outcome has it.
type rootedFinding struct {
	*diag.Finding
	outcome *outcome
	// text is the message, with the environments that have the same failure.
	text string
}

// marksIn lists the marks that outcomes put in a file, in source order.
func marksIn(path string, outcomes []*outcome) []mark {
	// A placed finding has one of its places for a Range, and the severity that it is shown with there.
	type placed struct {
		diag.Finding
		original rootedFinding
	}
	var all []placed
	for _, found := range mergeEnvironments(path, outcomes) {
		for _, place := range found.outcome.places(found.Finding) {
			next := placed{*found.Finding, found}
			if place != found.Range && found.outcome.faintSinks[found.ID()] {
				next.Severity = diag.Hint
			}
			if next.Range = place; place.Filename == path {
				all = append(all, next)
			}
		}
	}
	compare := func(a, b placed) int { return workspace.CompareFindings(a.Finding, b.Finding) }
	slices.SortStableFunc(all, compare)

	var marks []mark
	byCause := map[diag.Cause]int{}
	for _, next := range slices.CompactFunc(all, func(a, b placed) bool { return compare(a, b) == 0 }) {
		i, found := byCause[next.Cause()]
		if !found {
			i, byCause[next.Cause()] = len(marks), len(marks)
			marks = append(marks, mark{span: next.Range, place: next.original.outcome.ranges[next.Range], severity: next.Severity})
		}
		marks[i].findings = append(marks[i].findings, next.original)
	}
	return marks
}

// mergeEnvironments lists the findings that touch a file, a failure once for all the environments of its root.
func mergeEnvironments(path string, outcomes []*outcome) (merged []rootedFinding) {
	var findings []diag.Finding
	originals := map[diag.ID][]rootedFinding{}
	for _, from := range outcomes {
		for i := range from.shown {
			if finding := &from.shown[i]; finding.Range.Filename == path || finding.Sink.Filename == path {
				findings = append(findings, *finding)
				originals[finding.ID()] = append(originals[finding.ID()], rootedFinding{Finding: finding, outcome: from})
			}
		}
	}
	for _, finding := range workspace.MergeEnvironments(findings) {
		for _, found := range originals[finding.ID()] {
			if found.Range == finding.Range && found.Sink == finding.Sink && found.Severity == finding.Severity {
				found.text = finding.Message
				merged = append(merged, found)
				break
			}
		}
	}
	return merged
}

// faintSinks picks the findings whose sinks are to be marked as hints.
func faintSinks(findings []diag.Finding) map[diag.ID]bool {
	faint := map[diag.ID]bool{}
	for _, group := range workspace.GroupByCause(findings) {
		sinks := map[hcl.Range]bool{}
		for _, finding := range group {
			sinks[finding.Sink] = true
		}
		for _, finding := range group {
			if len(sinks) > maxSinks && finding.Sink != group[0].Sink {
				faint[finding.ID()] = true
			}
		}
	}
	return faint
}
