package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/gittest"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// interwoven has a root for each way in which a plan can depend on a file. Each root passes while the
// numbers 11 that it reads are numbers, and the files are where it looks.
const interwoven = `
-- .tfknown.hcl --
root "roots/declared" {
  var_files = ["../../shared/declared.tfvars"]
}
-- .terraform-version --
1.11.4
-- roots/.gitignore --
*.log
-- Makefile --
-- shared/declared.tfvars --
n = 11
-- roots/declared/main.tf --
COUNTED
-- roots/plain/main.tf --
resource "terraform_data" "a" { count = 11 }
resource "terraform_data" "old" { count = null }
-- roots/caller/main.tf --
module "m" { source = "../../modules/outer" }
-- modules/outer/main.tf --
module "m" {
  source = "../counted"
  n      = 11
}
-- modules/counted/main.tf --
COUNTED
-- modules/counted/more.tf --
resource "terraform_data" "b" { count = 11 }
-- roots/data/main.tf --
resource "terraform_data" "a" { count = yamldecode(file("${path.module}/../../data/n.yaml")).size }
-- data/n.yaml --
size: 11
-- roots/indirect/main.tf --
resource "terraform_data" "a" { count = yamldecode(file(yamldecode(file("where.yaml")).path)).size }
-- roots/indirect/where.yaml --
path: ../../data/indirect.yaml
-- data/indirect.yaml --
size: 11
-- roots/given/main.tf --
variable "path" { type = string }
resource "terraform_data" "a" { count = yamldecode(file(var.path)).size }
-- roots/given/terraform.tfvars --
path = "../../data/given.yaml"
-- data/given.yaml --
size: 11
-- roots/fileset/main.tf --
resource "terraform_data" "a" { count = length(fileset("../../teams", "**/*.tf")) == 1 ? 1 : null }
-- teams/a/main.tf --
locals { n = 11 }
-- roots/environments/main.tf --
COUNTED
-- roots/environments/env/dev.tfvars --
n = 11
-- roots/environments/env/prod.tfvars --
n = 11
-- roots/linked-file/main.tf --
locals {}
-- shared/linked.hcl --
resource "terraform_data" "linked" { count = 11 }
-- roots/linked-values/main.tf --
COUNTED
-- roots/plain/kept/values.txt --
n = 11
-- roots/linked-folder/main.tf --
resource "terraform_data" "a" { count = try(yamldecode(file("config/n.yaml")).size, 1) }
-- data/linked/n.yaml --
size: 11
-- roots/linked-module/main.tf --
module "m" { source = "../../modules/current" }
-- modules/v1/main.tf --
resource "terraform_data" "a" { count = 11 }
-- modules/v2/main.tf --
resource "terraform_data" "a" { count = null }
-- live/root.hcl --
inputs = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals
-- live/a/env.hcl --
locals { n = 11 }
-- live/a/app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../../modules//counted" }
-- live/b/terragrunt.hcl --
terraform { source = "../../modules//counted" }
inputs = { n = yamldecode(file("../../data/unit.yaml")).size }
-- live/c/terragrunt.hcl --
terraform { source = "../../modules/reader" }
inputs = { path = "${get_repo_root()}/data/passed.yaml" }
-- modules/reader/main.tf --
variable "path" { type = string }
resource "terraform_data" "a" { count = yamldecode(file(var.path)).size }
-- data/passed.yaml --
size: 11
-- live/d/terragrunt.hcl --
terraform { source = "../../modules/v1" }
generate "more" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = file("../../templates/more.tf")
}
-- templates/more.tf --
resource "terraform_data" "generated" { count = 11 }
-- data/unit.yaml --
size: 11
`

// interwovenLinks has the links of interwoven, each with the targets that it may have.
var interwovenLinks = [][]string{
	{"roots/linked-file/linked.tf", "../../shared/linked.hcl", "../../modules/v2/main.tf"},
	{"roots/linked-values/terraform.tfvars", "../plain/kept/values.txt", "../../shared/declared.tfvars"},
	{"roots/linked-folder/config", "../../data/linked", "../../data"},
	{"modules/current", "v1", "v2"},
}

func (p *project) link(name, target string) {
	p.t.Helper()
	p.check(os.RemoveAll(p.path(name)))
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	if err := os.Symlink(filepath.FromSlash(target), p.path(name)); err != nil {
		p.t.Skipf("links cannot be made here: %v", err)
	}
}

