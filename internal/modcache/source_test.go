package modcache

import (
	"errors"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, test := range []struct{ source, version, url, name, subdir string }{
		{"acme/vpc/aws", "= 1.2", "", "acme/vpc/aws 1.2.0", "."},
		{"app.example.com/acme/vpc/aws//modules/a/", "~> 1.2", "", "app.example.com/acme/vpc/aws ~> 1.2", "modules/a"},
		{"tfr:///acme/vpc/aws//a?version=v1.0.0", "", "", "acme/vpc/aws 1.0.0", "a"},
		{"tfr://app.example.com/acme/vpc/aws?version=1.0.0", "", "", "app.example.com/acme/vpc/aws 1.0.0", "."},
		{"github.com/acme/vpc/modules/a?ref=feature/x", "", "git::https://github.com/acme/vpc.git?ref=feature/x", "github.com/acme/vpc feature/x", "modules/a"},
		{"bitbucket.org/acme/vpc//a", "", "git::https://bitbucket.org/acme/vpc.git", "bitbucket.org/acme/vpc", "a"},
		{"git@example.com:acme/vpc.git//a?ref=v1", "", "git::ssh://git@example.com/acme/vpc.git?ref=v1", "example.com/acme/vpc v1", "a"},
		{"git::git@example.com:acme/vpc.git", "", "git::ssh://git@example.com/acme/vpc.git", "example.com/acme/vpc", "."},
		{"git::https://me:secret@example.com/vpc//?ref=v1&sshkey=secret", "", "git::https://me:secret@example.com/vpc?ref=v1&sshkey=secret", "example.com/vpc v1", "."},
		{"https://github.com/acme/vpc/archive/v1.zip//vpc-1", "", "https://github.com/acme/vpc/archive/v1.zip", "github.com/acme/vpc/archive/v1.zip", "vpc-1"},
		{"https://example.com/v1//*?archive=tar.gz&token=secret", "", "https://example.com/v1//*?archive=tar.gz&token=secret", "example.com/v1//*", "."},
	} {
		got, err := Parse(test.source, test.version, false)
		if err != nil || got.URL != test.url || got.String() != test.name || got.Subdir != test.subdir {
			t.Errorf("%s: got %q named %q in %q, %v", test.source, got.URL, got, got.Subdir, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, source := range []string{"", "modules/a", "s3::https://s3.example.com/a.zip", "gcs::https://example.com/a", "hg::https://example.com/a", "oci://example.com/a", "file:///a", "git::--help"} {
		if _, err := Parse(source, "", false); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%s: got %v", source, err)
		}
	}
	for source, version := range map[string]string{"acme/vpc/aws": "latest", "git::https://example.com/a//../b": "", "tfr:///acme?version=1": ""} {
		if _, err := Parse(source, version, false); err == nil {
			t.Errorf("%s %s is accepted", source, version)
		}
	}
}

func TestOpenTofuAsksItsOwnRegistry(t *testing.T) {
	for source, want := range map[string]string{"acme/vpc/aws": openTofuRegistry, "registry.terraform.io/acme/vpc/aws": "registry.terraform.io"} {
		if got, _ := Parse(source, "", true); string(got.Registry.Host) != want {
			t.Errorf("%s: got %s", source, got.Registry.Host)
		}
	}
}

func TestSpellingsOfAPackageShareAKey(t *testing.T) {
	packages := [][]string{
		{"acme/vpc/aws 1.0.0", "Acme/vpc/aws//a =1.0", "registry.opentofu.org/acme/vpc/aws v1.0.0", "tfr:///acme/vpc/aws?version=1.0.0"},
		{"acme/vpc/aws ~>1.0"},
		{"example.com/acme/vpc/aws 1.0.0"},
		{"github.com/acme/vpc?ref=v1", "git@github.com:acme/vpc.git//a?depth=1&ref=v1", "git::https://token@github.com/acme/vpc?ref=v1"},
		{"github.com/acme/vpc?ref=v2"},
		{"github.com/acme/vpc"},
	}
	owners := map[string]int{}
	for i, spellings := range packages {
		for _, spelling := range spellings {
			source, version, _ := strings.Cut(spelling, " ")
			parsed, err := Parse(source, version, false)
			if owner, seen := owners[parsed.Key()]; err != nil || seen && owner != i {
				t.Errorf("%s has the key of %s: %v", spelling, packages[owner][0], err)
			}
			owners[parsed.Key()] = i
		}
	}
	if len(owners) != len(packages) {
		t.Errorf("the keys are %v", owners)
	}
}

func TestNewest(t *testing.T) {
	offered := []string{"1.2.0", "v1.10.0", "1.9.0", "junk", "2.0.0", "2.1.0-rc1", "1.2.5"}
	for constraint, want := range map[string]string{
		"": "2.0.0", "~> 1.2": "v1.10.0", "~> 1.2.0": "1.2.5", ">= 1, < 2, != 1.10.0": "1.9.0", "1.2": "1.2.0",
		"= 2.1.0-rc1": "2.1.0-rc1", ">= 2.1.0-rc0": "", "3.0.0": "",
	} {
		got := ""
		if newest := (Package{Constraint: constraint}).Newest(offered); newest != nil {
			got = newest.Original()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", constraint, got, want)
		}
	}
}
