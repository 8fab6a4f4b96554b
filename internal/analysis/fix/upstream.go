package fix

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// upstreamFixes returns the best edit of a downloaded module that removes a cause, as a patch for its authors.
func (pv *Prover) upstreamFixes(cause []diag.Finding) []diag.Fix {
	p := pv.unedited().Problem(cause[0], true)
	first := slices.IndexFunc(p.Path, func(module *problem.Module) bool {
		return len(module.Files) > 0 && p.IsDownloaded(source.StartOf(module.Files[0].Path))
	})
	if first < 0 {
		return nil
	}
	fixes := pv.fixes(cause, true)
	if len(fixes) == 0 || fixes[0].Manual {
		return nil
	}
	fix, dir := fixes[0], p.Path[first].Dir
	fix.Patch, fix.Report = patchOf(p, dir, fix.Edits), bugReport(p, dir, fix)
	return []diag.Fix{fix}
}

// patchOf writes the edits of downloaded files as a unified diff, with paths from a module's folder.
func patchOf(p *problem.Problem, dir string, edits []source.Edit) string {
	byPath := map[string][]udiff.Edit{}
	for _, edit := range edits {
		if at := edit.Range; p.IsDownloaded(at) {
			byPath[at.Filename] = append(byPath[at.Filename], udiff.Edit{Start: at.Start.Byte, End: at.End.Byte, New: edit.Text})
		}
	}
	var patch strings.Builder
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		name := nameIn(dir, path)
		// The edits have been made once already, so they fit the file.
		diff, _ := udiff.ToUnified("a/"+name, "b/"+name, string(p.File(path).Text), byPath[path], udiff.DefaultContextLines)
		patch.WriteString(diff)
	}
	return patch.String()
}

// bugReport says what fails in terms of the module alone, and so holds nothing of the user's configuration.
func bugReport(p *problem.Problem, dir string, fix diag.Fix) string {
	given := "for some inputs"
	for _, hop := range p.Hops {
		if hop.Kind == value.DependsOn && !p.IsDownloaded(hop.Range) {
			given = "when its call has a depends_on on something that changes"
		}
		if hop.Kind == value.Argument && hop.Dir == dir {
			given = fmt.Sprintf("when a value in its input %s is %s", hop.Name, p.Problem)
			if p.Problem == value.UnknownValue {
				given += " until apply"
			}
		}
	}
	return fmt.Sprintf("The module fails the plan %s.\n%s %s refuses %s at %s:%d (%s).\n%s\n"+
		"With the patch, tfknown-ls predicts that the plan passes.",
		given, p.Target.Engine.Product.Title(), p.Target.Engine.Version(), p.Argument,
		nameIn(dir, p.Sink.Filename), p.Sink.Start.Line, p.Code, fix.Advice)
}

// nameIn returns a path as seen from a folder, with forward slashes.
func nameIn(dir, path string) string {
	if name, err := filepath.Rel(dir, path); err == nil {
		path = name
	}
	return filepath.ToSlash(path)
}
