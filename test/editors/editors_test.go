//go:build editors

// Package editors tests the built packages in real editors. .ci/editors.sh installs those and runs it.
package editors

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
)

// In this case the fix add-flag-variable edits a module and its caller.
const failingCase = "testdata/cases/core/empty-string-test-on-unknown.txtar"

func TestNeovim(t *testing.T) {
	server := buildServer(t)
	workspace := extract(t, failingCase)
	home := t.TempDir()
	run(t, workspace, []string{
		"PATH=" + filepath.Dir(server) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"XDG_STATE_HOME=" + home, "XDG_CACHE_HOME=" + home, "TFKNOWN_FIX_TITLE=" + fixTitle(t, server),
	}, "nvim", "--clean", "--headless", "-n",
		"-S", inProject(t, "editors/neovim/tfknown.lua"), "-l", inProject(t, "test/editors/neovim_test.lua"))
	assertFixed(t, server, workspace)
}

func TestVSCode(t *testing.T) {
	server, packages := buildServer(t), t.TempDir()
	run(t, inProject(t, "."), nil, "go", "run", "./tools/release", "-host", "-out", packages)
	vsix, err := filepath.Glob(filepath.Join(packages, "*.vsix"))
	if err != nil || len(vsix) != 1 {
		t.Fatalf("got the packages %v, %v; want one VSIX", vsix, err)
	}
	extension := inProject(t, "editors/vscode")
	run(t, extension, nil, "npm", "run", "build:tests")
	extensions := t.TempDir()
	run(t, packages, []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "EXTENSIONS_GALLERY={}"},
		isolated("code-server", "--extensions-dir", extensions, "--install-extension", vsix[0])...)

	engine, err := oracle.Binary("terraform-1.15.5")
	if err != nil {
		t.Fatal(err)
	}

	// drive runs one scenario of editors/vscode/test on a fresh copy of a workspace, and returns that.
	drive := func(t *testing.T, scenario, archive string) string {
		workspace := extract(t, archive)
		t.Log(run(t, extension, []string{
			"PATH=" + inProject(t, "test/editors/testdata/bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
			"TFKNOWN_WORKSPACE=" + workspace, "TFKNOWN_EXTENSIONS=" + extensions, "TFKNOWN_HOME=" + t.TempDir(),
			"TFKNOWN_FIX_TITLE=" + fixTitle(t, server), "TFKNOWN_ENGINE=" + engine, "TFKNOWN_PROVIDER=" + randomProvider(t),
		}, isolated("node", "--test-reporter=spec", "dist/test/"+scenario+".test.js")...))
		return workspace
	}
	t.Run("findings", func(t *testing.T) { assertFixed(t, server, drive(t, "findings", failingCase)) })
	t.Run("commands", func(t *testing.T) { drive(t, "commands", "test/editors/testdata/remote.txtar") })
	t.Run("estate", func(t *testing.T) { drive(t, "estate", "test/editors/testdata/estate.txtar") })
	t.Run("overview", func(t *testing.T) { drive(t, "overview", "test/editors/testdata/overview.txtar") })
	t.Run("untrusted", func(t *testing.T) { drive(t, "untrusted", "test/editors/testdata/remote.txtar") })
}

// randomProvider is the program of a real provider, which the scenarios install under a name that has no built-in facts.
func randomProvider(t *testing.T) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(oracle.Dir(), "providers/plugins/*/hashicorp/random/*/*/terraform-provider-*"))
	if err != nil || len(found) == 0 {
		t.Fatalf("the provider random is not installed (run .ci/engines.sh install): %v", err)
	}
	return found[0]
}

// fixTitle is the title by which a user picks add-flag-variable.
func fixTitle(t *testing.T, server string) string {
	t.Helper()
	report := run(t, extract(t, failingCase), nil, server, "check", "--format", "json", "--fail-on", "never")
	found, err := casefile.ParseReport([]byte(report))
	if err != nil {
		t.Fatal(err)
	}
	for _, diagnostic := range found {
		for _, fix := range diagnostic.Fixes {
			if fix.ID == "add-flag-variable" {
				return fix.Title
			}
		}
	}
	t.Fatalf("add-flag-variable is not offered:\n%s", report)
	return ""
}

// assertFixed checks what the editor saved: the module and its caller changed, and no error is left.
func assertFixed(t *testing.T, server, workspace string) {
	t.Helper()
	original := readCase(t, failingCase)
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(original)) {
		saved, err := os.ReadFile(filepath.Join(workspace, name))
		if err != nil {
			t.Fatal(err)
		}
		if string(saved) != original[name] {
			changed = append(changed, name)
		}
	}
	if want := []string{"modules/flow-logs/main.tf", "modules/role/main.tf"}; !slices.Equal(changed, want) {
		t.Errorf("the fix changed %v, want %v", changed, want)
	}
	run(t, workspace, nil, server, "check", "--fail-on", "info")
}

// isolated wraps a command so that it has only loopback, and so that all that it starts ends with it.
func isolated(command ...string) []string {
	return append([]string{
		"unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"`, "sh",
	}, command...)
}

func buildServer(t *testing.T) string {
	t.Helper()
	server := filepath.Join(t.TempDir(), "tfknown-ls")
	run(t, inProject(t, "."), nil, "go", "build", "-o", server, "./cmd/tfknown-ls")
	return server
}

// extract writes an archive's files to a folder whose name needs escaping in a URI.
func extract(t *testing.T, archive string) string {
	t.Helper()
	workspace := filepath.Join(t.TempDir(), "infra@1 é")
	if err := readCase(t, archive).Extract(workspace); err != nil {
		t.Fatal(err)
	}
	return workspace
}

func readCase(t *testing.T, archive string) casefile.Files {
	t.Helper()
	c, err := casefile.Read(inProject(t, archive))
	if err != nil {
		t.Fatal(err)
	}
	return c.Files.Visible()
}

func inProject(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// run returns what a command printed, and ends the test if it fails.
func run(t *testing.T, folder string, environment []string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir, command.Env = folder, append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}
