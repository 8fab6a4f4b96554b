package planlog

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// index finds the few errors of a log that a finding may answer, so that it need not be compared with each.
type index map[indexKey][]int

// indexKey has the base name of an error's file, and either the name of its block or the text of its line.
// An error that lacks one of these is listed with that part empty.
type indexKey struct{ file, block, code string }

func newIndex(errors []Error) index {
	found := index{}
	for n, logged := range errors {
		file := ""
		// An inconsistent plan is reported at the resource, however far away its cause is.
		if logged.File != "" && !logged.isInconsistentPlan() && !logged.isAboutLockFile() {
			file = path.Base(logged.File)
		}
		if file == "" {
			found[indexKey{}] = append(found[indexKey{}], n)
			continue
		}
		keys := []indexKey{{file: file, block: lastName(logged.block)}, {file: file, code: logged.code}}
		if logged.namesBlock() {
			keys = append(keys, indexKey{block: logged.block}) // a variable's value may be in any file
		}
		for _, key := range keys {
			found[key] = append(found[key], n)
		}
	}
	return found
}

func lastName(address string) string { return address[strings.LastIndexByte(address, '.')+1:] }

// inBlock lists the errors that may be in the block at an address, in a file.
func (x index) inBlock(file, address string) []int {
	file = filepath.Base(file)
	return slices.Concat(x[indexKey{file: file, block: lastName(workspace.WithoutKeys(address))}], x[indexKey{file: file}])
}

// atLines lists the errors that may be on the lines of a range.
func (x index) atLines(view *openFiles, where hcl.Range) []int {
	file := filepath.Base(where.Filename)
	found := slices.Clone(x[indexKey{file: file}])
	for _, code := range linesOf(view, where) {
		found = append(found, x[indexKey{file: file, code: code}]...)
	}
	return found
}

// withoutPlace lists the errors that name no file, such as a cycle.
func (x index) withoutPlace() []int { return x[indexKey{}] }

// openFiles reads each file once, since finding its lines takes time that grows with its size.
type openFiles struct {
	view files.View
	read map[string]*source.File
}

// file returns nil for a file that cannot be read.
func (o *openFiles) file(path string) *source.File {
	file, isRead := o.read[path]
	if !isRead {
		file, _ = o.view.File(path)
		o.read[path] = file
	}
	return file
}

// linesOf returns the lines of a range, without their spaces.
func linesOf(view *openFiles, where hcl.Range) []string {
	file := view.file(where.Filename)
	if file == nil {
		return nil
	}
	var lines []string
	for line := where.Start.Line; line <= where.End.Line; line++ {
		lines = append(lines, withoutSpace(string(file.Line(line))))
	}
	return lines
}

func distinct(lists ...[]int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
