package fix

import (
	"context"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/rules"
)

// version is the root with some edits or with none, and its analysis.
type version struct {
	*problem.Root
	*analysis.Result
	project  Project
	findings map[diag.ID]*diag.Finding
	causes   map[diag.Cause][]diag.Finding
	sites    map[place]diag.Site
	// stopped has the blocks with a site that fails or was not analysed.
	stopped map[string]bool
	// skipped counts the findings that say what was not analysed.
	skipped int
}

// place names a site in a way that survives an edit.
type place struct{ block, argument string }

func placeOf(finding *diag.Finding) place { return place{finding.Block, finding.Argument} }

// open returns nil if the root cannot be read, or if ctx ends.
func open(ctx context.Context, project Project) *version {
	result, err := project.Analyze(ctx)
	if err != nil {
		return nil
	}
	target, err := project.Target()
	if err != nil {
		return nil
	}
	v := &version{
		Root: problem.NewRoot(ctx, target, project), Result: result, project: project,
		findings: map[diag.ID]*diag.Finding{}, causes: map[diag.Cause][]diag.Finding{},
		sites: map[place]diag.Site{}, stopped: map[string]bool{},
	}
	for _, site := range result.Sites {
		v.sites[place{site.Address, site.Argument}] = site
		v.stopped[site.Address] = v.stopped[site.Address] || site.Verdict >= diag.Unsure
	}
	for i := range result.Findings {
		finding := &result.Findings[i]
		if other := v.findings[finding.ID()]; other == nil || finding.Severity > other.Severity {
			v.findings[finding.ID()] = finding
		}
		if finding.Code == diag.NotAnalysed {
			v.skipped++
		}
		if v.failsNow(finding) {
			v.causes[finding.Cause()] = append(v.causes[finding.Cause()], *finding)
		}
	}
	return v
}

// failsNow reports whether a finding is a failure on the engine in use, and not only on an older one.
func (v *version) failsNow(finding *diag.Finding) bool {
	site, isListed := v.sites[placeOf(finding)]
	return finding.FailsPlan() && (site.Verdict == diag.Failing || !isListed && finding.Severity > diag.Info)
}

// causeOf lists the failures that have the same cause as a finding, itself among them.
func (v *version) causeOf(finding diag.Finding) []diag.Finding {
	if own := v.findings[finding.ID()]; own != nil && v.failsNow(own) {
		return v.causes[own.Cause()]
	}
	return []diag.Finding{finding}
}

// lostSightOf reports whether a finding is gone only because its count or for_each has no verdict any more.
func (v *version) lostSightOf(finding diag.Finding) bool {
	verdict := v.sites[placeOf(&finding)].Verdict
	return rules.Repeats(finding.Code) && (verdict == diag.Unreached || verdict == diag.Unsure)
}

// harms reports whether an edit has made anything worse in a root, or has changed the instance keys of a
// block that planned. What another failure used to hide is not new.
func harms(before, after *version) bool {
	// A module that gets the argument which was meant is supposed to have other instances.
	correctsName := slices.ContainsFunc(before.Findings, func(f diag.Finding) bool {
		return f.Suggestion != nil && after.findings[f.ID()] == nil
	})
	for at, now := range after.sites {
		was, existed := before.sites[at]
		// Another release of a module has other files, and may have other instances.
		if was.Range.Filename != now.Range.Filename && (existed || after.IsDownloaded(now.Range)) {
			continue
		}
		if now.Verdict == diag.Unsure && was.Verdict < diag.Unsure && !before.hides(at.block) {
			return true
		}
		if was.Verdict == diag.Known && now.Verdict == diag.Known && was.Keys != now.Keys && !correctsName {
			return true
		}
	}
	if after.skipped > before.skipped {
		return true
	}
	for id, now := range after.findings {
		was := before.findings[id]
		switch {
		case !now.FailsPlan():
			if was == nil && now.Code != diag.NotAnalysed {
				return true
			}
		case !after.failsNow(now) || was != nil && before.failsNow(was):
		case before.sites[placeOf(now)].Verdict != diag.Unsure && !before.hides(now.Block):
			return true
		}
	}
	return false
}

// hides reports whether a module call above a block failed or was not analysed.
func (v *version) hides(block string) bool {
	for end := strings.LastIndexByte(block, '.'); end >= 0; end = strings.LastIndexByte(block[:end], '.') {
		if v.stopped[block[:end]] {
			return true
		}
	}
	return false
}
