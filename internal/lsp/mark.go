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
	path     string
	place    protocol.Range
	severity diag.Severity
	findings []rootedFinding
}

type rootedFinding struct {
	*diag.Finding
	outcome *outcome
	// told is the message, with the environments that have the same failure.
	told string
}

// marksIn lists the marks that outcomes put in a file, in source order.
func marksIn(path string, outcomes []*outcome) []mark {
	// Grouping goes by Range, so each stand-in has its place there.
	merged := mergeEnvironments(path, outcomes)
	standIns := make([]diag.Finding, 0, len(merged))
	originals := make(map[findingKey]rootedFinding, len(merged))
	for _, found := range merged {
		for _, place := range found.outcome.places(*found.Finding) {
			if place.Filename != path {
				continue
			}
			standIn := *found.Finding
			standIn.Range, standIn.Message = place, found.told
			if place != found.Range && found.outcome.echoes[echoOf(*found.Finding)] {
				standIn.Severity = diag.Hint
			}
			standIns, originals[keyOf(standIn)] = append(standIns, standIn), found
		}
	}

	var marks []mark
	for _, group := range workspace.GroupByCause(workspace.SortFindings(standIns)) {
		lead := group[0]
		found := mark{path: path, place: originals[keyOf(lead)].outcome.ranges[lead.Range], severity: lead.Severity}
		for _, standIn := range group {
			found.findings = append(found.findings, originals[keyOf(standIn)])
		}
		marks = append(marks, found)
	}
	return marks
}

// findingKey finds a finding again after package workspace has sorted, merged or grouped copies.
type findingKey struct {
	root, address, message string
	code                   diag.Code
	severity               diag.Severity
	place, sink            hcl.Range
}

func keyOf(f diag.Finding) findingKey {
	return findingKey{f.Root, f.Address, f.Message, f.Code, f.Severity, f.Range, f.Sink}
}

// mergeEnvironments lists the findings that touch a file, a failure once for all the environments of its root.
func mergeEnvironments(path string, outcomes []*outcome) (merged []rootedFinding) {
	unworded := func(f diag.Finding) findingKey {
		if len(f.Environments) > 0 {
			f.Message = ""
		}
		return keyOf(f)
	}
	for _, from := range outcomes {
		for i := range from.shown {
			if finding := &from.shown[i]; finding.Range.Filename == path || finding.Sink.Filename == path {
				merged = append(merged, rootedFinding{finding, from, finding.Message})
			}
		}
	}
	if !slices.ContainsFunc(merged, func(found rootedFinding) bool { return len(found.Environments) > 0 }) {
		return merged
	}
	findings := make([]diag.Finding, len(merged))
	first := map[findingKey]rootedFinding{}
	for i, found := range slices.Backward(merged) {
		findings[i], first[unworded(*found.Finding)] = *found.Finding, found
	}
	merged = merged[:0]
	for _, finding := range workspace.MergeEnvironments(findings) {
		found := first[unworded(finding)]
		found.told = finding.Message
		merged = append(merged, found)
	}
	return merged
}

// echo identifies the mark at a finding's sink, wherever edits move it.
type echo struct {
	address, message string
}

func echoOf(finding diag.Finding) echo { return echo{finding.Address, finding.Message} }

// echoesAmong picks the findings whose sinks are to be marked as hints.
func echoesAmong(findings []diag.Finding) map[echo]bool {
	echoes := map[echo]bool{}
	for _, group := range workspace.GroupByCause(findings) {
		sinks := map[hcl.Range]bool{}
		for _, finding := range group {
			sinks[finding.Sink] = true
		}
		for _, finding := range group {
			if len(sinks) > maxSinks && finding.Sink != group[0].Sink {
				echoes[echoOf(finding)] = true
			}
		}
	}
	return echoes
}

// marksOn lists the document's marks that share a line with a range.
func (q *inquiry) marksOn(lines protocol.Range) []mark {
	return slices.DeleteFunc(marksIn(q.document.file.Path, q.outcomes), func(found mark) bool {
		return found.place.End.Line < lines.Start.Line || lines.End.Line < found.place.Start.Line
	})
}
