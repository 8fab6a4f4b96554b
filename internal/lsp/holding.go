package lsp

// This file decides what to show of an analysis of half-typed text.

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// withholdNew keeps back the findings that were not shown before, or not as gravely, and the verdicts that tell of them.
func (o *outcome) withholdNew(earlier []diag.Finding) {
	before := byID(earlier)
	var shown []diag.Finding
	for _, finding := range o.shown {
		old := before[finding.ID()]
		if len(old) > 0 && old[0].Severity >= finding.Severity {
			shown = append(shown, finding)
			continue
		}
		o.held, o.withheld = true, append(o.withheld, finding)
		o.Sites = slices.DeleteFunc(o.Sites, func(site diag.Site) bool { return site.Range == finding.Site })
		if len(old) > 0 {
			shown = append(shown, old[0])
		}
	}
	o.shown = shown
}

func byID(findings []diag.Finding) map[diag.ID][]diag.Finding {
	grouped := map[diag.ID][]diag.Finding{}
	for _, finding := range findings {
		grouped[finding.ID()] = append(grouped[finding.ID()], finding)
	}
	return grouped
}

// isBroken reports whether a file is configuration, variables or other HCL that cannot be read in full.
func isBroken(snapshot *workspace.Snapshot, path string) bool {
	if config.IsVariablesFile(path) || isHCLFile(path) {
		file, err := snapshot.File(path)
		if err != nil {
			return false
		}
		if isHCLFile(path) {
			_, problems := config.ParseBody(file)
			return len(problems) > 0
		}
		_, problems := config.ParseValues(file)
		return len(problems) > 0
	}
	if !config.IsConfigFile(path) {
		return false
	}
	product := dialect.Terraform
	if strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tofu") {
		product = dialect.OpenTofu
	}
	module, err := snapshot.Module(filepath.Dir(path), product)
	return err == nil && slices.ContainsFunc(module.Problems, func(problem config.Problem) bool { return problem.Range.Filename == path })
}

// holdSteady keeps the earlier findings that a syntax error hides, and hides the syntax error.
// Blocks that still parse get their new findings. The previous outcome is nil for a root's first.
func (o *outcome) holdSteady(previous *outcome, earlier []diag.Finding, sites []diag.Site, broken []string) {
	found := o.shown
	o.held, o.shown = true, nil
	if previous != nil {
		o.steadySetup = previous.steadySetup
		// Losing a backend block or a variable's value changes the verdicts on blocks that are whole.
		lostInputs := slices.ContainsFunc(broken, config.IsVariablesFile) || slices.ContainsFunc(broken, isHCLFile)
		if lostInputs || changesVerdicts(o.steadySetup, o.Setup) {
			o.shown = earlier
			return
		}
	}

	before, renewed := byID(earlier), map[diag.ID]bool{}
	for _, finding := range found {
		old := before[finding.ID()]
		mayComeFromBreak := finding.Code == diag.NotAnalysed && (previous != nil || slices.Contains(broken, finding.Range.Filename))
		if len(old) > 0 && old[0].Severity == finding.Severity || len(old) == 0 && !mayComeFromBreak {
			o.shown, renewed[finding.ID()] = append(o.shown, finding), true
		}
	}
	for _, old := range earlier {
		if !renewed[old.ID()] && !isCured(old, sites) {
			o.shown = append(o.shown, old)
		}
	}
}

func changesVerdicts(before, after unit.Setup) bool {
	return before.Reusable != after.Reusable || before.Engine != after.Engine || before.State != after.State
}

// isCured tells a failure that was mended from one in a block that no longer parses.
func isCured(finding diag.Finding, sites []diag.Site) bool {
	cured := false
	for _, site := range sites {
		if site.Range.Overlaps(finding.Sink) {
			if site.Verdict == diag.Unsure {
				return false
			}
			cured = true
		}
	}
	return cured && finding.FailsPlan()
}
