package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/testing/gittest"
)

// estate is applied and has a remote state. Its alias would fail on a first apply.
const estate = `
-- app/main.tf --
terraform {
  backend "s3" { key = "app" }
}

variable "rotation" { default = "one" }

resource "random_pet" "name" {
  keepers = { rotation = var.rotation }
}

module "alias" {
  source = "../modules/alias"
  target = random_pet.name.id
}
-- modules/alias/main.tf --
variable "target" {
  type    = string
  default = null
}

resource "terraform_data" "alias" {
  count = var.target != null ? 1 : 0
}
`

const (
	broken   = "error unknown-count app/main.tf:13"
	unjudged = "warning unknown-count app/main.tf:13"
	noBase   = "warning not-analysed app/main.tf:2"
)

func (p *project) git(lines ...string) string {
	p.t.Helper()
	return gittest.Must(p.t, p.dir, lines...)
}

func (p *project) rotate() { p.replace("app/main.tf", `"one"`, `"two"`) }

func committed(t *testing.T) *project {
	t.Helper()
	p := newProject(t, estate)
	gittest.Commit(t, p.dir)
	return p
}

// upstream has the estate on main, and a branch feature of two commits whose first breaks the plan.
// The branch release has that first commit too, and main has moved on.
func upstream(t *testing.T) *project {
	t.Helper()
	p := committed(t)
	p.git("checkout -q -b feature")
	p.rotate()
	p.git("commit -qam rotate", "branch release", "commit -q --allow-empty -m more", "checkout -q main", "commit -q --allow-empty -m later")
	return p
}

func (p *project) clone(flags string, environ ...string) *project {
	p.t.Helper()
	clone := &project{t: p.t, dir: p.t.TempDir(), environ: environ}
	clone.git("clone -q " + flags + " file://" + filepath.ToSlash(p.dir) + " .")
	return clone
}

func TestOnlyTheChangeThatBreaksThePlanIsRed(t *testing.T) {
	t.Parallel()
	p := committed(t)
	p.finds("")
	p.finds("--since none", unjudged)
	p.finds("--first-apply", broken)

	p.rotate()
	mentions(t, p.expect(exitFindings, "check").stdout, "This is new since HEAD.", "app/main.tf:5", "this line is new or changed since HEAD",
		"Taken as applied where the state is remote: HEAD (commit "+p.git("rev-parse HEAD")[:9])
	mentions(t, p.expect(exitFindings, "check --format json").stdout, `"new":true`, `"bases":[{"name":"HEAD"`)
	p.in("app").finds("", "error unknown-count main.tf:13")
	p.git("add -A")
	p.finds("", broken)
	p.git("commit -qm rotate")
	p.finds("")
	p.finds("--since HEAD~1", broken)

	p.write(".tfknown.hcl", `since = "HEAD~1"`)
	p.finds("", broken)
	p.finds("--since HEAD")
	p.write(".tfknown.hcl", `since = "none"`)
	p.finds("", unjudged)
	p.write(".tfknown.hcl", `since = "nowhere"`)
	mentions(t, p.expect(exitFailure, "check").stdout, "warning[not-analysed]", "warning[unknown-count]")
}

func TestWithoutACommitNothingIsTakenAsApplied(t *testing.T) {
	t.Parallel()
	p := newProject(t, estate)
	p.finds("", unjudged)
	mentions(t, p.expect(exitFailure, "check --since HEAD").stderr, "is not in a git repository")
	p.git("init -q")
	p.finds("", unjudged)
	gittest.Commit(t, p.dir)
	for _, revision := range []string{"nowhere", "--all", "HEAD:app", "HEAD@{upstream}"} {
		mentions(t, p.expect(exitFailure, "check --since="+revision).stderr, revision+" is not a commit")
	}
}

func TestAStateOutranksTheBase(t *testing.T) {
	t.Parallel()
	p := committed(t)
	p.write("empty.tfstate", `{"version": 4, "resources": []}`)
	mentions(t, p.expect(exitFindings, "check --root app --state empty.tfstate --format json").stdout, `"new":false`, `"bases":[]`)
}

func TestAFailureThatTheBaseHasTooIsNotNew(t *testing.T) {
	t.Parallel()
	p := newProject(t, strings.Replace(estate, "= var.rotation", "= timestamp()", 1))
	gittest.Commit(t, p.dir)
	p.finds("", unjudged)

	p.write("app/null.tf", `resource "terraform_data" "old" { count = null }`)
	mentions(t, p.expect(exitFindings, "check --format json").stdout, `"new":true`)
	gittest.Commit(t, p.dir)
	lacks(t, p.expect(exitFindings, "check --format json").stdout, `"new":true`)
}

