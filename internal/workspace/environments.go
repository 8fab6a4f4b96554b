package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
)

// maxNamedEnvironments bounds the list in a message. The finding keeps them all.
const maxNamedEnvironments = 8

// MergeEnvironments tells once a failure that several environments of a root have. It keeps the
// gravest account, and ends its message with the environments in which the failure is that grave.
// Call it once, on the findings of all the analyses that are to be shown together.
func MergeEnvironments(findings []diag.Finding) []diag.Finding {
	// One that is new in some environments is told apart, since only there does it count against a change.
	type failure struct {
		diag.ID
		place hcl.Range
		isNew bool
	}
	merged := slices.Grow([]diag.Finding(nil), len(findings))
	positions := map[failure]int{}
	for _, finding := range findings {
		key := failure{finding.ID(), finding.Range, finding.NewSince != ""}
		position, seen := positions[key]
		finding.Environments = slices.Clip(finding.Environments) // so that appending copies it
		switch {
		case !finding.FailsPlan():
			merged = append(merged, finding)
		case !seen || len(finding.Environments)+len(merged[position].Environments) == 0:
			positions[key], merged = len(merged), append(merged, finding)
		case finding.Severity > merged[position].Severity:
			merged[position] = finding
		case finding.Severity == merged[position].Severity:
			kept := &merged[position]
			kept.Environments = append(kept.Environments, finding.Environments...)
		}
	}
	for i := range merged {
		if finding := &merged[i]; len(finding.Environments) > 0 {
			finding.Environments = slices.Compact(slices.Sorted(slices.Values(finding.Environments)))
			finding.Message += " It fails in " + listEnvironments(finding.Environments) + "."
		}
	}
	return merged
}

var instanceKeys = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`)

// WithoutKeys leaves out the keys of module instances, which differ between environments.
func WithoutKeys(address string) string { return instanceKeys.ReplaceAllString(address, "") }

func listEnvironments(names []string) string {
	last := len(names) - 1
	switch {
	case last == 0:
		return "environment " + names[0]
	case last >= maxNamedEnvironments:
		named := names[:maxNamedEnvironments-1]
		return fmt.Sprintf("environments %s and %d more", strings.Join(named, ", "), len(names)-len(named))
	}
	return "environments " + strings.Join(names[:last], ", ") + " and " + names[last]
}
