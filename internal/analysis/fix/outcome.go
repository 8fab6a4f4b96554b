package fix

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/analysis/rules"
)

// outcome is an analysis, arranged for comparison with another.
type outcome struct {
	*analysis.Result
	// sites and findings are keyed by what survives an edit.
	sites    map[string]diag.Site
	findings map[subject][]diag.Finding
}

func newOutcome(result *analysis.Result) *outcome {
	o := &outcome{result, make(map[string]diag.Site, len(result.Sites)), map[subject][]diag.Finding{}}
	for _, site := range result.Sites {
		if address := problem.WithoutKeys(site.Address); site.Verdict >= o.sites[address].Verdict {
			o.sites[address] = site
		}
	}
	for _, finding := range result.Findings {
		o.findings[subjectOf(finding)] = append(o.findings[subjectOf(finding)], finding)
	}
	return o
}

// subject identifies a finding across edits. The code is empty for every failure of a site.
type subject struct {
	code    diag.Code
	address string
}

func subjectOf(finding diag.Finding) subject {
	if finding.Site.Filename != "" && finding.Code != rules.FragileInput && finding.Code != rules.NullableInput {
		return subject{address: problem.WithoutKeys(finding.Address)}
	}
	return subject{finding.Code, problem.WithoutKeys(finding.Address)}
}

// onOlderEngine reports whether a failure is one that the engine in use does not have.
func (o *outcome) onOlderEngine(finding diag.Finding) bool {
	key := subjectOf(finding)
	return key.code == "" && o.sites[key.address].Verdict != diag.Failing
}

// lostSightOf reports whether a finding is gone only because its site has no verdict any more.
func (o *outcome) lostSightOf(finding diag.Finding) bool {
	key := subjectOf(finding)
	site, listed := o.sites[key.address]
	if !listed && !rules.Repeats(finding.Code) {
		return false // such a site is listed only while it fails
	}
	return key.code == "" && (site.Verdict == diag.Unreached || site.Verdict == diag.Unsure)
}

// Harms reports whether an edit has made anything worse in a root, or has changed the instances of a
// block that planned. A failure that another one used to hide is not new.
func Harms(before, after *analysis.Result) bool { return harms(newOutcome(before), newOutcome(after)) }

func harms(before, after *outcome) bool {
	for address, now := range after.sites {
		was := before.sites[address]
		if now.Verdict >= diag.Unsure && !before.hides(address) || was.Verdict == diag.Known && now.Verdict == diag.Known && was.Detail != now.Detail {
			return true
		}
	}
	for key, findings := range after.findings {
		// The verdicts have spoken for the findings about sites.
		if key.code != "" && len(findings) > len(before.findings[key]) {
			return true
		}
	}
	return false
}

// hides reports whether a site, or a module call above it, failed or was not analysed.
func (o *outcome) hides(address string) bool {
	for ; o.sites[address].Verdict < diag.Unsure; address = address[:strings.LastIndexByte(address, '.')] {
		if o.sites[address].Verdict != diag.Unreached || !strings.Contains(address, ".") {
			return false
		}
	}
	return true
}

// baseline is the outcome without edits.
type baseline struct {
	*outcome
	causes map[cause][]diag.Finding
}

// cause is a value from one origin, at the place where the user can act on it.
type cause struct{ origin, place hcl.Range }

func newBaseline(result *analysis.Result) *baseline {
	b := &baseline{newOutcome(result), map[cause][]diag.Finding{}}
	for _, finding := range result.Findings {
		if key, shared := b.sharedCause(finding); shared {
			b.causes[key] = append(b.causes[key], finding)
		}
	}
	return b
}

func (b *baseline) sharedCause(finding diag.Finding) (cause, bool) {
	if len(finding.Hops) == 0 || subjectOf(finding).code != "" || b.onOlderEngine(finding) || len(recipes.For(finding.Code)) == 0 {
		return cause{}, false
	}
	return cause{finding.Hops[0].Range, finding.Range}, true
}

// causeOf lists the failures that have the same cause as a finding, itself among them.
func (b *baseline) causeOf(finding diag.Finding) []diag.Finding {
	if key, shared := b.sharedCause(finding); shared && len(b.causes[key]) > 0 {
		return b.causes[key]
	}
	return []diag.Finding{finding}
}

// remaining returns the first thing that is still said about the blocks or the variable of a cause.
// That an older engine would refuse a mended block does not count, unless that was the finding. Nor
// does a new environment after objects have moved: it failed before as well, and no move can cure it.
func (b *baseline) remaining(cause []diag.Finding, after *outcome, moved bool) *diag.Finding {
	for _, finding := range cause {
		for _, left := range after.findings[subjectOf(finding)] {
			if (!after.onOlderEngine(left) || b.onOlderEngine(finding)) && (!moved || !left.NewEnvironment) {
				return &left
			}
		}
	}
	return nil
}
