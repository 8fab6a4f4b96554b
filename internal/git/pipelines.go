package git

import (
	"slices"
	"strings"
)

// pipeline names the variables with which a CI service describes a pull request.
type pipeline struct {
	// branch holds the name of the target branch.
	branch string
	// commits may hold a commit of that branch, which a clone may have without the branch.
	commits []string
	// If mergeRef holds refs/pull/N/merge, mergeCommit holds a merge whose first parent is the target.
	mergeRef, mergeCommit string
	// cure is the setting that checks out enough history.
	cure string
}

const githubCure = "set `fetch-depth: 0` on actions/checkout"

var pipelines = []pipeline{
	{branch: "GITHUB_BASE_REF", mergeRef: "GITHUB_REF", mergeCommit: "GITHUB_SHA", cure: githubCure},
	{
		branch:  "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
		commits: []string{"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"}, cure: "set the variable `GIT_DEPTH: 0`",
	},
	{branch: "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", commits: []string{"CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA"}},
	{
		branch:   "SYSTEM_PULLREQUEST_TARGETBRANCH",
		mergeRef: "BUILD_SOURCEBRANCH", mergeCommit: "BUILD_SOURCEVERSION", cure: "set `fetchDepth: 0` on the checkout step",
	},
	{branch: "BITBUCKET_PR_DESTINATION_BRANCH", commits: []string{"BITBUCKET_PR_DESTINATION_COMMIT"}, cure: "set `depth: full` under `clone`"},
	{branch: "BASE_BRANCH_NAME", cure: "start Atlantis with `--checkout-strategy=merge`"},
}

// target is the branch that a change will be merged into.
type target struct {
	branch string
	// from says how it was chosen.
	from string
	// revisions stand for the branch, and outrank its references.
	revisions []string
	cure      string
}

// pullRequest returns the target of the pull request that a pipeline is building.
func (r *repository) pullRequest() (target, bool) {
	i := slices.IndexFunc(pipelines, func(p pipeline) bool { return r.getenv(p.branch) != "" })
	if i < 0 {
		return target{}, false
	}
	p := pipelines[i]
	found := target{branch: strings.TrimPrefix(r.getenv(p.branch), "refs/heads/"), from: "the pull request's target", cure: p.cure}
	for _, name := range p.commits {
		if commit := r.getenv(name); commit != "" {
			found.revisions = append(found.revisions, commit)
		}
	}
	if ref := r.getenv(p.mergeRef); strings.HasPrefix(ref, "refs/pull/") && strings.HasSuffix(ref, "/merge") &&
		r.commit("HEAD") == r.getenv(p.mergeCommit) && r.commit("HEAD^2") != "" {
		found.revisions = append(found.revisions, "HEAD^1")
	}
	return found, true
}

func (r *repository) getenv(name string) string {
	for _, entry := range slices.Backward(r.environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found && name != "" {
			return value
		}
	}
	return ""
}

// InPipeline reports whether the environment is that of a CI service.
func InPipeline(environ []string) bool {
	r := repository{environ: environ}
	ci := strings.ToLower(r.getenv("CI"))
	return ci != "" && ci != "false" && ci != "0" || slices.ContainsFunc(pipelines, func(p pipeline) bool { return r.getenv(p.branch) != "" })
}
