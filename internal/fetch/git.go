package fetch

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	getter "github.com/hashicorp/go-getter/v2"

	"tfknown-ls/internal/modcache"
)

// hookVariables are given to a git hook. With them, git would check a module out into the user's repository.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

// gitEnviron is the environment for git: that of the process, then the given entries.
func gitEnviron(environ []string) []string {
	// Parallel clones cannot share a terminal to ask for passwords, and a stalled one should end.
	defaults := []string{"GIT_TERMINAL_PROMPT=0", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60"}
	return slices.DeleteFunc(slices.Concat(defaults, os.Environ(), environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hookVariables, name)
	})
}

// gitRemote is a repository, with the options of its source: git::URL?ref=v1&depth=1&sshkey=BASE64.
// It runs the user's git, and so has the user's credentials, URL rewrites and ssh command.
type gitRemote struct {
	address, ref string
	depth        int
	environ      []string
}

// newGitRemote reads a git source. It writes an sshkey into scratch, which the caller removes.
func newGitRemote(source url.URL, environ []string, scratch string) (gitRemote, error) {
	query := source.Query()
	remote := gitRemote{ref: query.Get("ref"), environ: gitEnviron(environ)}
	remote.depth, _ = strconv.Atoi(query.Get("depth")) // the engines ignore one that is not a number
	isKnownScheme := slices.Contains([]string{"https", "http", "ssh", "git", "file"}, source.Scheme)
	if !isKnownScheme || strings.HasPrefix(remote.ref, "-") { // git would take that ref for an option
		return remote, errors.New("the git address or its ref is not valid")
	}
	if query.Has("sshkey") {
		key, err := base64.StdEncoding.DecodeString(query.Get("sshkey"))
		if err != nil {
			return remote, errors.New("its sshkey is not base64")
		}
		keyFile := filepath.Join(scratch, "sshkey")
		if err := os.WriteFile(keyFile, key, 0o600); err != nil {
			return remote, err
		}
		remote.useKey(keyFile)
	}
	for _, option := range []string{"ref", "depth", "sshkey"} {
		query.Del(option)
	}
	source.RawQuery = query.Encode()
	remote.address = source.String()
	return remote, nil
}

// useKey adds a key to GIT_SSH_COMMAND. Git runs that with a shell, which expands the file's name.
func (r *gitRemote) useKey(keyFile string) {
	command := "ssh"
	for _, entry := range r.environ {
		if value, found := strings.CutPrefix(entry, "GIT_SSH_COMMAND="); found && value != "" {
			command = value
		}
	}
	r.environ = append(r.environ, "TFKNOWN_SSH_KEY="+keyFile, "GIT_SSH_COMMAND="+command+` -i "$TFKNOWN_SSH_KEY"`)
}

// clone checks out the ref in dir, with its submodules.
func (r gitRemote) clone(ctx context.Context, dir string) error {
	clone := []string{"clone", "--quiet"}
	if r.depth > 0 {
		clone = append(clone, "--depth", strconv.Itoa(r.depth))
		if r.ref != "" {
			clone = append(clone, "--branch", r.ref)
		}
	}
	if _, err := r.run(ctx, "", append(clone, "--", r.address, dir)...); err != nil {
		return err
	}
	if r.ref != "" {
		// The -- says that the ref is not a folder of the same name.
		if _, err := r.run(ctx, dir, "checkout", "--quiet", r.ref, "--"); err != nil {
			return err
		}
	}
	_, err := r.run(ctx, dir, "submodule", "--quiet", "update", "--init", "--recursive")
	return err
}

// tags lists the names of the repository's tags.
func (r gitRemote) tags(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "ls-remote", "--tags", "--refs", "--", r.address)
	var tags []string
	for line := range strings.Lines(output) {
		_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
		tags = append(tags, tag)
	}
	return tags, err
}

func (r gitRemote) run(ctx context.Context, dir string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", arguments...)
	command.Dir, command.Env, command.WaitDelay = dir, r.environ, time.Second
	cancelWithChildren(command)
	output, err := command.Output()
	exit, hasFailed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case hasFailed:
		return "", fmt.Errorf("git %s failed: %s", arguments[0], exit.Stderr)
	case errors.Is(err, exec.ErrNotFound):
		return "", curable{err, "Install git."}
	}
	return string(output), err
}

// gitGetter lets go-getter clone with gitRemote. The one in go-getter v2 ignores core.sshCommand
// and GIT_SSH, unlike the engines' v1, so only its detection of git addresses is used.
type gitGetter struct {
	getter.GitGetter
	environ []string
	scratch string
}

// Get implements getter.Getter.
func (g *gitGetter) Get(ctx context.Context, request *getter.Request) error {
	remote, err := newGitRemote(*request.URL(), g.environ, g.scratch)
	if err != nil {
		return err
	}
	return remote.clone(ctx, request.Dst)
}

// GetFile implements getter.Getter. It is called for an archive inside a repository.
func (g *gitGetter) GetFile(context.Context, *getter.Request) error { return modcache.ErrUnsupported }

// isOnBranch reports whether dir is a clone of a branch, rather than of a tag or a commit.
func isOnBranch(dir string) bool {
	head, _ := os.ReadFile(filepath.Join(dir, ".git", "HEAD"))
	return bytes.HasPrefix(head, []byte("ref:"))
}
