package unit

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestIgnoreFilesAreReadAsGitReadsThem(t *testing.T) {
	f := newTree(t, "-- envs/prod/main.tf --")
	git := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "core.excludesFile=" + os.DevNull}, arguments...)...)
		command.Dir = f.Dir
		output, err := command.Output()
		if err != nil && command.ProcessState.ExitCode() != 1 { // 1 means that nothing is ignored
			t.Fatal(err)
		}
		return string(output)
	}
	git("init", "--quiet")
	const lock = "envs/prod/" + lockFile
	for _, patterns := range []string{
		".terraform*", ".terraform/", ".terraform/*", "**/.terraform/*", "**/.terraform**", "**.terraform.lock.hcl", ".terraform.**",
		"*\n!*/\n!*.tf", "*\n!*/\n!*.hcl", "*\n!*.tf", "/*\n!/envs", "/*\n!/prod/", ".*\n!.gitignore", "*.hcl\n!.terraform.lock.hcl",
		"envs/**", "envs/*", "envs/**/*.hcl", "envs/**\n!envs/**/", "prod/**", "prod/*.hcl", "*/*.hcl", "*/*/*.hcl", "**/prod/**/.terraform*",
		"envs/\n!envs/prod/.terraform.lock.hcl", "*.hcl\n!envs", "*.hcl\n!prod/", "***/*.hcl", "envs**hcl", "/**/.terraform.lock.hcl",
		".terraform.lock.hcl/", ".terraform.lock.hcl  ", ".terraform.lock.hcl\\ ", " .terraform.lock.hcl", ".terraform.lock.hcl # why",
		"\\.terraform.lock.hcl", ".terraform.lock.[!a]cl", ".terraform.lock.[^h]cl", ".terraform.lock.[[:alpha:]]cl", ".terraform.lock.[hcl",
		"?terraform.lock.hcl", "./.terraform.lock.hcl", "*.{hcl,tf}", "\ufeff*.hcl", "*.hcl\r\n",
	} {
		for _, name := range []string{".gitignore", "envs/.gitignore", "envs/prod/.gitignore", ".git/info/exclude"} {
			f.Write(name, patterns)
			ignored := strings.Fields(git("check-ignore", lock, "envs/prod"))
			equal(t, name+" with "+patterns, f.loader().gitIgnores(f.Path(lock)), slices.Equal(ignored, []string{lock}))
			f.Write(name, "")
		}
	}
}

func TestGitIgnores(t *testing.T) {
	for archive, want := range map[string]bool{
		"-- .gitignore --\n.terraform/\n":                                         false,
		"-- .gitignore --\n.terraform*\r\n":                                       true,
		"-- .gitignore --\n# .terraform*\n":                                       false,
		"-- .gitignore --\n/.terraform.lock.hcl\n":                                false,
		"-- .gitignore --\n**/*.lock.hcl\n":                                       true,
		"-- .gitignore --\n*.hcl\n-- envs/.gitignore --\n!.terraform.lock.hcl\n":  false,
		"-- .gitignore --\nenvs\n":                                                false,
		"-- .git/info/exclude --\n.terraform.lock.hcl\n":                          true,
		"-- .gitignore --\n.terraform*\n-- envs/.git --\ngitdir: ../elsewhere\n":  false,
		"-- .git/HEAD --\n-- envs/prod/.gitignore --\n/.terraform.lock.hcl\n":     true,
		"-- .git/HEAD --\n-- envs/staging/.gitignore --\n.terraform.lock.hcl\n\n": false,
	} {
		f := newTree(t, archive)
		equal(t, archive, f.loader().gitIgnores(f.Path("envs/prod/"+lockFile)), want)
	}
}
