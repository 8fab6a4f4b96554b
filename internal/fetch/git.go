package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	getter "github.com/hashicorp/go-getter/v2"

	"tfknown-ls/internal/modcache"
)

// prepareProcess sets what the libraries take from the process alone.
func prepareProcess() {
	log.SetOutput(io.Discard) // service discovery logs each step
	// A git hook is given these. With them, git would check the module out into the user's repository.
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"} {
		_ = os.Unsetenv(name)
	}
	// Parallel clones cannot share a terminal to ask for passwords, and a stalled one should end.
	for name, value := range map[string]string{"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, value)
		}
	}
}

// gitGetter clones with the user's git, and so with the user's credentials and URL rewrites.
type gitGetter struct{ getter.GitGetter }

// Get implements getter.Getter.
func (g *gitGetter) Get(ctx context.Context, request *getter.Request) error {
	address := request.URL()
	query := address.Query()
	// go-getter hands both to git as they are, where they could pass for options.
	if !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, address.Scheme) || strings.HasPrefix(query.Get("ref"), "-") {
		return errors.New("the git address or its ref is not valid")
	}
	// go-getter's shallow clone has only the default branch, and so lacks the ref.
	if query.Has("ref") {
		query.Del("depth")
		address.RawQuery = query.Encode()
	}
	// Once git is killed, go-getter still waits for its helpers, which may be waiting for a server.
	ended := make(chan error, 1)
	go func() { ended <- g.GitGetter.Get(ctx, request) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// GetFile implements getter.Getter. It is called for an archive inside a repository.
func (g *gitGetter) GetFile(context.Context, *getter.Request) error { return modcache.ErrUnsupported }

// isOnBranch reports whether dir is a clone of a branch, rather than of a tag or a commit.
func isOnBranch(dir string) bool {
	head, _ := os.ReadFile(filepath.Join(dir, ".git", "HEAD"))
	return bytes.HasPrefix(head, []byte("ref:"))
}
