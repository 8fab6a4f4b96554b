package git

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// find returns the base of a work tree: the revision since, or else the merge base with the branch
// that the work will be merged into, or else HEAD. It is nil in a repository with no commit.
func (r *repository) find(since string) *Base {
	facts, err := r.run("rev-parse", "--is-shallow-repository")
	if err != nil {
		return &Base{Name: since, Err: fmt.Errorf("git cannot read the repository: %w", err)}
	}
	shallow := slices.Contains(facts, "true")
	if since != "" {
		return r.named(since, shallow)
	}
	head := r.commit("HEAD")
	if head == "" {
		return nil
	}
	remotes, _ := r.run("remote")
	if i := slices.Index(remotes, "origin"); i > 0 {
		remotes[0], remotes[i] = remotes[i], remotes[0]
	}
	into, found := r.pullRequest()
	if !found {
		into, found = r.defaultBranch(remotes)
	}
	switch {
	case found:
		return r.mergeBase(into, remotes, shallow)
	case len(remotes) > 0 && (shallow || !r.fetchesAllBranches(remotes[0])):
		return &Base{Err: lacking("the default branch", into, remotes[0], shallow)}
	}
	return r.newBase("HEAD", "the last commit", head)
}

func (r *repository) named(since string, shallow bool) *Base {
	if commit := r.commit(since); commit != "" {
		return r.newBase(since, "", commit)
	}
	if shallow {
		return &Base{Name: since, Err: fmt.Errorf("%s is not a commit of this shallow clone: run `%s`", since, fetchCommand("origin", "*", true))}
	}
	return &Base{Name: since, Err: fmt.Errorf("%s is not a commit of this repository", since)}
}

// defaultBranch finds that of a remote. Many pipelines do not record the remote's HEAD.
func (r *repository) defaultBranch(remotes []string) (target, bool) {
	found := target{branch: r.getenv("CI_DEFAULT_BRANCH"), from: "the default branch"}
	if r.getenv("GITHUB_ACTIONS") != "" {
		found.cure = githubCure
	}
	if found.branch != "" {
		if r.getenv("CI_COMMIT_BRANCH") == found.branch {
			found.revisions = []string{"HEAD"}
		}
		return found, true
	}
	for _, remote := range remotes {
		prefix := "refs/remotes/" + remote + "/"
		head, _ := r.run("symbolic-ref", "--quiet", prefix+"HEAD")
		for _, ref := range append(head, prefix+"main", prefix+"master") {
			if r.commit(ref) != "" {
				found.branch = strings.TrimPrefix(ref, prefix)
				return found, true
			}
		}
	}
	return found, false
}

func (r *repository) fetchesAllBranches(remote string) bool {
	specs, _ := r.run("config", "--get-all", "remote."+remote+".fetch")
	return slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "*") })
}

// mergeBase returns the commit at which the work left a branch.
func (r *repository) mergeBase(into target, remotes []string, shallow bool) *Base {
	type candidate struct{ name, revision string }
	var candidates []candidate
	for _, revision := range into.revisions {
		candidates = append(candidates, candidate{into.branch, revision})
	}
	for _, remote := range remotes {
		candidates = append(candidates, candidate{remote + "/" + into.branch, "refs/remotes/" + remote + "/" + into.branch})
	}
	heads := []string{"HEAD"}
	if merging := r.commit("MERGE_HEAD"); merging != "" {
		heads = append(heads, merging) // the files have what it brings already
	}
	unrelated := false
	for _, c := range append(candidates, candidate{into.branch, "refs/heads/" + into.branch}) {
		tip := r.commit(c.revision)
		if tip == "" {
			continue
		}
		if common, _ := r.run(append([]string{"merge-base", tip}, heads...)...); len(common) > 0 {
			return r.newBase(c.name, into.from, common[0])
		}
		unrelated = true
	}
	if unrelated && !shallow {
		return &Base{Name: into.branch, Err: fmt.Errorf("HEAD shares no history with %s: name the base with --since", into.branch)}
	}
	return &Base{Name: into.branch, Err: lacking("the commit at which HEAD left "+into.branch, into, append(remotes, "origin")[0], shallow)}
}

// lacking is the error for a clone without enough history.
func lacking(what string, into target, remote string, shallow bool) error {
	clone := "this clone"
	if shallow {
		clone = "this shallow clone"
	}
	text := fmt.Sprintf("%s lacks %s: run `%s`", clone, what, fetchCommand(remote, cmp.Or(into.branch, "*"), shallow))
	if into.cure != "" {
		text += ", or " + into.cure
	}
	return errors.New(text)
}

// fetchCommand returns the command that fetches a branch with its history. It is meant to be
// pasted into a shell, so it spells out no name that has unusual characters.
func fetchCommand(remote, branch string, shallow bool) string {
	isPlain := func(name string) bool {
		return !strings.HasPrefix(name, "-") && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._/-") == ""
	}
	if !isPlain(remote) {
		remote = "origin"
	}
	if !isPlain(branch) {
		branch = "*"
	}
	command := "git fetch "
	if shallow {
		command += "--unshallow "
	}
	return fmt.Sprintf(`%s%s "+refs/heads/%s:refs/remotes/%[2]s/%[3]s"`, command, remote, branch)
}