// mutate edits, deletes, renames or copies a file, or points a link elsewhere, and says what it did.
func (p *project) mutate(random *rand.Rand, names []string) string {
	name := names[random.IntN(len(names))]
	text, err := os.ReadFile(p.path(name))
	if err != nil {
		return "nothing"
	}
	other := filepath.ToSlash(filepath.Join(filepath.Dir(names[random.IntN(len(names))]), "new-"+filepath.Base(name)))
	switch random.IntN(8) {
	case 0:
		p.check(os.Remove(p.path(name)))
		return "delete " + name
	case 1:
		p.check(os.Rename(p.path(name), p.path(other)))
		return "rename " + name + " to " + other
	case 2:
		p.write(other, strings.ReplaceAll(string(text), "11", "null"))
		return "copy " + name + " to " + other
	case 3:
		link := interwovenLinks[random.IntN(len(interwovenLinks))]
		p.link(link[0], link[2])
		return "relink " + link[0]
	}
	p.write(name, strings.ReplaceAll(string(text), "11", "null"))
	return "break " + name
}

// described lists a line for each finding of a check, and again for each new one.
func (p *project) described(flags string) (all, fresh []string) {
	p.t.Helper()
	var report struct {
		Diagnostics []struct {
			Root, Code, Address, Severity string
			Environments                  []string
			New                           bool
		}
	}
	p.check(json.Unmarshal([]byte(p.run(strings.Fields("check --format json --no-fixes "+flags)...).stdout), &report))
	for _, d := range report.Diagnostics {
		line := fmt.Sprint(d.Root, " ", d.Severity, " ", d.Code, " ", d.Address, " ", d.Environments)
		if all = append(all, line); d.New {
			fresh = append(fresh, line)
		}
	}
	return all, fresh
}

func newInterwoven(t *testing.T) (p *project, names []string) {
	t.Helper()
	const counted = "variable \"n\" { type = number }\nresource \"terraform_data\" \"a\" { count = var.n }"
	p = newProject(t, strings.ReplaceAll(interwoven, "COUNTED", counted))
	gittest.Commit(t, p.dir)
	names = strings.Fields(p.git("ls-files -- :!.tfknown.hcl :!.terraform-version"))
	for _, link := range interwovenLinks {
		p.link(link[0], link[1])
	}
	return p, names
}

// Whoever makes a root read another kind of file must tell workspace.Reach of it.
func TestEveryFileThatARootLooksAtMayReachIt(t *testing.T) {
	t.Parallel()
	p, _ := newInterwoven(t)
	snapshot := workspace.New(unit.Options{Folders: []string{p.dir}})
	index, err := snapshot.Index(t.Context())
	p.check(err)
	for _, root := range index.Roots() {
		result, err := snapshot.Analyze(t.Context(), root)
		p.check(err)
		for _, path := range result.Paths() {
			info, err := os.Stat(path)
			isFile := contains(p.dir, path) && !contains(p.path(".git"), path) && (err != nil || !info.IsDir())
			if isFile && !snapshot.Reach([]string{path}).MayRead(root.Dir) {
				t.Errorf("%s looks at %s", root.Dir, path)
			}
		}
	}
	for _, name := range []string{"Makefile", "data/n.yaml", "roots/environments/env/dev.tfvars", "modules/v2/main.tf"} {
		reach := snapshot.Reach([]string{p.path(name)})
		if reach.MayRead(p.path("roots/caller")) || reach.MayRead(p.path("live/a/app")) {
			t.Errorf("%s is taken to reach a root that has nothing to do with it", name)
		}
	}
}

func TestAChangeRunFindsTheSameNewFindingsAsAWholeOne(t *testing.T) {
	t.Parallel()
	p, names := newInterwoven(t)
	base := gittest.Commit(t, p.dir)
	before, _ := p.described("--since none")

	check := func(done []string) {
		whole, wholeNew := p.described("--scope all --since " + base)
		_, changeNew := p.described("--scope change --since " + base)
		equal(t, fmt.Sprintf("the new findings after %q", done), changeNew, wholeNew)
		// Both runs could overlook the same file, so the errors are also compared with those from before.
		for _, line := range whole {
			isRoot := strings.HasPrefix(line, "roots/") || strings.HasPrefix(line, "live/")
			if isRoot && strings.Contains(line, " error ") && !slices.Contains(before, line) && !slices.Contains(wholeNew, line) {
				t.Errorf("after %q, this is not new: %s", done, line)
			}
		}
		p.git("reset -q --hard "+base, "clean -qfd")
	}
	for _, name := range names {
		if text := p.read(name); strings.Contains(text, "11") && name != "teams/a/main.tf" {
			p.write(name, strings.ReplaceAll(text, "11", "null"))
			if _, found := p.described("--since " + base); len(found) == 0 {
				t.Errorf("breaking %s gives no new finding", name)
			}
			p.git("checkout -q -- " + name)
		}
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var done []string
		for range 1 + random.IntN(3) {
			done = append(done, p.mutate(random, names))
			if random.IntN(3) == 0 {
				gittest.Commit(t, p.dir)
			}
		}
		check(done)
	}
}
