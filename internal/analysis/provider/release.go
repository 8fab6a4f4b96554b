package provider

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
)

// tables holds NAMESPACE/NAME/VERSION.zip for each measured release, as written by tools/providerfacts.
//
//go:embed tables
var tables embed.FS

// release is a measured version of a provider.
type release struct {
	provider string
	version  *version.Version
	open     func() (*table, error)
}

// releases lists each provider's releases, oldest first. It opens no table.
var releases = sync.OnceValue(func() map[string][]*release {
	found := map[string][]*release{}
	files, _ := fs.Glob(tables, "tables/*/*/*.zip") // the pattern is well formed
	for _, file := range files {
		provider := strings.TrimPrefix(path.Dir(file), "tables/")
		found[provider] = append(found[provider], &release{
			provider: provider, version: version.Must(version.NewVersion(strings.TrimSuffix(path.Base(file), ".zip"))),
			open: sync.OnceValues(func() (*table, error) { return openEmbedded(file) }),
		})
	}
	for _, list := range found {
		slices.SortFunc(list, func(a, b *release) int { return a.version.Compare(b.version) })
	}
	return found
})

func (r *release) record(key Key) ([]byte, error) {
	t, err := r.open()
	if err != nil {
		return nil, err
	}
	return t.record(key)
}

func openEmbedded(name string) (*table, error) {
	file, err := tables.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// Embedded files can be read in place, and need no closing.
	return openTable(file.(io.ReaderAt), info.Size())
}

// aliases has the providers that are built from the code of another.
var aliases = map[string]string{
	"hashicorp/google-beta": "hashicorp/google",
	"hashicorp/github":      "integrations/github",
	"hashicorp/oci":         "oracle/oci",
	"mrparkers/keycloak":    "keycloak/keycloak",
	"gavinbunney/kubectl":   "alekc/kubectl",
}

func releasesOf(provider string) []*release {
	// OpenTofu's registry also publishes HashiCorp's providers under its own namespace.
	if name, ok := strings.CutPrefix(provider, "opentofu/"); ok {
		provider = "hashicorp/" + name
	}
	if original, ok := aliases[provider]; ok {
		provider = original
	}
	return releases()[provider]
}

// Requirement is what a root says of a provider's version. Text that is not valid is passed over.
type Requirement struct {
	// Locked is the version in the lock file, or empty.
	Locked      string
	Constraints []string
}

// choice names the releases that describe all the versions that a root may run with.
type choice struct {
	// indexes has a bit for each chosen release of the provider.
	indexes uint32
	// foreign means that none of those versions has a measured major version, and the nearest release stands in.
	foreign bool
}

func (r Requirement) choose(measured []*release) choice {
	var c choice
	possible := r.possible(measured)
	for _, v := range possible {
		c.indexes |= around(measured, v)
	}
	if c.indexes != 0 {
		return c
	}
	nearest := slices.IndexFunc(measured, func(m *release) bool { return m.version.GreaterThan(possible[0]) })
	if nearest < 0 {
		nearest = len(measured) - 1
	}
	return choice{indexes: 1 << nearest, foreign: true}
}

// around picks, within a version's major version, the release that it is or those on either side of it.
func around(measured []*release, v *version.Version) uint32 {
	var below, above uint32
	for i, m := range measured {
		if m.version.Segments()[0] != v.Segments()[0] {
			continue
		}
		if m.version.LessThanOrEqual(v) {
			below = 1 << i
		}
		if m.version.GreaterThanOrEqual(v) && above == 0 {
			above = 1 << i
		}
	}
	return below | above
}

var writtenVersion = regexp.MustCompile(`\d+(\.\d+)*`)

// possible returns the locked version, or else at least one allowed version from each stretch
// between measured releases that has any. Such a stretch begins at a bound, a release or a major version.
func (r Requirement) possible(measured []*release) []*version.Version {
	var constraints version.Constraints
	bounds := []string{"0"}
	for _, text := range r.Constraints {
		if parsed, err := version.NewConstraint(text); err == nil {
			constraints, bounds = append(constraints, parsed...), append(bounds, writtenVersion.FindAllString(text, -1)...)
		}
	}
	// A lock that the constraints rule out has to be upgraded before any plan.
	if locked, err := version.NewVersion(r.Locked); err == nil && constraints.Check(locked.Core()) {
		return []*version.Version{locked}
	}
	// With nothing to go by, init takes the newest release. An earlier init may have taken the major version before it.
	var recent []*version.Version
	for _, m := range measured {
		major := m.version.Segments()[0]
		if major+1 >= measured[len(measured)-1].version.Segments()[0] {
			recent = append(recent, m.version)
		}
		bounds = append(bounds, m.version.Original(), strconv.Itoa(major))
	}
	if len(constraints) == 0 {
		return recent
	}
	var allowed []*version.Version
	for _, text := range bounds {
		if bound, err := version.NewVersion(text); err == nil {
			numbers := bound.Segments64()
			next, _ := version.NewVersion(fmt.Sprintf("%d.%d.%d", numbers[0], numbers[1], numbers[2]+1)) // nil if that overflows
			allowed = append(allowed, bound, next)
		}
	}
	if allowed = slices.DeleteFunc(allowed, func(v *version.Version) bool { return v == nil || !constraints.Check(v) }); len(allowed) == 0 {
		return recent // the constraints contradict each other
	}
	return allowed
}
