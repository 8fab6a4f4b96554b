package modcache

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// IsOpen reports whether a package stands for the newest of several releases.
func (p Package) IsOpen() bool {
	if p.URL != "" {
		return strings.HasSuffix(p.Ref(), anyVersion)
	}
	return exactVersion(p.Constraint) == nil
}

// Newest picks from a registry package's versions as the engine does: the newest that meets the
// constraint, and a prerelease only if the constraint names it exactly.
func (p Package) Newest(offered []string) (newest *version.Version) {
	constraints, _ := version.NewConstraint(p.Constraint) // Parse has checked it; an empty one allows all
	for _, text := range offered {
		candidate, err := version.NewVersion(text)
		if err != nil || !constraints.Check(candidate) || newest != nil && !candidate.GreaterThan(newest) {
			continue
		}
		namesIt := func(part *version.Constraint) bool { return candidate.Equal(exactVersion(part.String())) }
		if candidate.Prerelease() == "" || slices.ContainsFunc(constraints, namesIt) {
			newest = candidate
		}
	}
	return newest
}

// exactVersion returns nil unless a constraint is one version, with or without =.
func exactVersion(constraint string) *version.Version {
	exact, _ := version.NewVersion(strings.Trim(constraint, "= "))
	return exact
}
