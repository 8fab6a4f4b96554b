package fetch

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tfknown-ls/internal/testing/fetchtest"
)

func TestGitRefs(t *testing.T) {
	b := newBench(t)
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", "-- a/main.tf --\none")
	repository.Git("branch", "a") // a folder has this name too
	first := repository.Git("rev-parse", "HEAD")
	repository.Commit("v2", "-- a/main.tf --\ntwo")
	contents := func(want map[string]string) {
		t.Helper()
		for query, text := range want {
			b.fetch(repository.Source() + query)
			equal(t, query, b.read(repository.Source()+"//a"+query, "main.tf"), text)
		}
	}
	contents(map[string]string{"": "two", "?ref=main": "two", "?ref=v2": "two", "?ref=a": "one", "?ref=v1&depth=1": "one", "?ref=" + first[:8]: "one"})
	equal(t, "git's own files", b.read(repository.Source(), ".git/HEAD"), "")

	repository.Commit("v2", "-- a/main.tf --\nthree")
	contents(map[string]string{"": "three", "?ref=main": "three", "?ref=v2": "two"})
	b.options.Refresh = true
	contents(map[string]string{"?ref=v2": "three"})
}

// fakeSSH writes a program that serves git's request from the local disk, and notes its arguments in the returned file.
func fakeSSH(t *testing.T, body string) (program, log string) {
	program, log = filepath.Join(t.TempDir(), "ssh"), filepath.Join(t.TempDir(), "log")
	script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >> '%s'\nfor last; do :; done\n%s\n", log, body)
	check(t, os.WriteFile(program, []byte(script), 0o700))
	return program, log
}

func TestTheUsersSSHCommandIsUsed(t *testing.T) {
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", module("one"))
	source := "git::ssh://git@localhost" + repository.Dir
	program, log := fakeSSH(t, `exec sh -c "$last"`)
	for query, environ := range map[string][]string{
		"":             {"GIT_SSH=" + program},
		"?ref=v1":      {"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.sshCommand", "GIT_CONFIG_VALUE_0=" + program},
		"?sshkey=a2V5": {"GIT_SSH_COMMAND=" + program + " -v"},
	} {
		b := newBench(t)
		b.options.Environ = environ
		b.fetch(source + query)
		equal(t, environ[0], b.read(source+query, "main.tf"), "one")
	}
	equal(t, "calls with the key", strings.Count(string(must(os.ReadFile(log))), "-v -i /"), 1)
}

func TestAnInterruptionEndsGitsChildren(t *testing.T) {
	b := newBench(t)
	ctx, interrupt := context.WithCancel(t.Context())
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, exec.Command("mkfifo", pipe).Run())
	program, _ := fakeSSH(t, fmt.Sprintf("exec sleep 600 3> '%s'", pipe))
	b.options.Environ = []string{"GIT_SSH=" + program}
	var group sync.WaitGroup
	group.Go(func() { b.fetchUntil(ctx, "git::ssh://git@localhost/vpc") })
	child := must(os.Open(pipe)) // returns once ssh runs
	defer child.Close()          //nolint:errcheck // it is only read
	interrupt()
	check(t, child.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err := io.ReadAll(child) // ends when ssh does
	check(t, err)
	group.Wait()
}

func TestADamagedCopyIsDownloadedAgain(t *testing.T) {
	for _, refresh := range []bool{false, true} {
		b := newBench(t)
		b.options.Refresh = refresh
		b.Publish("acme/vpc/aws", "1.0.0", module("one")+"\n-- more.tf --\nmore")
		b.fetch("acme/vpc/aws 1.0.0")
		lost := must(filepath.Glob(filepath.Join(b.store.Modules(), "*", "more.tf")))[0]
		check(t, os.Remove(lost))
		result := b.fetchUntil(t.Context(), "acme/vpc/aws 1.0.0")
		equal(t, "content", b.read("acme/vpc/aws 1.0.0", "more.tf"), "more")
		equal(t, "changed", result.Changed, []string{filepath.Dir(lost)})
	}
}

func TestAFetchInAGitHookLeavesTheIndexAlone(t *testing.T) {
	b := newBench(t)
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", module("one"))
	index := filepath.Join(t.TempDir(), "index")
	t.Setenv("GIT_INDEX_FILE", index)
	b.fetch(repository.Source() + "?ref=v1")
	equal(t, "indexes written", must(filepath.Glob(index)), nil)
}

func TestLinksStayInsideThePackage(t *testing.T) {
	b := newBench(t)
	outside := filepath.Join(t.TempDir(), "private")
	check(t, os.WriteFile(outside, []byte("private"), 0o600))
	repository := fetchtest.NewRepository(t)
	check(t, os.Symlink(outside, filepath.Join(repository.Dir, "out.tf")))
	check(t, os.Symlink("main.tf", filepath.Join(repository.Dir, "in.tf")))
	repository.Commit("v1", module("shared"))
	b.fetch(repository.Source())
	equal(t, "contents", []string{b.read(repository.Source(), "in.tf"), b.read(repository.Source(), "out.tf")}, []string{"shared", ""})
}

