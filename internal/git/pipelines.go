package git

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
)

// pipeline names the variables with which a CI service describes a pull request or a merge queue.
type pipeline struct {
	// branch holds the name of the target branch, and tip may hold its newest commit.
	branch, tip string
	// The first of bases that is set holds the base itself.
	bases []string
	// If mergeRef holds refs/pull/N/merge, mergeCommit holds a merge whose first parent is the base.
	mergeRef, mergeCommit string
	isQueue               bool
	// cure is the setting that checks out enough history.
	cure string
}

const (
	githubCure = "set `fetch-depth: 0` on actions/checkout"
	gitlabCure = "set the variable `GIT_DEPTH: 0`"
)

var pipelines = []pipeline{
	{branch: "GITHUB_BASE_REF", mergeRef: "GITHUB_REF", mergeCommit: "GITHUB_SHA", cure: githubCure},
	{
		branch: "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", cure: gitlabCure,
		// Only merged results pipelines and merge trains set the first.
		bases: []string{"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"},
	},
	{
		branch: "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", cure: gitlabCure,
		tip: "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA",
	},
	{
		branch:   "SYSTEM_PULLREQUEST_TARGETBRANCH",
		mergeRef: "BUILD_SOURCEBRANCH", mergeCommit: "BUILD_SOURCEVERSION", cure: "set `fetchDepth: 0` on the checkout step",
	},
	{
		branch: "BITBUCKET_PR_DESTINATION_BRANCH", cure: "set `depth: full` under `clone`",
		tip: "BITBUCKET_PR_DESTINATION_COMMIT",
	},
	{branch: "BUILDKITE_MERGE_QUEUE_BASE_BRANCH", bases: []string{"BUILDKITE_MERGE_QUEUE_BASE_COMMIT"}, isQueue: true},
	{branch: "BUILDKITE_PULL_REQUEST_BASE_BRANCH"},
	{branch: "CHANGE_TARGET"}, // Jenkins
	{branch: "BASE_BRANCH_NAME", cure: "start Atlantis with `--checkout-strategy=merge`"},
}

// InPipeline reports whether the environment is that of a CI service.
func InPipeline(environ []string) bool {
	isSet := func(p pipeline) bool { return getenv(environ, p.branch) != "" }
	return !slices.Contains([]string{"", "false", "0"}, strings.ToLower(getenv(environ, "CI"))) ||
		slices.ContainsFunc(pipelines, isSet)
}

// The ways in which a base is chosen, as the report words them.
const (
	fromPullRequest   = "the pull request's target"
	fromMergeQueue    = "the merge queue's target"
	fromPush          = "the commit before the push"
	fromDefaultBranch = "the default branch"
	fromOnlyBranch    = "the last commit"
)

// target is the branch that a change will be merged into, or was pushed to.
type target struct {
	// branch is empty if nothing tells which it is. tip is a commit that stands for it, if the clone has that.
	branch, tip string
	// base is the id of the base itself, where the pipeline gives it.
	base       string
	from, cure string
}

// isNamed reports whether the pipeline's variables chose the target.
func (t target) isNamed() bool { return t.from != fromDefaultBranch }

// githubEvent is the part of the file at GITHUB_EVENT_PATH that tells of the base.
type githubEvent struct {
	Before     string `json:"before"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
}

// target returns that of the pull request, merge queue or push that a pipeline is building, or else
// the default branch.
func (r *repository) target(remotes []string) target {
	if i := slices.IndexFunc(pipelines, func(p pipeline) bool { return r.getenv(p.branch) != "" }); i >= 0 {
		return r.pullRequest(pipelines[i])
	}
	var event githubEvent
	if raw, err := os.ReadFile(r.getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(raw, &event) // what other events put in these fields says nothing of the base
	}
	if queue := event.MergeGroup; queue.BaseRef != "" {
		return target{branch: branchName(queue.BaseRef), base: commitID(queue.BaseSHA), from: fromMergeQueue, cure: githubCure}
	}

	found := target{from: fromDefaultBranch}
	found.branch = cmp.Or(event.Repository.DefaultBranch,
		r.getenv("CI_DEFAULT_BRANCH"), r.getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"))
	if found.branch == "" {
		found.branch = r.defaultBranch(remotes)
	}
	var builtBranch, builtCommit, before string
	switch {
	case r.getenv("GITHUB_ACTIONS") != "":
		builtBranch, builtCommit, found.cure = branchName(r.getenv("GITHUB_REF")), r.getenv("GITHUB_SHA"), githubCure
		if r.getenv("GITHUB_EVENT_NAME") == "push" {
			before = event.Before
		}
	case r.getenv("CI_COMMIT_BRANCH") != "":
		builtBranch, builtCommit, found.cure = r.getenv("CI_COMMIT_BRANCH"), r.getenv("CI_COMMIT_SHA"), gitlabCure
		before = r.getenv("CI_COMMIT_BEFORE_SHA")
	}
	// A job may also check out other repositories, of which its variables say nothing.
	isThisRepository := builtCommit == "" || r.commit(builtCommit) != ""
	if builtBranch != "" && builtBranch == found.branch && isThisRepository {
		found.tip = builtCommit
		if found.base = commitID(before); found.base != "" {
			found.from = fromPush
		}
	}
	return found
}

func (r *repository) pullRequest(p pipeline) target {
	found := target{branch: branchName(r.getenv(p.branch)), tip: r.getenv(p.tip), from: fromPullRequest, cure: p.cure}
	if p.isQueue {
		found.from = fromMergeQueue
	}
	for _, name := range p.bases {
		found.base = cmp.Or(found.base, commitID(r.getenv(name)))
	}
	ref := r.getenv(p.mergeRef)
	isMergeRef := strings.HasPrefix(ref, "refs/pull/") && strings.HasSuffix(ref, "/merge")
	if isMergeRef && r.commit("HEAD") == r.getenv(p.mergeCommit) {
		if parents := r.parents("HEAD"); len(parents) == 2 {
			found.base = parents[0]
		}
	}
	return found
}

func branchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

var wholeID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// commitID returns "" for what is no commit's id, such as the zeros that precede a branch's first push.
func commitID(text string) string {
	if !wholeID.MatchString(text) || strings.Trim(text, "0") == "" {
		return ""
	}
	return text
}

func (r *repository) getenv(name string) string { return getenv(r.environ, name) }

func getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found && name != "" {
			return value
		}
	}
	return ""
}
