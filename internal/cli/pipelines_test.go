package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

// releasing has a branch release that is far from main, and the changes good and bad to it.
func releasing(t *testing.T) *project {
	t.Helper()
	p := newProject(t, "-- README.md --\n")
	gittest.Commit(t, p.dir)
	p.git("config uploadpack.allowFilter true", "config uploadpack.allowAnySHA1InWant true", "checkout -q -b release")
	p.check(os.CopyFS(p.dir, os.DirFS(newProject(t, estate).dir)))
	gittest.Commit(t, p.dir)
	p.git("checkout -q -b good")
	p.write("app/more.tf", "locals {}\n")
	gittest.Commit(t, p.dir)
	p.git("checkout -q -b bad release")
	p.rotate()
	p.git("commit -qam rotate", "commit -q --allow-empty -m more", "checkout -q main")
	return p
}

func githubEvent(t *testing.T, name, payload string) []string {
	t.Helper()
	p := newProject(t, "-- event.json --\n"+payload)
	return []string{"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + name, "GITHUB_EVENT_PATH=" + p.path("event.json")}
}

func TestEveryPipelineFindsItsBaseInEveryKindOfClone(t *testing.T) {
	t.Parallel()
	origin := releasing(t)
	release := origin.git("rev-parse release")
	for name, environ := range map[string][]string{
		"GitHub": {"GITHUB_BASE_REF=release"},
		"GitHub's merge queue": githubEvent(t, "merge_group",
			fmt.Sprintf(`{"merge_group": {"base_ref": "refs/heads/release", "base_sha": %q}}`, release)),
		"a push to GitHub": append(githubEvent(t, "push",
			fmt.Sprintf(`{"before": %q, "repository": {"default_branch": "live"}}`, release)), "GITHUB_REF=refs/heads/live"),
		"GitLab":                  {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release", "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + release},
		"a push to GitLab":        {"CI_DEFAULT_BRANCH=live", "CI_COMMIT_BRANCH=live", "CI_COMMIT_BEFORE_SHA=" + release},
		"Jenkins":                 {"CHANGE_TARGET=release"},
		"Buildkite":               {"BUILDKITE_PULL_REQUEST_BASE_BRANCH=release"},
		"Buildkite's merge queue": {"BUILDKITE_MERGE_QUEUE_BASE_BRANCH=release", "BUILDKITE_MERGE_QUEUE_BASE_COMMIT=" + release},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin.clone("--branch good", environ...).expect(exitClean, "check")
			for _, flags := range []string{"--depth 1", "--filter=blob:none", "--depth 1 --filter=tree:0"} {
				p := origin.clone("--branch bad "+flags, environ...)
				got := p.expect(exitFailure, "check")
				mentions(t, got.stderr, "the base cannot be read", "--fetch")
				mentions(t, got.stdout, "Checked 1 root")
				mentions(t, p.expect(exitFindings, "check --fetch").stdout, "1 new error", release[:9])
			}
		})
	}
}

func TestFetchGetsANamedRevisionOrTheDefaultBranch(t *testing.T) {
	t.Parallel()
	origin := releasing(t)
	origin.git("tag applied release", "symbolic-ref HEAD refs/heads/release")
	for _, since := range []string{"", "origin/release", "applied", "HEAD~2", origin.git("rev-parse release")} {
		origin.clone("--depth 1 --branch bad").expect(exitFindings, "check --fetch-base --since="+since)
	}
}

func TestFetchUpdatesTheTargetInACloneThatIsKept(t *testing.T) {
	t.Parallel()
	origin := releasing(t)
	p := origin.clone("", "BUILDKITE_PULL_REQUEST_BASE_BRANCH=main")
	origin.git("merge -q release")
	p.git("checkout -q good")
	p.expect(exitFindings, "check")
	p.expect(exitClean, "check --fetch")
}