func TestTheBaseIsWhereTheBranchLeftTheDefaultBranch(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	p := origin.clone("")
	p.finds("")
	p.git("checkout -q feature")
	mentions(t, p.expect(exitFindings, "check").stdout, "origin/main (commit "+origin.git("rev-parse main~1")[:9]+", the default branch)")

	p.git("remote set-head origin --delete")
	p.finds("", broken)
	p.git("remote set-head origin release")
	p.finds("")
	p.git("remote set-head origin main")

	tree := &project{t: t, dir: filepath.Join(t.TempDir(), "tree")}
	p.git("worktree add -q --detach " + tree.dir)
	tree.environ = []string{"GIT_DIR=" + tree.git("rev-parse --absolute-git-dir"), "GIT_INDEX_FILE=index"} // as in a hook
	tree.in("app").finds("", "error unknown-count main.tf:13")
}

func TestWhatAnUnfinishedMergeBringsIsNotNew(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	origin.git("branch old", "merge -q feature -m merge")
	p := origin.clone("")
	p.git("checkout -q old", "merge -q --no-ff --no-commit origin/main")
	p.finds("")
}

func TestPipelinesNameThePullRequestsTarget(t *testing.T) {
	t.Parallel()
	p := upstream(t).clone("--branch feature")
	for _, variable := range []string{
		"GITHUB_BASE_REF=", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=", "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=",
		"SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/", "SYSTEM_PULLREQUEST_TARGETBRANCH=", "BITBUCKET_PR_DESTINATION_BRANCH=", "BASE_BRANCH_NAME=",
	} {
		p.environ = []string{variable + "release"}
		p.finds("")
		p.environ = []string{variable + "main"}
		p.finds("", broken)
	}
}

func TestAShallowCloneSaysHowToGetTheBase(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	origin.clone("--depth 1").finds("")
	p := origin.clone("--depth 1 --branch feature")
	p.finds("", noBase, unjudged)
	mentions(t, p.expect(exitFailure, "check --since origin/main").stderr, "git fetch --unshallow")
	for _, environ := range [][]string{nil, {"GITHUB_BASE_REF=main"}} {
		p := origin.clone("--depth 1 --branch feature", environ...)
		_, cure, _ := strings.Cut(p.run("check").stdout, "`git ")
		cure, _, _ = strings.Cut(cure, "`")
		p.git(strings.ReplaceAll(cure, `"`, ""))
		p.finds("", broken)
	}
	origin.clone("--single-branch --branch feature").finds("", noBase, unjudged)
}

func TestAShallowCloneMayHaveTheBaseWithoutTheBranch(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	left := origin.git("merge-base main feature")
	origin.clone("--depth 3 --branch feature", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+left).finds("", broken)

	merge := origin.git("checkout -q -b pull", "merge -q feature -m merge", "rev-parse HEAD")
	github := []string{"GITHUB_BASE_REF=main", "GITHUB_REF=refs/pull/7/merge", "GITHUB_SHA=" + merge}
	origin.git("checkout -q main")
	origin.clone("--depth 2 --branch pull", github...).finds("", broken)
	mentions(t, origin.clone("--depth 1 --branch pull", github...).expect(exitFailure, "check").stderr, "fetch-depth: 0")
	origin.git("config uploadpack.allowAnySHA1InWant true")
	origin.clone("--depth 1 --branch pull", github...).finds("--fetch", broken)
}

func TestAPartialCloneIsNotFetchedFrom(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	origin.git("config uploadpack.allowFilter true")
	for _, filter := range []string{"blob:none", "tree:0"} {
		p := origin.clone("--branch feature --filter=" + filter)
		p.finds("", noBase, unjudged)
		p.git("diff --stat " + origin.git("merge-base main feature"))
		p.finds("", broken)
	}
}

func TestARootThatIsNewOrHasMoved(t *testing.T) {
	t.Parallel()
	const brokenThere, unjudgedThere = "error unknown-count live/main.tf:13", "warning unknown-count live/main.tf:13"
	p := committed(t)
	p.write("live/main.tf", strings.Replace(p.read("app/main.tf"), `key = "app"`, `key = "live"`, 1))
	p.finds("", brokenThere)
	p.write(".gitignore", "/live\n")
	p.finds("--root live", unjudgedThere)

	p.check(os.Remove(p.path(".gitignore")))
	p.check(os.RemoveAll(p.path("app")))
	p.finds("", unjudgedThere) // its state may have been migrated
	p.replace("live/main.tf", `key = "live"`, `key = "app"`)
	p.finds("")
	p.replace("live/main.tf", `"one"`, `"two"`)
	p.finds("", brokenThere)
}

