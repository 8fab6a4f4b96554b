package workspace

import (
	"fmt"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
)

// Base returns the base revision of the roots in a folder, or nil if they have none.
func (s *Snapshot) Base(dir string) *git.Base { return s.Loader().Base(s.governing(dir)) }

// governing returns the nearest folder, from dir upwards, that may have a settings file or a repository.
// It goes by the listings at hand, which spares system calls for each of a thousand roots.
func (s *Snapshot) governing(dir string) string {
	for dir != filepath.Dir(dir) && s.view.Lacks(dir, ".git") && s.view.Lacks(dir, settings.FileName) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// BasesOf lists the base revisions that said what exists for some roots, or would have.
func BasesOf(analyses []*Analysis) []*git.Base {
	var bases []*git.Base
	for _, result := range analyses {
		if base := result.Setup.Base; base != nil && !slices.Contains(bases, base) {
			bases = append(bases, base)
		}
	}
	return bases
}

// BaseProblems has one warning for each base that could not be read, at the first root that needs it.
func BaseProblems(analyses []*Analysis) []diag.Finding {
	var findings []diag.Finding
	for _, base := range BasesOf(analyses) {
		problem := base.Problem()
		if problem == nil {
			continue
		}
		message := fmt.Sprintf("The change was not judged, so what it breaks is only a warning: %v. "+
			"To name another base, or none, use --since or `since` in the settings.", problem)
		first := analyses[slices.IndexFunc(analyses, func(result *Analysis) bool { return result.Setup.Base == base })]
		finding := NotAnalysed(first.Root.Dir, config.Problem{Range: first.Setup.Anchor, Message: message})
		finding.Severity = diag.Warning
		findings = append(findings, finding)
	}
	return findings
}
