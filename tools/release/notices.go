package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A component is third-party code inside a package.
type component struct {
	title string
	terms []byte // its licence and notice files, one after the other
}

var (
	termsFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents|thirdpartynotices)([-_][a-z0-9.-]+)?(\.(txt|md|rst))?$`)
	// npmPackage matches the folder of the innermost package in a path.
	npmPackage = regexp.MustCompile(`^(.*/)?node_modules/(@[^/]+/)?[^/]+`)
)

const noticesHeading = `This package contains the third-party software below, unchanged. The source of each part is
published under the name and version given: as Go itself, as a Go module, or as an npm package.
`

func notices(components []component) file {
	text := []byte(noticesHeading)
	rule := strings.Repeat("=", 79)
	for _, c := range components {
		text = fmt.Appendf(text, "\n%s\n%s\n%s\n%s", rule, c.title, rule, c.terms)
	}
	return file{noticesName, 0o644, text}
}

// goComponents lists Go's own library and the modules that are linked into one platform's binary.
func (r release) goComponents(target platform) ([]component, error) {
	toolchain, err := output(r.goCommand(target, "env", "GOVERSION", "GOROOT"))
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(toolchain), "\n")
	if _, err := os.Stat(filepath.Join(root, "LICENSE")); err != nil {
		root = filepath.Dir(root) // Homebrew keeps the licence there.
	}
	folders := map[string]string{"Go " + strings.TrimPrefix(version, "go"): root}

	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	modules, err := output(r.goCommand(target, "list", "-deps", "-f", format, mainPackage))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(modules) {
		if module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			folders["Go module "+module] = folder
		}
	}
	return readComponents(folders)
}

// bundledComponents lists the npm packages that esbuild read to make the extension's bundle.
func bundledComponents(extension string) ([]component, error) {
	var meta struct{ Inputs map[string]struct{} }
	if err := readJSON(filepath.Join(extension, "dist", "meta.json"), &meta); err != nil {
		return nil, err
	}
	folders := map[string]string{}
	for input := range meta.Inputs {
		if folder := npmPackage.FindString(input); folder != "" {
			folder = filepath.Join(extension, folder)
			m, err := readManifest(folder)
			if err != nil {
				return nil, err
			}
			folders["npm package "+m.Name+" "+m.Version] = folder
		}
	}
	return readComponents(folders)
}

// readComponents reads the terms in each folder, which is keyed by title. Code that has none must
// not be shipped, so that is an error.
func readComponents(folders map[string]string) ([]component, error) {
	var components []component
	for _, title := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folders[title])
		if err != nil {
			return nil, err
		}
		c := component{title: title}
		for _, entry := range entries {
			if entry.IsDir() || !termsFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folders[title], entry.Name()))
			if err != nil {
				return nil, err
			}
			c.terms = fmt.Appendf(c.terms, "\n%s:\n\n%s\n", entry.Name(), bytes.TrimRight(text, " \r\n"))
		}
		if c.terms == nil {
			return nil, fmt.Errorf("%s has no licence file in %s", title, folders[title])
		}
		components = append(components, c)
	}
	return components, nil
}