func TestAFailureNamesTheSourceAndTheCure(t *testing.T) {
	b := newBench(t)
	b.Publish("acme/vpc/aws", "1.0.0", module("one"))
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", module("one"))
	withPassword := strings.Replace(b.URL, "://", "://me:secret@", 1)
	withToken := strings.Replace(b.URL, "://", "://secret%2Fsecret@", 1)
	b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		isPrivate := strings.HasPrefix(request.URL.Path, "/private")
		if isPrivate {
			user, _, _ := request.BasicAuth()
			w.Header().Set("WWW-Authenticate", "Basic")
			http.Error(w, user+" has expired", http.StatusUnauthorized)
		}
		return isPrivate
	}
	for source, parts := range map[string][]string{
		"acme/vpc/aws ~> 2.0":                      {"acme/vpc/aws ~> 2.0", "the newest is 1.0.0"},
		"acme/typo/aws":                            {"acme/typo/aws", "404", "Check the module's source"},
		repository.Source() + "?ref=v9":            {"v9", "Check the ref"},
		repository.Source() + "?ref=--detach":      {"not valid"},
		"git::" + withPassword + "/missing.git":    {"/missing", "git clone"},
		"git::" + withToken + "/private.git":       {"/private", "git clone"},
		withPassword + "/missing.zip?token=secret": {"/missing.zip", "404"},
	} {
		equal(t, source+" shows a secret", strings.Contains(b.fails(source, parts...), "secret"), false)
	}
	equal(t, "the cache is empty", b.isEmpty(), true)

	result := b.fetchUntil(t.Context(), "acme/typo/aws", "acme/vpc/aws")
	equal(t, "the rest goes on", []int{len(result.Failures), result.Ready}, []int{1, 1})

	b.Close()
	equal(t, "offline shows a secret", strings.Contains(b.fails(withPassword+"/a.zip?token=secret", "Check the network"), "secret"), false)
}

func TestArchivesAreBounded(t *testing.T) {
	b := newBench(t)
	b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Path != "/large.zip" {
			return false
		}
		archive := zip.NewWriter(w)
		must(archive.CreateRaw(&zip.FileHeader{Name: "main.tf", Method: zip.Deflate, UncompressedSize64: maxUnpackedSize + 1}))
		return archive.Close() == nil
	}
	b.fails(b.URL+"/large.zip", "larger than limit")
	b.fails(b.URL+b.Archive("up", "-- ../../main.tf --"), "entry contains '..'")
	equal(t, "the cache is empty", b.isEmpty(), true)
}

// breakOff sends the start of a body.
func breakOff(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "1000")
	fmt.Fprint(w, "PK")
	w.(http.Flusher).Flush()
}

func TestPassingFaultsAreRetried(t *testing.T) {
	b := newBench(t)
	b.Publish("acme/vpc/aws", "1.0.0", module("one"))
	b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		switch path := request.URL.Path; {
		case b.Requests(path) > 1:
			return false
		case strings.HasSuffix(path, ".zip"):
			breakOff(w)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
		return true
	}
	equal(t, "downloads", b.fetch("acme/vpc/aws"), 1)
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	for _, stalled := range []string{"/versions", ".zip", "/info/refs"} {
		b := newBench(t)
		b.Publish("acme/vpc/aws", "1.0.0", module("one"))
		ctx, interrupt := context.WithCancel(t.Context())
		released := make(chan struct{})
		b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
			if ctx.Err() != nil || !strings.HasSuffix(request.URL.Path, stalled) {
				return false
			}
			interrupt()
			breakOff(w)
			<-released
			return true
		}
		source := "acme/vpc/aws"
		if stalled == "/info/refs" {
			source = "git::" + b.URL + "/vpc.git"
		}
		equal(t, stalled, b.fetchUntil(ctx, source), Result{})
		close(released)
		equal(t, stalled+": the cache is empty", b.isEmpty(), true)
		equal(t, stalled+": the next fetch", b.fetch("acme/vpc/aws"), 1)
	}
}

func TestWhatAKilledFetchLeftIsSweptUp(t *testing.T) {
	b := newBench(t)
	old, running := filepath.Join(b.store.Scratch(), "old"), filepath.Join(b.store.Scratch(), "running")
	check(t, os.MkdirAll(filepath.Join(old, "package"), 0o700))
	check(t, os.MkdirAll(running, 0o700))
	check(t, os.Chtimes(old, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	b.fetch()
	equal(t, "left", must(filepath.Glob(filepath.Join(b.store.Scratch(), "*"))), []string{running})
}

func TestFetchesRunSideBySide(t *testing.T) {
	b := newBench(t)
	b.Publish("acme/vpc/aws", "1.0.0", module("one"))
	const fetches = 4
	var arrived atomic.Int64
	allArrived := make(chan struct{})
	b.Intercept = func(_ http.ResponseWriter, request *http.Request) bool {
		if strings.HasSuffix(request.URL.Path, ".zip") {
			if arrived.Add(1) == fetches {
				close(allArrived)
			}
			<-allArrived
		}
		return false
	}
	var group sync.WaitGroup
	for range fetches {
		group.Go(func() { b.fetch("acme/vpc/aws") })
	}
	group.Wait()
	equal(t, "content", b.read("acme/vpc/aws", "main.tf"), "one")
	equal(t, "folders", len(must(os.ReadDir(b.store.Modules()))), 1)
}
