package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
)

var library Library

func someReleases(versions string) []*release {
	var list []*release
	for text := range strings.FieldsSeq(versions) {
		list = append(list, &release{provider: "acme/cloud", version: version.Must(version.NewVersion(text))})
	}
	return list
}

func TestChoose(t *testing.T) {
	measured := someReleases("4.67.0 5.16.0 5.50.0 5.100.0 6.0.0 6.46.0")
	for _, test := range []struct{ locked, constraints, want string }{
		{"5.100.0", "", "5.100.0"},
		{"5.78.0", ">= 4.0", "5.50.0 5.100.0"},
		{"5.1.0", "", "5.16.0"},
		{"6.50.0", "", "6.46.0"},
		{"6.0.0-beta1", "", "6.0.0"},
		{"7.1.0", "", "6.46.0 foreign"},
		{"2.70.0", "", "4.67.0 foreign"},
		{"5.100.0", "~> 6.0", "6.0.0 6.46.0"},
		{"latest", "= 6.46.0", "6.46.0"},
		{"", "", "5.16.0 5.50.0 5.100.0 6.0.0 6.46.0"},
		{"", ">= 3.0", "4.67.0 5.16.0 5.50.0 5.100.0 6.0.0 6.46.0"},
		{"", "~> 5.0", "5.16.0 5.50.0 5.100.0"},
		{"", "~> 5.78.0", "5.50.0 5.100.0"},
		{"", ">= 3.0; < 5.0.0", "4.67.0"},
		{"", "> 6.46.0", "6.46.0"},
		{"", ">= 6.28", "6.0.0 6.46.0"},
		{"", ">= 5.100, != 6.0.0, <= 6.0.0", "5.100.0"},
		{"", "~> 7.0", "6.46.0 foreign"},
		{"", "~> 4.0; ~> 6.0", "5.16.0 5.50.0 5.100.0 6.0.0 6.46.0"},
		{"", "newest; ~> 4.0", "4.67.0"},
		{"", ">= 99999999999999999999", "5.16.0 5.50.0 5.100.0 6.0.0 6.46.0"},
	} {
		chosen := Requirement{test.locked, strings.Split(test.constraints, ";")}.choose(measured)
		var got []string
		for i, r := range measured {
			if chosen.indexes&(1<<i) != 0 {
				got = append(got, r.version.Original())
			}
		}
		if chosen.foreign {
			got = append(got, "foreign")
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("locked at %q with %q: got %v, want %s", test.locked, test.constraints, got, test.want)
		}
	}
}

func TestEqualChoicesGiveEqualCatalogs(t *testing.T) {
	catalog := func(r Requirement) Catalog {
		return Chain(library.For(map[string]Requirement{"hashicorp/helm": r, "acme/x": r}))
	}
	two := catalog(Requirement{Constraints: []string{"~> 2.0"}})
	if two != catalog(Requirement{Locked: "2.12.1"}) || two == catalog(Requirement{Locked: "3.1.2"}) || catalog(Requirement{}) != Chain(library.For(nil)) {
		t.Error("catalogs are not equal exactly when their releases are")
	}
}

func TestAMajorVersionThatWasNotMeasured(t *testing.T) {
	team := library.For(map[string]Requirement{"integrations/github": {Locked: "6.6.0"}}).Schema("integrations/github", Managed, "github_team")
	id, slug, privacy := team.Attributes["id"], team.Attributes["slug"], team.Attributes["privacy"]
	if id.Unset != Unknown || slug.Unset != AssumedUnknown || !strings.Contains(slug.Doubt, "not measured") || privacy.Unset != Filled || privacy.Change != Unmeasured {
		t.Errorf("id = %+v\nslug = %+v\nprivacy = %+v", id, slug, privacy)
	}
}
