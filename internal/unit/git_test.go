package unit

import (
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

func TestGitIgnores(t *testing.T) {
	for archive, want := range map[string]bool{
		"-- .gitignore --\n.terraform/\n":                                        false,
		"-- .gitignore --\n.terraform*\r\n":                                      true,
		"-- .gitignore --\n# .terraform*\n":                                      false,
		"-- .gitignore --\n/.terraform.lock.hcl\n":                               false,
		"-- .gitignore --\n**/*.lock.hcl\n":                                      true,
		"-- .gitignore --\n*.hcl\n-- envs/.gitignore --\n!.terraform.lock.hcl\n": false,
		"-- .gitignore --\nenvs\n":                                               false,
		"-- envs/prod/.gitignore --\n/.terraform.lock.hcl\n":                     true,
		"-- envs/staging/.gitignore --\n.terraform.lock.hcl\n":                   false,
	} {
		f := newTree(t, "-- envs/prod/main.tf --\n"+archive)
		lock := f.Path("envs/prod/" + lockFile)
		equal(t, "without a repository: "+archive, f.loader().isKeptOutOfGit(lock), want)
		gittest.Must(t, f.Dir, "init")
		equal(t, archive, f.loader().isKeptOutOfGit(lock), want)
	}
}

func TestWhichMissingFilesAPipelineMayHave(t *testing.T) {
	f := newTree(t, "-- app/main.tf --\n-- data/a.json --\n-- .gitignore --\n*.zip\nbuild/\n"+
		"-- plan.sh --\ncurl -O users.json\n-- README.md --\nb.json\n")
	gittest.Commit(t, f.Dir)
	gittest.Must(t, f.Dir, "sparse-checkout set app")
	sources := f.load("app").Target.Sources
	for path, want := range map[string]bool{
		"app/a.zip": true, "app/build/a.js": true, "data/a.json": true, "../a.json": true, "app/.terraform/modules/m/a.json": true,
		"app/users.json": true,
		"app/a.json":     false, "data/b.json": false,
	} {
		equal(t, path, sources.MayAppear(f.Path(path)), want)
	}
}
