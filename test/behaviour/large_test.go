package behaviour

import (
	"fmt"
	"slices"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

// A failure must not be lost when the data grows.
func TestLargeDataKeepsItsVerdict(t *testing.T) {
	const teams = `
locals { teams = yamldecode(file("teams.yaml")) }
resource "random_pet" "team" { for_each = local.teams }
`
	keyedBy := func(expression string) string {
		return teams + `resource "terraform_data" "a" { for_each = ` + expression + " }\n"
	}
	for name, test := range map[string]struct{ text, code string }{
		"a join that is too costly to finish": {
			keyedBy(`{ for u, ts in local.by : "${u}/${random_pet.team[ts[0]].id}" => u }`) + `locals {
  users = toset(flatten([for t in local.teams : t.members]))
  by    = { for u in local.users : u => [for k, t in local.teams : k if contains(t.members, u)] }
}`, "unknown-for-each",
		},
		"a filter that searches all the keys": {
			teams + counted(`length([for k, t in local.teams : k if contains(keys(local.teams), "t1${trimprefix(k, "t")}")]) == 500 ? -1 : 0`), "invalid-count",
		},
		"a set of unknowns":   {keyedBy(`toset([for pet in random_pet.team : pet.id])`), "unknown-for-each"},
		"the length of that":  {teams + counted(`length(toset([for pet in random_pet.team : pet.id]))`), "unknown-count"},
		"a set of many types": {teams + counted(`contains(toset(concat(keys(local.teams), [1])), "1") ? -1 : 0`), "invalid-count"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := casefile.Files{"main.tf": test.text, "teams.yaml": lines(1500, "t%[1]d: {members: [a%[1]d, b%[1]d]}")}
			found := checkBeside(t, writeWithWitness(t, files))
			if !slices.ContainsFunc(found, func(d casefile.Diagnostic) bool { return d.Code == test.code }) {
				t.Errorf("want %s, got %.600v", test.code, fmt.Sprint(found))
			}
		})
	}
}
