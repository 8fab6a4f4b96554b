package workspace

import (
	"cmp"
	"slices"

	"tfknown-ls/internal/analysis/diag"

	"github.com/hashicorp/hcl/v2"
)

// SortFindings puts findings in their stable order, by place, and drops those that repeat another.
func SortFindings(findings []diag.Finding) []diag.Finding {
	// Of those that repeat, a new one stays.
	slices.SortStableFunc(findings, func(a, b diag.Finding) int {
		return cmp.Or(CompareFindings(a, b), cmp.Compare(b.NewSince, a.NewSince))
	})
	return slices.CompactFunc(findings, func(a, b diag.Finding) bool { return CompareFindings(a, b) == 0 })
}

// CompareFindings is the order of SortFindings.
func CompareFindings(a, b diag.Finding) int {
	if order := CompareRanges(a.Range, b.Range); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		CompareRanges(a.Sink, b.Sink),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Root, b.Root),
		cmp.Compare(a.Address, b.Address),
		cmp.Compare(a.Message, b.Message),
	)
}

// CompareRanges orders ranges by file, start and end.
func CompareRanges(a, b hcl.Range) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename),
		cmp.Compare(a.Start.Byte, b.Start.Byte), cmp.Compare(a.End.Byte, b.End.Byte))
}

// GroupByCause gathers the findings that are to be told once. Groups keep the order of their first
// members, and the gravest leads each.
func GroupByCause(findings []diag.Finding) [][]diag.Finding {
	var groups [][]diag.Finding
	positions := map[diag.Cause]int{}
	for _, finding := range findings {
		key := finding.Cause()
		position, found := positions[key]
		if !found {
			position, positions[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], finding)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b diag.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	}
	return groups
}
