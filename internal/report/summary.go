package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

// Summary says how much a check covered.
type Summary struct {
	Roots           int   `json:"roots"`
	ReusableModules int   `json:"reusable_modules"`
	Scope           Scope `json:"scope"`
	// NotReached counts the roots and modules that a change run left out.
	NotReached int `json:"not_reached"`
	// Engines lists the engines whose rules were used.
	Engines []string `json:"engines"`
	// Bases lists the revisions that were taken to be applied.
	Bases []Base   `json:"bases"`
	Sites Coverage `json:"sites"`
	// ModulesNotInstalled counts the calls whose sites are missing from Sites.
	ModulesNotInstalled int `json:"modules_not_installed"`
	Suppressed          int `json:"suppressed"`
	Excluded            int `json:"excluded"`
	Baselined           int `json:"baselined"`
}

// Scope says what a check is judged on, and why.
type Scope struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// The scopes, as --scope names them.
const (
	ScopeAll    = "all"
	ScopeChange = "change"
)

// Base is a git revision. From says how it was chosen, and is empty if the user named it.
type Base struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	From   string `json:"from"`
	// sentence says all that in words.
	sentence string
}

// Coverage counts each count, for_each and enabled in the source once, at its worst verdict.
type Coverage struct {
	Total          int `json:"total"`
	Known          int `json:"known"`
	InputDependent int `json:"input_dependent"`
	Failing        int `json:"failing"`
	Unreached      int `json:"unreached"`
	NotAnalysed    int `json:"not_analysed"`
	// Reasons divides NotAnalysed.
	Reasons map[string]int `json:"not_analysed_reasons"`
}

// Summarize adds up the analyses of a check.
func Summarize(analyses []*workspace.Analysis) Summary {
	type place struct {
		path   string
		offset int
	}
	summary := Summary{Engines: []string{}, Bases: []Base{}, Sites: Coverage{Reasons: map[string]int{}}}
	worst := map[place]*diag.Site{}
	counted := map[string]bool{}
	for _, result := range analyses {
		summary.Suppressed += result.Suppressed
		summary.Excluded += result.Excluded
		if engine := result.Setup.Engine; engine.Product != "" && !slices.Contains(summary.Engines, engine.String()) {
			summary.Engines = append(summary.Engines, engine.String())
		}
		if !counted[result.Root.Dir] {
			counted[result.Root.Dir] = true
			summary.ModulesNotInstalled += result.Setup.MissingModules
			if result.Setup.Reusable {
				summary.ReusableModules++
			} else {
				summary.Roots++
			}
		}
		for i, site := range result.Sites {
			key := place{site.Range.Filename, site.Range.Start.Byte}
			if known := worst[key]; known == nil || isWorse(&site, known) {
				worst[key] = &result.Sites[i]
			}
		}
	}
	slices.Sort(summary.Engines)
	for _, base := range workspace.BasesOf(analyses) {
		if base.Err == nil {
			summary.Bases = append(summary.Bases, Base{base.Name, base.Commit, base.From, base.String()})
		}
	}
	for _, site := range worst {
		summary.Sites.add(site)
	}
	return summary
}

// isWorse orders equal verdicts by their reasons, so that the summary does not depend on the order of the roots.
func isWorse(a, b *diag.Site) bool {
	return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Reason, b.Reason)) > 0
}

func (c *Coverage) add(site *diag.Site) {
	c.Total++
	switch site.Verdict {
	case diag.Unreached:
		c.Unreached++
	case diag.Known:
		c.Known++
	case diag.Opaque:
		c.InputDependent++
	case diag.Failing:
		c.Failing++
	case diag.Unsure:
		c.NotAnalysed++
		c.Reasons[cmp.Or(site.Reason, "no reason given")]++
	}
}

