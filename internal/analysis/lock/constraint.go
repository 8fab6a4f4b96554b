package lock

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

// constraint is one valid version argument.
type constraint struct {
	place
	text string
	spec constraints.IntersectionSpec
}

// overflowing matches the numbers on which go-versions panics.
var overflowing = regexp.MustCompile(`\d{19}`)

func parseConstraint(text string) (constraints.IntersectionSpec, bool) {
	if overflowing.MatchString(text) {
		return nil, false
	}
	spec, err := constraints.ParseRubyStyleMulti(text)
	return spec, err == nil
}

func parseVersion(text string) (versions.Version, bool) {
	if overflowing.MatchString(text) {
		return versions.Unspecified, false
	}
	version, err := versions.ParseVersion(text)
	return version, err == nil && version != versions.Unspecified
}

// allowed joins constraints as the engine does. They must be judged together, because a prerelease
// is allowed only if one of them names it exactly.
func allowed(all []constraint) versions.Set { return versions.MeetingConstraints(joined(all)) }

func joined(all []constraint) constraints.IntersectionSpec {
	var spec constraints.IntersectionSpec
	for _, constraint := range all {
		spec = append(spec, constraint.spec...)
	}
	return spec
}

// excluding returns the constraints to blame if, together, they do not allow the version.
func excluding(all []constraint, version versions.Version) []constraint {
	if len(all) == 0 || allowed(all).Has(version) {
		return nil
	}
	blamed := slices.DeleteFunc(slices.Clone(all), func(c constraint) bool { return versions.MeetingConstraintsExact(c.spec).Has(version) })
	if len(blamed) == 0 {
		// A prerelease within every range, which no constraint names.
		return all[:1]
	}
	return blamed
}

func isPinned(all []constraint) bool {
	return slices.ContainsFunc(joined(all), func(term constraints.SelectionSpec) bool { return term.Operator == constraints.OpEqual })
}

// canAllBeMet tries the versions at and just above each bound: the lowest allowed one is among them.
func canAllBeMet(all []constraint) bool {
	set := allowed(all)
	for _, term := range joined(all) {
		bound := term.Boundary
		at := versions.Version{Major: bound.Major.Num, Minor: bound.Minor.Num, Patch: bound.Patch.Num}
		above, exact := at, at
		above.Patch++
		exact.Prerelease, exact.Metadata = versions.VersionExtra(bound.Prerelease), versions.VersionExtra(bound.Metadata)
		if slices.ContainsFunc([]versions.Version{at, above, exact}, set.Has) {
			return true
		}
	}
	return set.Has(versions.Version{Patch: 1})
}

// allowing rewrites a constraint to allow the version, in its own style if that works and else as a pin.
func allowing(blamed constraint, all []constraint, version versions.Version) string {
	for _, text := range []string{relax(blamed.text, version), version.String()} {
		spec, ok := parseConstraint(text)
		changed := slices.Clone(all)
		isBlamed := func(c constraint) bool { return c.span == blamed.span }
		changed[slices.IndexFunc(changed, isBlamed)].spec = spec
		if ok && text != "" && !slices.ContainsFunc(excluding(changed, version), isBlamed) {
			return text
		}
	}
	return ""
}

// relax moves each bound that excludes the version just far enough.
func relax(text string, version versions.Version) string {
	var terms []string
	for term := range strings.SplitSeq(text, ",") {
		term = strings.TrimSpace(term)
		if spec, _ := parseConstraint(term); len(spec) == 1 && !versions.MeetingConstraintsExact(spec).Has(version) {
			switch spec[0].Operator {
			case constraints.OpNotEqual:
				continue
			case constraints.OpGreaterThan, constraints.OpGreaterThanOrEqual:
				term = ">= " + version.String()
			case constraints.OpLessThan, constraints.OpLessThanOrEqual:
				term = "<= " + version.String()
			case constraints.OpGreaterThanOrEqualMinorOnly:
				term = fmt.Sprintf("~> %d.%d", version.Major, version.Minor)
			case constraints.OpGreaterThanOrEqualPatchOnly:
				term = "~> " + version.String()
			default:
				term = version.String()
			}
		}
		terms = append(terms, term)
	}
	return strings.Join(terms, ", ")
}
