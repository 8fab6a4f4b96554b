package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Fetch downloads what the clone in a folder lacks of its base: commits for a shallow clone or one with
// a single branch, and files for a partial clone. It uses the clone's own remote and credentials, and
// leaves the work tree and the local branches alone. Call it before Find.
func (b *Bases) Fetch(ctx context.Context, top, since string) error {
	r := openRepository(top, b.environ)
	remotes := r.remotes()
	if since == None || len(remotes) == 0 || r.commit("HEAD") == "" {
		return nil
	}
	defer r.objects.restart()
	f := fetcher{ctx: ctx, repository: r, remote: remotes[0], since: since}
	var err error
	if since != "" {
		err = f.namedRevision()
	} else {
		err = f.targetBranch(r.target(remotes))
	}
	if err = errors.Join(err, f.files()); err != nil {
		return fmt.Errorf("the base cannot be fetched from %s: %w", f.remote, err)
	}
	return ctx.Err()
}

type fetcher struct {
	*repository
	ctx           context.Context
	remote, since string
}

// base looks for the base in the clone as it is now.
func (f fetcher) base() *Base {
	f.objects.restart() // it would not notice that the clone has become deeper
	return f.find(f.since)
}

func (f fetcher) namedRevision() error {
	if f.base().Err == nil || commitID(f.since) != "" && f.oneCommit(f.since) == nil {
		return nil
	}
	if branch, isBranch := strings.CutPrefix(f.since, f.remote+"/"); isBranch && f.history(f.refspec(branch)) == nil {
		return nil
	}
	return f.history(f.refspec("*"), "refs/tags/*:refs/tags/*")
}

func (f fetcher) targetBranch(into target) error {
	if into.base != "" && (f.commit(into.base) != "" || f.oneCommit(into.base) == nil) {
		return nil
	}
	// An agent that keeps its clone between builds, as Buildkite's and Jenkins's do, has an old target branch.
	if into.isNamed() {
		return f.history(f.refspec(into.branch))
	}
	if f.base().Err == nil {
		return nil
	}
	answer, err := f.online("ls-remote", "--symref", "--", f.remote, "HEAD")
	match := remoteHead.FindStringSubmatch(answer)
	if err != nil || match == nil {
		return errors.Join(errors.New("it does not tell its default branch"), err)
	}
	if err := f.history(f.refspec(match[1])); err != nil {
		return err
	}
	prefix := "refs/remotes/" + f.remote + "/"
	_, err = f.online("symbolic-ref", prefix+"HEAD", prefix+match[1])
	return err
}

var remoteHead = regexp.MustCompile(`(?m)^ref: refs/heads/(\S+)\tHEAD$`)

func (f fetcher) refspec(branch string) string {
	return fmt.Sprintf("+refs/heads/%s:refs/remotes/%s/%[1]s", branch, f.remote)
}

// oneCommit fetches a commit, into a shallow clone without its history.
func (f fetcher) oneCommit(id string) error { return f.fetch("--depth=1", id) }

// history fetches references. A shallow clone gets all their history and that of HEAD, since with less
// git may take an older commit for the merge base.
func (f fetcher) history(refspecs ...string) error {
	return f.fetch("--unshallow", refspecs...)
}

func (f fetcher) fetch(depthIfShallow string, wanted ...string) error {
	arguments := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	arguments = append(arguments, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
	if facts, _ := f.run("rev-parse", "--is-shallow-repository"); slices.Contains(facts, "true") {
		arguments = append(arguments, depthIfShallow)
	}
	_, err := f.online(slices.Concat(arguments, []string{"--", f.remote}, wanted)...)
	return err
}

// files makes a partial clone download the files in which the base differs from HEAD. It has the others.
func (f fetcher) files() error {
	promisors, _ := f.run("config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	if len(promisors) == 0 {
		return nil
	}
	base := f.base()
	if base.Err != nil {
		return nil //nolint:nilerr // whoever needs the base is told by Find
	}
	// To count the lines, git fetches them all in one request.
	_, err := f.online("diff-tree", "-r", "--shortstat", base.Commit, "HEAD", "--")
	return err
}

// userInURL matches the user and password of a remote's address, which git repeats in some errors.
var userInURL = regexp.MustCompile(`://\S*@`)

// online runs a command that may write to the clone and use the network.
func (f fetcher) online(arguments ...string) (string, error) {
	command := exec.CommandContext(f.ctx, "git", append(f.options(), arguments...)...)
	command.Dir, command.Env = f.top, slices.Concat(f.environ, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"})
	command.WaitDelay = idleTime
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		// The first line gives the cause, and the others general advice.
		cause, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = complaint([]byte(userInURL.ReplaceAllString(cause, "://")), err)
	}
	return string(output), err
}
