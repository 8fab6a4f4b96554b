package workspace

import (
	"context"

	"tfknown-ls/internal/analysis"
)

// Fixes returns the proven fixes for a finding of a root, best first.
func (s *Snapshot) Fixes(_ context.Context, _ Root, finding analysis.Finding) []analysis.Fix {
	return finding.Fixes
}
