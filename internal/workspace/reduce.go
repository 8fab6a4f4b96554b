package workspace

// Reduced returns a copy that is small enough to keep for every root of a monorepo. It has only the
// Sites in some files, and nothing for Reanalyze to start from.
func (a *Analysis) Reduced(keepsSitesIn func(path string) bool) *Analysis {
	reduced := *a
	reduced.Sites, reduced.record = nil, nil
	for _, site := range a.Sites {
		if keepsSitesIn(site.Range.Filename) {
			reduced.Sites = append(reduced.Sites, site)
		}
	}
	return &reduced
}
