package git

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// usualDefaults are the names that a default branch is guessed by, where nothing records it.
var usualDefaults = []string{"main", "master", "trunk", "develop"}

// find returns the base of a work tree: the revision since, or else what the pipeline names, or else
// the merge base with the default branch. It is nil in a repository with no commit.
func (r *repository) find(since string) *Base {
	facts, err := r.run("rev-parse", "--is-shallow-repository")
	if err != nil {
		isNamed := since != "" || r.target(nil).isNamed()
		return &Base{Name: since, IsNamed: isNamed, Err: fmt.Errorf("git cannot read the repository: %w", err)}
	}
	shallow := slices.Contains(facts, "true")
	if since != "" {
		base := r.named(since, shallow)
		base.IsNamed = true
		return base
	}
	if r.commit("HEAD") == "" {
		return nil
	}
	remotes := r.remotes()
	into := r.target(remotes)
	base := r.baseOn(into, remotes, shallow)
	base.IsNamed = into.isNamed()
	return base
}

func (r *repository) named(since string, shallow bool) *Base {
	if commit := r.commit(since); commit != "" {
		return r.newBase(since, "", commit)
	}
	if shallow {
		cure := fetchCommand("origin", "*", true)
		return &Base{Name: since, Err: fmt.Errorf("%s is not a commit of this shallow clone: run `%s`", since, cure)}
	}
	return &Base{Name: since, Err: fmt.Errorf("%s is not a commit of this repository", since)}
}

// remotes lists them with origin first.
func (r *repository) remotes() []string {
	remotes, _ := r.run("remote")
	if i := slices.Index(remotes, "origin"); i > 0 {
		remotes[0], remotes[i] = remotes[i], remotes[0]
	}
	return remotes
}

// defaultBranch returns the name of a remote's default branch, or else of a local one, or "".
func (r *repository) defaultBranch(remotes []string) string {
	var prefixes []string
	for _, remote := range remotes {
		prefix := "refs/remotes/" + remote + "/"
		if head, _ := r.run("symbolic-ref", "--quiet", prefix+"HEAD"); len(head) > 0 && r.commit(head[0]) != "" {
			return strings.TrimPrefix(head[0], prefix)
		}
		prefixes = append(prefixes, prefix)
	}
	// Many pipelines do not record the remote's HEAD.
	for _, prefix := range append(prefixes, "refs/heads/") {
		for _, name := range usualDefaults {
			if r.commit(prefix+name) != "" {
				return name
			}
		}
	}
	return ""
}

func (r *repository) baseOn(into target, remotes []string, shallow bool) *Base {
	remote := append(remotes, "origin")[0]
	switch {
	case into.base != "" && r.commit(into.base) != "":
		return r.newBase(into.branch, into.from, into.base)
	case into.from == fromPush:
		return &Base{Name: into.branch, Err: lacking(fmt.Sprintf("%.9s, %s", into.base, fromPush), into, remote, shallow)}
	case into.branch == "" && len(remotes) > 0:
		return &Base{Err: lacking("a branch that is known to be the default one", into, remote, shallow)}
	case into.branch == "":
		return r.onlyBranch()
	}
	tips := r.tips(into, remotes)
	if base := r.newestMergeBase(tips, into); base != nil {
		return base
	}
	if len(tips) > 0 && !shallow {
		return &Base{Name: into.branch, Err: fmt.Errorf("HEAD shares no history with %s", into.branch)}
	}
	return &Base{Name: into.branch, Err: lacking("the commit at which HEAD left "+into.branch, into, remote, shallow)}
}

// onlyBranch takes the last commit for the base, unless the work may be meant for another branch.
func (r *repository) onlyBranch() *Base {
	if branches, _ := r.run("for-each-ref", "--count=2", "--format=%(refname)", "refs/heads"); len(branches) > 1 {
		return &Base{Err: errors.New("nothing tells which branch is the default one")}
	}
	return r.newBase("HEAD", fromOnlyBranch, r.commit("HEAD"))
}

// tip is the newest commit of a branch, with a name such as origin/main.
type tip struct{ name, commit string }

// tips lists the target branch as each remote and the pipeline have it, or failing that as the clone has it.
func (r *repository) tips(into target, remotes []string) []tip {
	var tips []tip
	add := func(name, revision string) {
		if commit := r.commit(revision); revision != "" && commit != "" {
			tips = append(tips, tip{name, commit})
		}
	}
	for _, remote := range remotes {
		add(remote+"/"+into.branch, "refs/remotes/"+remote+"/"+into.branch)
	}
	if add(into.branch, into.tip); len(tips) > 0 {
		return tips
	}
	local := "refs/heads/" + into.branch
	switch current, _ := r.run("symbolic-ref", "--quiet", "HEAD"); {
	case !slices.Contains(current, local):
		add(into.branch, local)
	// A pipeline that runs `git init`, and resets to what it has fetched, has the change itself on a local main.
	case len(remotes) == 0 || !InPipeline(r.environ):
		add("HEAD", local)
	}
	return tips
}

// newestMergeBase returns the last commit that HEAD shares with any of the tips, or nil. The tips
// differ where one remote is a fork that lags.
func (r *repository) newestMergeBase(tips []tip, into target) *Base {
	heads := []string{r.commit("HEAD")}
	if merging := r.commit("MERGE_HEAD"); merging != "" {
		heads = append(heads, merging) // the files have what it brings already
	}
	// A pull request from a fork's main into main must not be compared with the fork's.
	others := slices.DeleteFunc(slices.Clone(tips), func(t tip) bool { return t.commit == heads[0] })
	if into.isNamed() && len(others) > 0 {
		tips = others
	}
	var newest string
	var from tip
	for _, candidate := range tips {
		common := []string{candidate.commit}
		if !slices.Contains(heads, candidate.commit) {
			common, _ = r.run(append([]string{"merge-base", candidate.commit}, heads...)...)
		}
		if len(common) > 0 && (newest == "" || !r.isAncestor(common[0], newest)) {
			newest, from = common[0], candidate
		}
	}
	if newest == "" {
		return nil
	}
	base := r.newBase(from.name, into.from, newest)
	if newest != from.commit {
		base.Via = viaMergeBase
	}
	if newest != from.commit && !into.isNamed() {
		if squashed := r.squashedInto(from.commit, newest); squashed != "" {
			base = r.newBase(from.name, into.from, squashed)
			base.Via = viaSquash
		}
	}
	return base
}

func (r *repository) isAncestor(older, newer string) bool {
	_, err := r.run("merge-base", "--is-ancestor", older, newer)
	return err == nil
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

var plainName = regexp.MustCompile(`^[\w./][\w./-]*$`)

// fetchCommand returns the command that fetches a branch with its history. It is meant to be
// pasted into a shell, so it spells out no name that has unusual characters.
func fetchCommand(remote, branch string, shallow bool) string {
	if !plainName.MatchString(remote) {
		remote = "origin"
	}
	if !plainName.MatchString(branch) {
		branch = "*"
	}
	command := "git fetch "
	if shallow {
		command += "--unshallow "
	}
	return fmt.Sprintf(`%s%s "+refs/heads/%s:refs/remotes/%[2]s/%[3]s"`, command, remote, branch)
}
