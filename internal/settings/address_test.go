package settings

import "testing"

func TestSpellingsOfASource(t *testing.T) {
	seen := map[SourceAddress]string{}
	for _, same := range [][]string{
		{"acme/vpc/aws", "registry.terraform.io/acme/vpc/aws", "registry.opentofu.org/Acme/vpc/aws"},
		{"app.terraform.io/acme/vpc/aws"},
		{"acme/vpc/aws//modules/a", "acme/vpc/aws//modules/a/"},
		{"github.com/a/b", "git::https://github.com/a/b.git", "git@github.com:a/b.git", "git::ssh://git@github.com/a/b.git"},
		{"github.com/a/b?ref=v1&depth=1", "git::https://github.com/a/b.git?depth=1&ref=v1"},
		{"github.com/a/b/sub", "git::https://github.com/a/b.git//sub"},
		{"bucket.s3.amazonaws.com/m.zip", "s3::https://s3.amazonaws.com/bucket/m.zip"},
		{"/srv/modules/a", "file:///srv/modules/a"},
	} {
		address := ParseSourceAddress(same[0])
		if other, found := seen[address]; found {
			t.Errorf("%s is taken for %s", same[0], other)
		}
		seen[address] = same[0]
		for _, spelling := range same[1:] {
			if got := ParseSourceAddress(spelling); got != address {
				t.Errorf("%s is %v, and %s is %v", spelling, got, same[0], address)
			}
		}
	}
}
