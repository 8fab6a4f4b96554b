package modcache

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
)

// anyVersion ends the ref of a package that stands for the newest of a repository's tags. No real ref has a *.
const anyVersion = "*"

var (
	// releaseTag splits a tag such as v1.2.0 or vpc/v1.2 into its prefix and its version.
	releaseTag = regexp.MustCompile(`^(|.*?[^\d.])(\d+\.\d+(?:\.\d+)?)$`)
	refOption  = regexp.MustCompile(`([?&]ref=)[^&]*`)
)

// Ref is the branch, tag or commit that a git source names.
func (p Package) Ref() string { return p.address().Query().Get("ref") }

// WithRef returns a source, as it is written, with another ref.
func WithRef(source, ref string) string {
	escaped := strings.ReplaceAll(url.QueryEscape(ref), "%2F", "/")
	return refOption.ReplaceAllString(source, "${1}"+escaped)
}

// NewestRelease returns the package that stands for the newest release of the same module. A git
// source has releases only if its ref is a tag with a version: for v1.2.0 they are the tags v*.
func (p Package) NewestRelease() (newest Package, hasReleases bool) {
	if p.URL == "" {
		p.Constraint = ""
		return p, true
	}
	parts := releaseTag.FindStringSubmatch(p.Ref())
	if parts == nil {
		return p, false
	}
	p.URL = WithRef(p.URL, parts[1]+anyVersion)
	return p, true
}

// NewestTag picks the tag that a package from NewestRelease stands for, or returns "".
func (p Package) NewestTag(tags []string) (newest string) {
	for _, tag := range tags {
		parts := releaseTag.FindStringSubmatch(tag)
		if parts != nil && parts[1]+anyVersion == p.Ref() && (newest == "" || isAfter(tag, newest)) {
			newest = tag
		}
	}
	return newest
}

// IsBefore reports whether a release, a version or a tag, comes after each that the package names as its own
// or as its lowest.
func (p Package) IsBefore(release string) bool {
	if p.URL != "" {
		return isAfter(release, p.Ref())
	}
	for part := range strings.SplitSeq(p.Constraint, ",") {
		part = strings.TrimSpace(part)
		lowest := exactVersion(strings.TrimLeft(part, "~>")) // nil for < and !=
		if lowest != nil && !isAfter(release, lowest.String()) {
			return false
		}
	}
	return true
}

// isAfter compares the versions at the ends of two tags.
func isAfter(a, b string) bool {
	first, second := tagVersion(a), tagVersion(b)
	return first != nil && second != nil && first.GreaterThan(second)
}

func tagVersion(tag string) *version.Version {
	if parts := releaseTag.FindStringSubmatch(tag); parts != nil {
		tag = parts[2]
	}
	return exactVersion(tag)
}
