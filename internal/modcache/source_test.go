package modcache

import (
	"errors"
	"path/filepath"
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
		{"https://example.com/v1//*?archive=tar.gz&token=secret", "", "https://example.com/v1?archive=tar.gz&token=secret", "example.com/v1", "*"},
		{"https://example.com/npm/vpc@1.2.0/vpc.zip?by=me@example.com/a", "", "https://example.com/npm/vpc@1.2.0/vpc.zip?by=me@example.com/a", "example.com/npm/vpc@1.2.0/vpc.zip", "."},
	} {
		got, err := parseAny(test.source, test.version)
		if err != nil || got.URL != test.url || got.String() != test.name || got.Subdir != test.subdir {
			t.Errorf("%s: got %q named %q in %q, %v", test.source, got.URL, got, got.Subdir, err)
		}
	}
}

func parseAny(source, version string) (Source, error) {
	if strings.HasPrefix(source, "tfr:") {
		return ParseTerragrunt(source, "", false)
	}
	return Parse(source, version, false)
}

func TestParseRefuses(t *testing.T) {
	for want, sources := range map[error][]string{
		ErrUnsupported: {
			"s3::https://s3.example.com/a.zip", "gcs::https://example.com/a", "hg::https://example.com/a", "oci://example.com/a",
			"file:///a", "bucket.s3-eu-west-1.amazonaws.com/a.zip", "git::codecommit::us-east-1://vpc", "git::--help",
		},
		errNoAddress:  {"", "modules/a"},
		errInvalidURL: {"git::https://example.com:port/a", "git::https://to#\nken@example.com/a"},
		errUnescapedUser: {
			"git::https://to/ken@example.com/a.git", "git::https://me:12/34==@example.com/a", "https://to//ken@10.0.0.1/a.zip",
			"git::https://me:a@b/c@git:8443/a", "git::https://to/ken@git/a", "git::https://me:1#2@example.com/a",
		},
	} {
		for _, source := range sources {
			if _, err := Parse(source, "", false); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", source, err, want)
			}
		}
	}
	for source, version := range map[string]string{"acme/vpc/aws": "latest", "git::https://example.com/a//../b": "", "tfr:///acme?version=1": ""} {
		if _, err := parseAny(source, version); err == nil {
			t.Errorf("%s %s is accepted", source, version)
		}
	}
}

func TestTerragruntSources(t *testing.T) {
	for _, test := range []struct{ source, url, name, subdir string }{
		{"https://github.com/acme/vpc.git//a?ref=v1", "git::https://github.com/acme/vpc.git?ref=v1", "github.com/acme/vpc v1", "a"},
		{"https://gitlab.com/acme/vpc?ref=v1", "git::https://gitlab.com/acme/vpc.git?ref=v1", "gitlab.com/acme/vpc v1", "."},
		{"https://example.com/vpc.zip", "https://example.com/vpc.zip", "example.com/vpc.zip", "."},
		{"tfr:///acme/vpc/aws?version=1.0.0", "", "default.example.com/acme/vpc/aws 1.0.0", "."},
		{"tfr://app.example.com/acme/vpc/aws?version=1.0.0", "", "app.example.com/acme/vpc/aws 1.0.0", "."},
	} {
		got, err := ParseTerragrunt(test.source, "default.example.com", false)
		if err != nil || got.URL != test.url || got.String() != test.name || got.Subdir != test.subdir {
			t.Errorf("%s: got %q named %q in %q, %v", test.source, got.URL, got, got.Subdir, err)
		}
	}
}

func TestNewestTag(t *testing.T) {
	tags := []string{"v1.9.0", "v1.10.0", "v2.0.0-rc1", "3.0", "vpc/v4.0.0", "vpc/v4.1.0", "ec2-5.0.0", "latest"}
	for ref, want := range map[string]string{"v1.0.0": "v1.10.0", "1.0": "3.0", "vpc/v1.0.0": "vpc/v4.1.0", "ec2-1.0.0": "ec2-5.0.0", "main": "", "0a1b2c3": ""} {
		got := ""
		if newest, hasReleases := (Package{URL: "git::https://example.com/a?ref=" + ref}).NewestRelease(); hasReleases {
			got = newest.NewestTag(tags)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", ref, got, want)
		}
	}
}

func TestIsBefore(t *testing.T) {
	for constraint, want := range map[string]bool{"": true, "1.9.0": true, "2.0.0": false, "~> 1.0": true, ">= 2.1": false, "> 1, < 3, != 2.5.0": true} {
		if got := (Package{Constraint: constraint}).IsBefore("2.0.0"); got != want {
			t.Errorf("%q is before 2.0.0: got %t", constraint, got)
		}
	}
}

// No source makes the parsers panic, leads out of its package, or has its credentials in its name.
func FuzzParse(f *testing.F) {
	for _, source := range []string{
		"acme/vpc/aws//a", "tfr:///acme/vpc/aws?version=1.0.0", "github.com/acme/vpc/a?ref=v1.0.0", "git@example.com:a/b.git//c",
		"git::https://me:password@example.com/a?sshkey=a2V5a2V5&depth=1", "https://example.com/a.zip//*/b", "bitbucket.org/a/b",
	} {
		f.Add(source, "~> 1.0")
	}
	f.Fuzz(func(t *testing.T, source, version string) {
		ofCall, callErr := Parse(source, version, true)
		ofUnit, unitErr := ParseTerragrunt(source, "", false)
		for parsed, err := range map[Source]error{ofCall: callErr, ofUnit: unitErr} {
			if err != nil {
				continue
			}
			if !filepath.IsLocal(parsed.Subdir) {
				t.Errorf("%q leads to %q", source, parsed.Subdir)
			}
			if newest, hasReleases := parsed.NewestRelease(); hasReleases && !newest.IsOpen() {
				t.Errorf("the newest release of %q is fixed: %q", source, newest)
			}
		}
		const token = "SECRET"
		if strings.ContainsAny(source, "=") || strings.Contains(source, token) || strings.Contains(source, "file://") {
			return
		}
		parsed, err := Parse("git::https://"+token+source+token+"@example.com/vpc", "", false)
		if err == nil && strings.Contains(parsed.String(), token) {
			t.Errorf("a token with %q in it is shown in %q", source, parsed)
		}
	})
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
			parsed, err := parseAny(source, version)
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