// summaryLines is the closing summary in words.
func (r *Report) summaryLines() []string {
	s := r.Summary
	checked := joinCounts(counted(s.Roots, "root"), counted(s.ReusableModules, "reusable module"))
	switch {
	case checked == "" && s.NotReached > 0:
		return append([]string{"The change reaches no root or module."}, r.scopeLines()...)
	case checked == "":
		return []string{"No Terraform or OpenTofu files were found."}
	}
	if n := len(s.Engines); n > 3 {
		checked += " for " + Count(n, "engine version")
	} else if n > 0 {
		checked += " for " + strings.Join(s.Engines, ", ")
	}
	found := cmp.Or(countBySeverity(r.Counted(), ""), "no findings")
	if s.Scope.Name == ScopeChange {
		found = cmp.Or(countBySeverity(r.Counted(), "new "), "no new findings")
	}
	hidden := joinCounts(described(s.Suppressed, "suppressed"), described(s.Excluded, "left out by the settings"),
		described(s.Baselined, "in the baseline"))
	if hidden != "" {
		found += " (" + hidden + ")"
	}
	lines := []string{fmt.Sprintf("Checked %s: %s.", checked, found), s.Sites.sentence()}
	for _, base := range s.Bases {
		lines = append(lines, "Taken as applied where the state is remote: "+base.sentence+".")
	}
	if s.ModulesNotInstalled > 0 {
		lines = append(lines, fmt.Sprintf("Not counted: what is inside %s that neither fetch nor init has downloaded.",
			Count(s.ModulesNotInstalled, "module call")))
	}
	return append(lines, r.scopeLines()...)
}

// scopeLines says what was judged and why, and sums up what a change run leaves untold.
func (r *Report) scopeLines() []string {
	s := r.Summary
	if s.Scope.Name != ScopeChange {
		return []string{fmt.Sprintf("Scope: all, because %s.", s.Scope.Reason)}
	}
	var lines []string
	older := slices.DeleteFunc(slices.Clone(r.Findings), func(finding diag.Finding) bool { return finding.NewSince != "" })
	if len(older) > 0 {
		lines = append(lines, fmt.Sprintf("Older than the change, and not counted: %s. To see them, add --scope all.",
			countBySeverity(older, "")))
	}
	line := fmt.Sprintf("Scope: change, because %s.", s.Scope.Reason)
	if s.NotReached > 0 {
		line += fmt.Sprintf(" Left out: %s that it does not reach.", Count(s.NotReached, "folder"))
	}
	return append(lines, line)
}

func countBySeverity(findings []diag.Finding, adjective string) string {
	n := map[diag.Severity]int{}
	for _, finding := range findings {
		n[finding.Severity]++
	}
	return joinCounts(
		counted(n[diag.Error], adjective+"error"), counted(n[diag.Warning], adjective+"warning"),
		counted(n[diag.Info], adjective+"note"), counted(n[diag.Hint], adjective+"hint"))
}

func (c Coverage) sentence() string {
	if c.Total == 0 {
		return "No count or for_each was found."
	}
	skipped := described(c.NotAnalysed, "not analysed")
	if skipped != "" {
		reasons := slices.SortedFunc(maps.Keys(c.Reasons), func(a, b string) int {
			return cmp.Or(cmp.Compare(c.Reasons[b], c.Reasons[a]), cmp.Compare(a, b))
		})
		for i, reason := range reasons {
			reasons[i] = fmt.Sprintf("%s: %d", reason, c.Reasons[reason])
		}
		skipped += " (" + strings.Join(reasons, "; ") + ")"
	}
	return fmt.Sprintf("Of %s: %s.", Count(c.Total, "checked argument"), joinCounts(
		described(c.Known, "proven known"), described(c.InputDependent, "known but dependent on inputs"),
		described(c.Failing, "failing"), described(c.Unreached, "in modules with no instances"), skipped))
}

func counted(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return Count(n, noun)
}

func described(n int, words string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, words)
}

func joinCounts(counts ...string) string {
	return strings.Join(slices.DeleteFunc(counts, func(count string) bool { return count == "" }), ", ")
}
