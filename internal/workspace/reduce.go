package workspace

import "tfknown-ls/internal/analysis/diag"

// Reduced returns a copy that is small enough to keep for every root of a monorepo. It has only
// some of the Sites, and nothing for Reanalyze to start from.
func (a *Analysis) Reduced(keeps func(*diag.Site) bool) *Analysis {
	reduced := *a
	reduced.Sites, reduced.record = nil, nil
	for i := range a.Sites {
		if keeps(&a.Sites[i]) {
			reduced.Sites = append(reduced.Sites, a.Sites[i])
		}
	}
	return &reduced
}
