package config

import "testing"

func TestScanPaths(t *testing.T) {
	for text, want := range map[string]bool{
		`module "a" { source = "../a" }`:                      false,
		`locals { a = file("${path.module}/policy.json") }`:   false,
		`locals { a = merge(var.all...) } # and so on...`:     false,
		`locals { a = split("/", var.id) }`:                   false,
		`locals { a = { source = "../a.yaml" } }`:             true,
		`locals { a = fileset("${path.root}/..", "*.yaml") }`: true,
		`locals { a = join("/", ["..", "a.yaml"]) }`:          true,
		`locals { a = file("/srv/repository/a.yaml") }`:       true,
		`locals { a = dirname(path.cwd) }`:                    true,
		`path: ../shared/a.yaml`:                              true,
	} {
		if got := ScanPaths([]byte(text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