func TestAFailedFetchOfTheBaseIsNoPass(t *testing.T) {
	t.Parallel()
	p := releasing(t).clone("--depth 1 --branch good", "GITHUB_BASE_REF=release")
	p.git("remote set-url origin file://" + filepath.ToSlash(p.path("nowhere")))
	mentions(t, p.expect(exitFailure, "check --fetch").stderr, "the base cannot be fetched from origin")
}

func TestTheFirstPushHasNoCommitBeforeIt(t *testing.T) {
	t.Parallel()
	p := committed(t).clone("--depth 1", "CI=true", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_BRANCH=main",
		"CI_COMMIT_BEFORE_SHA="+strings.Repeat("0", 40))
	mentions(t, p.expect(exitClean, "check").stdout, "Scope: all, because no file differs")
}

func TestABranchIsNeverItsOwnBase(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	fetched := func(refspec string, environ ...string) *project {
		p := &project{t: t, dir: t.TempDir(), environ: environ}
		p.git("init -q", "remote add origin "+origin.dir, "fetch -q origin "+refspec, "reset -q --hard origin/feature")
		return p
	}
	fetched("feature", "CI=true").finds("", noBase, unjudged)
	fetched("feature", "CHANGE_TARGET=main").expect(exitFailure, "check")

	origin.git("checkout -q feature")
	origin.finds("", broken)
	origin.git("branch -m main develop")
	origin.finds("", broken)
	fetched("+refs/heads/*:refs/remotes/origin/*").finds("", broken)
	origin.git("branch -m develop live")
	origin.finds("", noBase, unjudged)
	origin.git("branch -D live release")
	origin.finds("")
}

func TestAForkThatLagsIsNotTheBase(t *testing.T) {
	t.Parallel()
	original := committed(t)
	fork := original.clone("")
	original.rotate()
	original.git("commit -qam rotate")
	p := fork.clone("", "CI=true")
	p.git("remote add --fetch upstream "+original.dir, "checkout -q -b work upstream/main", "commit -q --allow-empty -m more")
	p.finds("")

	// The pull request is from the fork's own main.
	fork.write("app/new.tf", `resource "terraform_data" "a" { count = null }`)
	gittest.Commit(t, fork.dir)
	p = fork.clone("", "BASE_BRANCH_NAME=main")
	p.git("remote add --fetch upstream " + original.dir)
	mentions(t, p.expect(exitFindings, "check").stdout, "1 new error")
}

func TestASquashedBranchIsTakenAsApplied(t *testing.T) {
	t.Parallel()
	origin := upstream(t)
	p := origin.clone("--branch feature")
	mentions(t, p.expect(exitFindings, "check").stdout, "at its merge base with HEAD")

	origin.git("merge -q --squash feature", "commit -qm squashed")
	origin.write("app/main.tf", origin.read("app/main.tf")+"# a later edit\n")
	origin.git("commit -qam later")
	p.git("fetch -q")
	mentions(t, p.expect(exitClean, "check").stdout, "squashed")

	p.replace("app/main.tf", `"two"`, `"three"`)
	p.git("commit -qam again")
	p.finds("", broken)

	p.git("reset -q --hard HEAD~1")
	origin.replace("app/main.tf", `"two"`, `"one"`)
	origin.git("commit -qam revert")
	p.git("fetch -q")
	p.finds("", broken)
}

func TestARootInASubmoduleIsJudgedByThePipelinesRepository(t *testing.T) {
	t.Parallel()
	inner, p := committed(t), newProject(t, "-- README.md --\n")
	p.git("init -q -b live", "submodule -q add "+inner.dir+" inner", "commit -qam first", "checkout -q -b work")
	p.environ = []string{"GITHUB_BASE_REF=live"}
	p.expect(exitClean, "check")
	p.in("inner").rotate()
	mentions(t, p.expect(exitFindings, "check").stdout, "1 new error")
	p.in("inner").git("commit -qam rotate")
	p.git("commit -qam bump")
	mentions(t, p.expect(exitFindings, "check").stdout, "1 new error")
}
