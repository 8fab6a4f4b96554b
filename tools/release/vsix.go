package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// An extension is the part of a VSIX that is the same on every platform.
type extension struct {
	folder, version string
	files           []file
	components      []component
}

// manifest is what is needed of a package.json.
type manifest struct{ Name, Version string }

func extensionFolder(project string) string { return filepath.Join(project, "editors", "vscode") }

func buildExtension(project, version string) (*extension, error) {
	e := &extension{folder: extensionFolder(project), version: version}
	for _, args := range [][]string{{"ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"}, {"run", "build"}} {
		npm := exec.Command("npm", args...)
		npm.Dir = e.folder
		if _, err := output(npm); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"package.json", "README.md", "dist/extension.js"} {
		content, err := os.ReadFile(filepath.Join(e.folder, name))
		if err != nil {
			return nil, err
		}
		e.files = append(e.files, file{name, 0o644, content})
	}
	var err error
	e.components, err = bundledComponents(e.folder)
	return e, err
}

// writeVSIX packages the extension with one platform's server. It works on a copy, which leaves the
// checkout as it was.
func (e *extension) writeVSIX(path string, target platform, server file, serverComponents []component) error {
	stage, err := os.MkdirTemp("", "tfknown-vsix-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	server.name = "server/" + server.name
	for _, f := range slices.Concat(e.files, []file{server, notices(slices.Concat(serverComponents, e.components))}) {
		name := filepath.Join(stage, f.name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, f.content, f.mode); err != nil {
			return err
		}
	}
	vsce := exec.Command("node", filepath.Join(e.folder, "node_modules", "@vscode", "vsce", "vsce"),
		"package", e.version, "--no-update-package-json", "--target", target.vscode, "--out", path,
		"--no-dependencies", "--allow-missing-repository", "--skip-license")
	vsce.Dir = stage
	_, err = output(vsce)
	return err
}

func readManifest(folder string) (manifest, error) {
	var m manifest
	err := readJSON(filepath.Join(folder, "package.json"), &m)
	return m, err
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
