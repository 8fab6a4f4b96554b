package lock

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// constraint is one valid version argument.
type constraint struct {
	place
	text  string
	terms []term
}

// term is one comparison in a constraint. The library's own constraints are those of modules; for
// providers the engines treat prereleases and "~> 1" otherwise.
type term struct {
	text, operator string
	bound          *version.Version
	// hasPatch means that the bound is written with all three numbers.
	hasPatch bool
}

var termSyntax = regexp.MustCompile(`^(~>|[<>!]?=|[<>]|)\s*(\d+(?:\.\d+)?(\.\d+)?(?:[-+].+)?)$`)

func parseConstraint(text string) ([]term, bool) {
	var terms []term
	for written := range strings.SplitSeq(text, ",") {
		match := termSyntax.FindStringSubmatch(strings.TrimSpace(written))
		if match == nil {
			return nil, false
		}
		bound, err := version.NewSemver(match[2])
		if err != nil {
			return nil, false
		}
		terms = append(terms, term{match[0], match[1], bound, match[3] != ""})
	}
	return terms, true
}

func (t term) isPin() bool { return t.operator == "" || t.operator == "=" }

func (t term) holds(v *version.Version) bool {
	switch order := v.Compare(t.bound); t.operator {
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "~>":
		have, want := v.Segments64(), t.bound.Segments64()
		return order >= 0 && have[0] == want[0] && (!t.hasPatch || have[1] == want[1])
	default:
		return order == 0
	}
}

func (c constraint) holds(v *version.Version) bool {
	return !slices.ContainsFunc(c.terms, func(t term) bool { return !t.holds(v) })
}

func isPinned(all []constraint) bool {
	return slices.ContainsFunc(all, func(c constraint) bool { return slices.ContainsFunc(c.terms, term.isPin) })
}

// excluding returns the constraints to blame if, together, they do not allow the version. They must
// be judged together, because a prerelease is allowed only if one of them names it exactly.
func excluding(all []constraint, v *version.Version) []constraint {
	blamed := slices.DeleteFunc(slices.Clone(all), func(c constraint) bool { return c.holds(v) })
	if len(blamed) == 0 && len(all) > 0 && v.Prerelease() != "" && !isPinned(all) {
		return all[:1]
	}
	return blamed
}

// canAllBeMet tries the lowest version, and those at and just above each bound: the lowest allowed one is among them.
func canAllBeMet(all []constraint) bool {
	candidates := []string{"0.0.1"}
	for _, c := range all {
		for _, t := range c.terms {
			at := t.bound.Segments64()
			candidates = append(candidates, t.bound.String(), t.bound.Core().String(), fmt.Sprintf("%d.%d.%d", at[0], at[1], at[2]+1))
		}
	}
	return slices.ContainsFunc(candidates, func(text string) bool {
		v, err := version.NewSemver(text)
		return err == nil && len(excluding(all, v)) == 0
	})
}

// allowing rewrites a constraint to allow the version, in its own style if that works and else as a pin.
func allowing(blamed constraint, all []constraint, v *version.Version) string {
	for _, text := range []string{relax(blamed, v), v.String()} {
		terms, ok := parseConstraint(text)
		changed := slices.Clone(all)
		isBlamed := func(c constraint) bool { return c.span == blamed.span }
		changed[slices.IndexFunc(changed, isBlamed)].terms = terms
		if ok && !slices.ContainsFunc(excluding(changed, v), isBlamed) {
			return text
		}
	}
	return ""
}

// relax moves each bound that excludes the version just far enough.
func relax(c constraint, v *version.Version) string {
	var terms []string
	for _, t := range c.terms {
		switch {
		case t.holds(v):
			terms = append(terms, t.text)
		case t.operator == "!=":
		case t.isPin():
			terms = append(terms, v.String())
		case t.operator != "~>":
			terms = append(terms, t.operator[:1]+"= "+v.String())
		case t.hasPatch:
			terms = append(terms, "~> "+v.String())
		default:
			terms = append(terms, fmt.Sprintf("~> %d.%d", v.Segments64()[0], v.Segments64()[1]))
		}
	}
	return strings.Join(terms, ", ")
}
