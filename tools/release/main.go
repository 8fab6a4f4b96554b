// Command release builds the packages of tfknown-ls: for each platform, an archive with the static
// binary and a VS Code extension with that binary inside, each with its third-party notices.
//
//	go run ./tools/release [-host] [-no-vsix] [-version X.Y.Z] [-out FOLDER]
//
// The extensions need Node.js and npm.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	programName = "tfknown-ls"
	mainPackage = "./cmd/tfknown-ls"
	noticesName = "THIRD_PARTY_NOTICES.txt"
)

// A platform is named as Go names it, and as VS Code does.
type platform struct{ os, arch, vscode string }

var platforms = []platform{
	{"linux", "amd64", "linux-x64"},
	{"linux", "arm64", "linux-arm64"},
	{"darwin", "amd64", "darwin-x64"},
	{"darwin", "arm64", "darwin-arm64"},
	{"windows", "amd64", "win32-x64"},
	{"windows", "arm64", "win32-arm64"},
}

// VS Code takes no other form of version.
var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

type release struct {
	project, out, version string
	hostOnly, noVSIX      bool
}

// A file is a member of a package.
type file struct {
	name    string
	mode    os.FileMode
	content []byte
}

func main() {
	var r release
	flag.StringVar(&r.out, "out", "", "`folder` for the packages (default dist in the project)")
	flag.StringVar(&r.version, "version", "", "`X.Y.Z` (default the version in editors/vscode/package.json)")
	flag.BoolVar(&r.hostOnly, "host", false, "build only for this machine")
	flag.BoolVar(&r.noVSIX, "no-vsix", false, "build only the archives, which needs no Node.js")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := r.run(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) run() error {
	if err := r.setDefaults(); err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var client *extension
	if !r.noVSIX {
		var err error
		if client, err = buildExtension(r.project, r.version); err != nil {
			return err
		}
	}
	var packages []string
	for _, target := range platforms {
		if r.hostOnly && (target.os != runtime.GOOS || target.arch != runtime.GOARCH) {
			continue
		}
		built, err := r.buildPackages(target, client)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", target.os, target.arch, err)
		}
		fmt.Println(strings.Join(built, "\n"))
		packages = append(packages, built...)
	}
	if len(packages) == 0 {
		return fmt.Errorf("there is no package for %s/%s; use go build", runtime.GOOS, runtime.GOARCH)
	}
	return writeChecksums(filepath.Join(r.out, "SHA256SUMS"), packages)
}

func (r *release) setDefaults() error {
	project, err := output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return err
	}
	if r.project = strings.TrimSpace(project); r.project == "" {
		return errors.New("run this inside the project")
	}
	if r.version == "" {
		manifest, err := readManifest(extensionFolder(r.project))
		if err != nil {
			return err
		}
		r.version = manifest.Version
	}
	if r.version = strings.TrimPrefix(r.version, "v"); !versionPattern.MatchString(r.version) {
		return fmt.Errorf("the version must look like 1.2.3, not %q", r.version)
	}
	if r.out == "" {
		r.out = filepath.Join(r.project, "dist")
	}
	r.out, err = filepath.Abs(r.out)
	return err
}

// buildPackages writes one platform's archive and, given a client, its VSIX. It returns their paths.
func (r release) buildPackages(target platform, client *extension) ([]string, error) {
	binary, err := r.buildBinary(target)
	if err != nil {
		return nil, err
	}
	components, err := r.goComponents(target)
	if err != nil {
		return nil, err
	}
	readme, err := os.ReadFile(filepath.Join(r.project, "README.md"))
	if err != nil {
		return nil, err
	}
	base := filepath.Join(r.out, strings.Join([]string{programName, r.version, target.os, target.arch}, "_"))
	archive, err := writeArchive(base, target, []file{binary, {"README.md", 0o644, readme}, notices(components)})
	if err != nil {
		return nil, err
	}
	if client == nil {
		return []string{archive}, nil
	}
	vsix := filepath.Join(r.out, fmt.Sprintf("tfknown-%s-%s.vsix", r.version, target.vscode))
	return []string{archive, vsix}, client.writeVSIX(vsix, target, binary, components)
}

func (r release) buildBinary(target platform) (file, error) {
	folder, err := os.MkdirTemp("", "tfknown-release-")
	if err != nil {
		return file{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := file{name: programName, mode: 0o755}
	if target.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(folder, binary.name)
	build := r.goCommand(target, "build", "-trimpath", "-ldflags", "-s -w -X main.version="+r.version, "-o", path, mainPackage)
	if _, err := output(build); err != nil {
		return file{}, err
	}
	binary.content, err = os.ReadFile(path)
	return binary, err
}

func (r release) goCommand(target platform, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Dir = r.project
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+target.os, "GOARCH="+target.arch)
	return command
}

// writeChecksums writes a file that sha256sum -c can check.
func writeChecksums(path string, packages []string) error {
	var sums []byte
	for _, name := range packages {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(name))
	}
	return os.WriteFile(path, sums, 0o644)
}

// output runs a command and returns its standard output. If it fails, the error has all that it printed.
func output(command *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(command.Args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}
