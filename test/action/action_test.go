//go:build unix

// Package action runs the shell steps of action.yml as a runner would.
package action

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"tfknown-ls/internal/testing/fetchtest"
)

const root = `-- infra/app/main.tf --
terraform {
  backend "s3" {}
}
module "old" {
  source  = "acme/alias/aws"
  version = "1.0.0"
  target  = random_pet.old.id
}
resource "random_pet" "old" {}
`

const addition = `-- infra/app/new.tf --
module "new" {
  source  = "acme/alias/aws"
  version = "1.0.0"
  target  = random_pet.new.id
}
resource "random_pet" "new" {}
`

type step struct{ ID, Run string }

// job is one run of the action.
type job struct {
	t       *testing.T
	steps   []step
	environ []string
}

// run runs a step in a folder, and returns what it printed and its exit code.
func (j job) run(id, dir string, environ ...string) (string, int) {
	script := j.steps[slices.IndexFunc(j.steps, func(s step) bool { return s.ID == id })].Run
	command := exec.CommandContext(j.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	command.Dir, command.Env = dir, slices.Concat(os.Environ(), j.environ, environ)
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

func (j job) succeed(id, dir string, environ ...string) {
	j.t.Helper()
	if output, code := j.run(id, dir, environ...); code != 0 {
		j.t.Fatalf("%s exited with %d:\n%s", id, code, output)
	}
}

func TestAPullRequestInAShallowCheckout(t *testing.T) {
	var action struct{ Runs struct{ Steps []step } }
	if err := yaml.Unmarshal(read(t, "../../action.yml"), &action); err != nil {
		t.Fatal(err)
	}
	registry := fetchtest.NewRegistry(t)
	registry.Start()
	registry.Publish("acme/alias/aws", "1.0.0", `-- main.tf --
variable "target" { type = string }
resource "terraform_data" "a" { count = var.target != null ? 1 : 0 }`)
	origin := fetchtest.NewRepository(t)
	origin.Commit("applied", root)
	origin.Git("checkout", "-b", "change")
	origin.Commit("proposed", addition)
	temp := t.TempDir()
	checkout, outputs := filepath.Join(temp, "checkout"), filepath.Join(temp, "outputs")
	origin.Git("clone", "--depth=1", "--branch=change", "file://"+origin.Dir, checkout)
	dir := filepath.Join(checkout, "infra")

	source, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	j := job{t, action.Runs.Steps, append(registry.Environ(), "GITHUB_ACTION_PATH="+source, "GO_DOWNLOADS="+goDownloads(t),
		"RUNNER_TEMP="+temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "GITHUB_OUTPUT="+outputs,
		"GITHUB_ACTIONS=true", "GITHUB_BASE_REF=main")}
	j.succeed("source", dir)
	j.succeed("build", dir)

	// In a container job the checkout belongs to another user. Without modules the change looks harmless.
	origin.Git("-C", checkout, "config", "remote.origin.uploadpack", "env -u GIT_TEST_ASSUME_DIFFERENT_OWNER git-upload-pack")
	j.succeed("check", dir, "FETCH=false", "GIT_TEST_ASSUME_DIFFERENT_OWNER=true", "GITHUB_OUTPUT="+os.DevNull)
	output, code := j.run("check", dir, "FETCH=true", "ARGS=--engine terraform-1.15.5")
	if code != 1 || strings.Count(output, "::error") != 1 || !strings.Contains(output, "::error file=infra/app/new.tf,line=4,") {
		t.Errorf("check exited with %d:\n%s", code, output)
	}

	// The next job restores the cache, and so needs no registry and saves nothing.
	registry.Close()
	j.succeed("check", dir, "FETCH=true", "ARGS=--fail-on never")
	lines := strings.Fields(string(read(t, outputs)))
	if len(lines) != 3 || !strings.HasPrefix(lines[1], "cache-key=tfknown-modules-Linux-") || lines[2] != lines[1] {
		t.Errorf("the outputs are %q", lines)
	}
}

// goDownloads stands in for Go's download page. Its one release runs the Go that runs this test.
func goDownloads(t *testing.T) string {
	t.Helper()
	settings, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT", "GOPATH", "GOCACHE", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(settings), "\n")
	script := fmt.Sprintf("#!/bin/sh\nGOROOT=%[1]q GOPATH=%q GOCACHE=%q GOFLAGS=%q exec %[1]q/bin/go \"$@\"\n",
		values[0], values[1], values[2], values[3])
	version := regexp.MustCompile(`(?m)^go (\S+)`).FindSubmatch(read(t, "../../go.mod"))[1]
	dir := t.TempDir()
	pack := exec.CommandContext(t.Context(), "sh", "-ec", `mkdir -p go/bin; cat > go/bin/go; chmod +x go/bin/go; tar -czf "$0" go`,
		fmt.Sprintf("go%s.linux-amd64.tar.gz", version))
	pack.Dir, pack.Stdin = dir, strings.NewReader(script)
	if output, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return "file://" + dir
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