func TestVariablesFilesAtTheBase(t *testing.T) {
	t.Parallel()
	p := newProject(t, estate)
	p.write("app/env/dev.tfvars", `rotation = "dev"`)
	p.write(".gitignore", "*.auto.tfvars\n")
	gittest.Commit(t, p.dir)

	p.write("app/local.auto.tfvars", `rotation = "ignored"`)
	p.finds("--root app")
	p.check(os.Remove(p.path("app/local.auto.tfvars")))

	p.write("app/env/prod.tfvars", `rotation = "prod"`)
	p.finds("--environment dev")
	p.finds("--environment prod", broken)
	p.finds("--root app --var-file app/env/prod.tfvars", broken)

	p.git("checkout -q -- .", "clean -qfd", "mv app/env/dev.tfvars app/env/test.tfvars")
	p.finds("")
	p.git("commit -qm rename")
	p.write("app/env/test.tfvars", "# rotated\n"+`rotation = "test"`)
	mentions(t, p.expect(exitFindings, "check").stdout, "app/env/test.tfvars:2")
}

func TestAChangedDefaultThatMayBeOverriddenIsAWarning(t *testing.T) {
	t.Parallel()
	p := newProject(t, strings.Replace(estate, `"s3"`, `"remote"`, 1))
	gittest.Commit(t, p.dir)
	p.finds("")
	p.rotate()
	p.finds("", unjudged)
}

func TestATerragruntUnitIsJudgedAgainstTheBase(t *testing.T) {
	t.Parallel()
	const unit = `
terraform { source = "../..//app" }
remote_state {
  backend = "s3"
  config  = { key = path_relative_to_include() }
}
inputs = { rotation = "first" }
`
	p := newProject(t, estate)
	p.write("live/dev/terragrunt.hcl", unit)
	gittest.Commit(t, p.dir)
	p.finds("")
	p.write("live/prod/terragrunt.hcl", unit)
	p.finds("--root live/dev")
	p.finds("--root live/prod", broken)
	p.replace("live/dev/terragrunt.hcl", "first", "second")
	p.finds("--root live/dev", broken)
	mentions(t, p.expect(exitFindings, "check live/dev").stdout, "live/dev/terragrunt.hcl:7")
}

func TestAStackMemberIsJudgedAgainstTheBase(t *testing.T) {
	t.Parallel()
	member := func(name string) string {
		return "unit \"" + name + "\" {\n  source = \"../catalog\"\n  path = \"" + name + "\"\n}\n"
	}
	p := newProject(t, estate)
	p.write("catalog/terragrunt.hcl", `terraform { source = "${get_repo_root()}//app" }`)
	p.write("live/terragrunt.stack.hcl", member("dev"))
	gittest.Commit(t, p.dir)
	p.finds("live")
	p.write("live/terragrunt.stack.hcl", member("dev")+member("prod"))
	p.finds("live", broken)
}

func TestAMovedBlockIsWrittenWithNoState(t *testing.T) {
	t.Parallel()
	p := committed(t)
	p.replace("app/main.tf", `"random_pet" "name"`, `"random_pet" "host"`)
	p.replace("app/main.tf", "random_pet.name", "random_pet.host")
	p.finds("", broken)
	mentions(t, p.expect(exitFindings, "check --format json").stdout, "from = random_pet.name")
}

func TestACacheInsideTheRepositoryServesTheBaseToo(t *testing.T) {
	p, registry := newEstate(t)
	p.environ = append(p.environ, modcache.Variable+"="+p.path("cache"))
	module := func(length string) string {
		return "-- main.tf --\nresource \"random_pet\" \"a\" { length = " + length + " }\n" +
			"resource \"terraform_data\" \"a\" { count = random_pet.a.id != null ? 1 : 0 }\n"
	}
	registry.Publish("acme/pet/aws", "1.0.0", module("2"))
	registry.Publish("acme/pet/aws", "1.1.0", module("2"))
	registry.Publish("acme/pet/aws", "2.0.0", module("3"))
	p.write("main.tf", "terraform {\n  backend \"s3\" {}\n}\nmodule \"pet\" {\n  source = \"acme/pet/aws\"\n  version = \"1.0.0\"\n}\n")
	gittest.Commit(t, p.dir)
	p.replace("main.tf", "1.0.0", "1.1.0")
	p.finds("--fetch")
	p.replace("main.tf", "1.1.0", "2.0.0")
	p.finds("--fetch", "error unknown-count main.tf:4")
}
