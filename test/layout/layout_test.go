// Package layout tests which packages may import which.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "tfknown-ls/"

// rows lists the product's packages from the top down. Each imports only from rows below its own.
var rows = [][]string{
	{"cmd/tfknown-ls"},
	{"internal/cli"},
	{"internal/lsp"},
	{"internal/report", "internal/fetch"},
	{"internal/planlog"},
	{"internal/workspace"},
	{"internal/unit"},
	{"internal/settings", "internal/terragrunt"},
	{"internal/analysis/fix"},
	{"internal/analysis/fix/recipes"},
	{"internal/analysis/fix/problem"},
	{"internal/analysis/fix/syntax"},
	{"internal/analysis"},
	{"internal/analysis/rules", "internal/analysis/infer"},
	{"internal/analysis/explain", "internal/analysis/lock", "internal/analysis/reads", "internal/analysis/search"},
	{"internal/analysis/plan"},
	{"internal/analysis/resource", "internal/analysis/diag"},
	{"internal/analysis/prior"},
	{"internal/analysis/eval"},
	{"internal/analysis/graph"},
	{"internal/analysis/value", "internal/analysis/addrs"},
	{"internal/analysis/funcs", "internal/analysis/provider"},
	{"internal/analysis/dialect"},
	{"internal/config", "internal/git", "internal/modcache"},
	{"internal/files", "internal/parallel", "internal/textcache"},
	{"internal/source", "docs/rules"},
}

// support lists the folders that serve tests and tools, and are no part of the product.
var support = []string{"internal/testing", "test", "tools"}

func TestPackagesImportOnlyFromRowsBelow(t *testing.T) {
	for _, file := range productFiles(t) {
		own := rowOf(file.dir())
		if own < 0 {
			t.Errorf("%s has no row", file.dir())
		}
		for _, imported := range file.imports {
			if dir, ours := strings.CutPrefix(imported, module); ours && rowOf(dir) <= own {
				t.Errorf("%s imports %s, which is not below it", file.name, dir)
			}
		}
	}
}

func TestTheAnalyserDoesNoIO(t *testing.T) {
	for _, file := range productFiles(t) {
		if !within(file.name, "internal/analysis", "internal/config", "internal/source") {
			continue
		}
		for _, imported := range file.imports {
			// The cidr functions need the address types of package net, and urlencode needs net/url.
			parsesOnly := file.dir() == "internal/analysis/funcs" && slices.Contains([]string{"net", "net/netip", "net/url"}, imported)
			if within(imported, "os", "net", "syscall", "io/ioutil", "log") && !parsesOnly {
				t.Errorf("%s imports %s", file.name, imported)
			}
		}
	}
}

func TestOnlyFetchSpeaksHTTPAndOnlyItAndGitStartPrograms(t *testing.T) {
	for _, file := range productFiles(t) {
		for _, imported := range file.imports {
			runsGit := imported == "os/exec" && file.dir() == "internal/git"
			if within(imported, "os/exec", "net/http") && file.dir() != "internal/fetch" && !runsGit {
				t.Errorf("%s imports %s", file.name, imported)
			}
		}
	}
}

func TestOnlyTheServerSpeaksLSP(t *testing.T) {
	for _, file := range productFiles(t) {
		for _, imported := range file.imports {
			if within(imported, "go.lsp.dev") && file.dir() != "internal/lsp" {
				t.Errorf("%s imports %s", file.name, imported)
			}
		}
	}
}

type goFile struct {
	name    string
	imports []string
}

func (f goFile) dir() string { return path.Dir(f.name) }

// productFiles reads the imports of the product's files, for every platform.
func productFiles(t *testing.T) []goFile {
	t.Helper()
	var files []goFile
	repository := os.DirFS("../..")
	visit := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || within(name, support...) {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		file := goFile{name: name}
		for _, spec := range syntax.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			file.imports = append(file.imports, imported)
		}
		files = append(files, file)
		return nil
	}
	for _, top := range []string{"cmd", "docs", "internal"} {
		if err := fs.WalkDir(repository, top, visit); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func rowOf(dir string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, dir) })
}

// within reports whether a path is one of the folders or lies below one.
func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}
