// Package report writes findings for people and for programs: text, JSON, SARIF and GitHub
// workflow commands. It also keeps the coverage summary and the baseline.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
)

// Report is the outcome of a check.
type Report struct {
	// Findings are written in this order.
	Findings []diag.Finding
	Summary  Summary
	Files    *Files
	// Version is the program's.
	Version string
	// Color lets the text format use terminal colours.
	Color bool
	// Verbose makes the text and GitHub formats tell each place in full.
	Verbose bool
}

// Counted returns the findings that decide the exit code: all, or in a change run the new ones.
func (r *Report) Counted() []diag.Finding {
	if r.Summary.Scope.Name != ScopeChange {
		return r.Findings
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), func(finding diag.Finding) bool { return finding.NewSince == "" })
}

// Formats has the writer of each format, by the name that --format takes.
var Formats = map[string]func(*Report, io.Writer) error{
	"text":   (*Report).WriteText,
	"json":   (*Report).WriteJSON,
	"sarif":  (*Report).WriteSARIF,
	"github": (*Report).WriteGitHub,
}

// Files names files relative to a folder and supplies their text. It is safe for concurrent use.
type Files struct {
	// Dir is the folder that names are relative to.
	Dir  string
	Read func(path string) (*source.File, error)
	// Secrets, if set, lists the places in a root's modules that hold a sensitive variable's value.
	Secrets func(root string) []hcl.Range
	// Physical resolves the links in a path. Only baselines and Repository need it.
	Physical func(path string) string
	// Repository, if set, is a folder without links in its path. Files are then named as git
	// knows them: from there, by where they really are.
	Repository string

	mutex sync.Mutex
	// recent spares reading a file for each of its findings, without keeping a monorepo's text.
	recent map[string]*source.File
	// secrets has what Secrets has answered, by root.
	secrets map[string][]hcl.Range
}

const maxRecentFiles = 256

// Name is a path relative to Dir, with forward slashes.
func (f *Files) Name(path string) string {
	if f.Repository != "" {
		return relativeName(f.Repository, f.Physical(path))
	}
	return relativeName(f.Dir, path)
}

func relativeName(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// place is FILE:LINE.
func (f *Files) place(where hcl.Range) string {
	return fmt.Sprintf("%s:%d", f.shortName(where.Filename), where.Start.Line)
}

// shortName is Name, or the absolute path of a file as far away as the module cache may be.
func (f *Files) shortName(path string) string {
	name := f.Name(path)
	if strings.HasPrefix(name, "../") && len(path) < len(name) {
		return filepath.ToSlash(path)
	}
	return name
}

// text returns an empty file for one that cannot be read, such as one that a fix will create.
func (f *Files) text(path string) *source.File {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if file := f.recent[path]; file != nil {
		return file
	}
	file, err := f.Read(path)
	if err != nil {
		file, _ = source.NewFile(path, nil) // empty text is always valid
	}
	if f.recent == nil || len(f.recent) >= maxRecentFiles {
		f.recent = map[string]*source.File{}
	}
	f.recent[path] = file
	return file
}

func (f *Files) secretsOf(root string) []hcl.Range {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.secrets == nil {
		f.secrets = map[string][]hcl.Range{}
	}
	if _, asked := f.secrets[root]; !asked && f.Secrets != nil {
		f.secrets[root] = f.Secrets(root)
	}
	return f.secrets[root]
}

// Count is a number with its noun, which takes an s unless there is one.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
