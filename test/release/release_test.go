//go:build release

// Package release tests the ways of installing tfknown-ls. .ci/release.sh runs it.
package release

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

const (
	project     = "../.."
	version     = "1.2.3"
	noticesName = "THIRD_PARTY_NOTICES.txt"
)

var all = flag.Bool("all", false, "build every platform's packages, not just this machine's")

func TestPackages(t *testing.T) {
	out := t.TempDir()
	run(t, project, "go", "run", "./tools/release", "-version", version, "-out", out, fmt.Sprintf("-host=%t", !*all))
	run(t, out, "sha256sum", "--check", "SHA256SUMS")

	for platform, vscode := range map[string]string{
		"linux_amd64": "linux-x64", "linux_arm64": "linux-arm64",
		"darwin_amd64": "darwin-x64", "darwin_arm64": "darwin-arm64",
		"windows_amd64": "win32-x64", "windows_arm64": "win32-arm64",
	} {
		isHost := platform == runtime.GOOS+"_"+runtime.GOARCH
		if !isHost && !*all {
			continue
		}
		t.Run(platform, func(t *testing.T) {
			base := filepath.Join(out, "tfknown-ls_"+version+"_"+platform)
			program, unpacked := "tfknown-ls", t.TempDir()
			archive := os.DirFS(unpacked)
			if strings.HasPrefix(platform, "windows") {
				program, archive = program+".exe", openZip(t, base+".zip")
			} else {
				run(t, unpacked, "tar", "-xzf", base+".tar.gz")
			}
			binary := read(t, archive, program)
			linked := assertStatic(t, binary, platform)
			assertContains(t, archive, noticesName, linked...)

			vsix := openZip(t, filepath.Join(out, "tfknown-"+version+"-"+vscode+".vsix"))
			if !bytes.Equal(read(t, vsix, "extension/server/"+program), binary) {
				t.Error("the VSIX and the archive hold different servers")
			}
			assertContains(t, vsix, "extension.vsixmanifest", `TargetPlatform="`+vscode+`"`, `Version="`+version+`"`)
			assertContains(t, vsix, "extension/package.json", `"version": "`+version+`"`)
			assertContains(t, vsix, "extension/"+noticesName, append(linked, "npm package vscode-languageclient")...)

			if isHost {
				installed := filepath.Join(unpacked, program)
				assertWorks(t, installed)
				if got := run(t, unpacked, installed, "version"); !strings.Contains(got, version) {
					t.Errorf("version printed %q, want %s", got, version)
				}
			}
		})
	}
}

// TestInstallFromGit installs what is committed, which finds files that the build needs and git lacks.
func TestInstallFromGit(t *testing.T) {
	checkout, err := filepath.Abs(project)
	if err != nil {
		t.Fatal(err)
	}
	clone, bin := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--quiet", "--depth", "1", "file://"+checkout, ".")
	t.Setenv("GOBIN", bin)
	run(t, clone, "go", "install", "./cmd/tfknown-ls")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	assertWorks(t, filepath.Join(bin, "tfknown-ls"))
}

// assertWorks runs a binary outside the checkout and with an empty environment, on work that needs
// the provider facts and rule pages inside it.
func assertWorks(t *testing.T, binary string) {
	t.Helper()
	c, err := casefile.Read(filepath.Join(project, "testdata/cases/core/empty-string-test-on-unknown.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	workspace := t.TempDir()
	if err := c.Files.Visible().Extract(workspace); err != nil {
		t.Fatal(err)
	}
	check := exec.CommandContext(t.Context(), binary, "check", "--format", "json")
	check.Dir, check.Env = workspace, []string{}
	output, err := check.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("check ended with %v, want exit code 1\n%s", err, output)
	}
	found, err := casefile.ParseReport(output)
	if err != nil || len(found) != 1 || found[0].Code != "unknown-count" || found[0].Sink.Place() != "modules/role/main.tf:7" {
		t.Errorf("want one unknown-count at modules/role/main.tf:7, got %v\n%s", err, output)
	}
	if page := run(t, workspace, binary, "explain", "unknown-count"); !strings.Contains(page, "count") {
		t.Errorf("explain printed %q", page)
	}
}

// assertStatic checks how a binary was built, and returns what is linked into it.
func assertStatic(t *testing.T, binary []byte, platform string) (linked []string) {
	t.Helper()
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		t.Fatal(err)
	}
	goos, goarch, _ := strings.Cut(platform, "_")
	for key, value := range map[string]string{"GOOS": goos, "GOARCH": goarch, "CGO_ENABLED": "0"} {
		if !slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value}) {
			t.Errorf("not built with %s=%s: %v", key, value, info.Settings)
		}
	}
	linked = []string{"The Go Authors", "Mozilla Public License"}
	for _, module := range info.Deps {
		linked = append(linked, module.Path+" "+module.Version)
	}
	return linked
}

func assertContains(t *testing.T, files fs.FS, name string, parts ...string) {
	t.Helper()
	content := string(read(t, files, name))
	for _, part := range parts {
		if !strings.Contains(content, part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
}

func openZip(t *testing.T, path string) fs.FS {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = archive.Close() })
	return archive
}

func read(t *testing.T, files fs.FS, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// run returns what a command printed, and ends the test if it fails.
func run(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}
