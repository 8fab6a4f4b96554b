package report

import (
	"io"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/unit"
)

// Explanation is the verdict on one count, for_each or enabled, for one root and chain of calls.
type Explanation struct {
	Site  diag.Site
	Root  unit.Root
	Setup unit.Setup
	// Findings are those that the site gives rise to.
	Findings []diag.Finding
}

var verdicts = map[diag.Verdict]styled{
	diag.Unreached: {faint, "never evaluated"},
	diag.Known:     {green, "known at plan time"},
	diag.Opaque:    {green, "known at plan time, from inputs"},
	diag.Unsure:    {severityStyles[diag.Info], "not analysed"},
	diag.Failing:   {severityStyles[diag.Error], "can fail the plan"},
}

// WriteExplanations writes the verdicts on a site, one for each of its uses.
func WriteExplanations(w io.Writer, explanations []Explanation, files *Files, color bool) error {
	out := newPrinter(w, files, color)
	for i, explanation := range explanations {
		site := explanation.Site
		if i == 0 || site.Range != explanations[i-1].Site.Range {
			out.line("  --> %s:%d", files.place(site.Range), site.Range.Start.Column)
			out.excerptWithout(files.secretsOf(site.Root), site.Expr, bold)
		}
		verdict := verdicts[site.Verdict]
		if site.Sampled {
			verdict = styled{severityStyles[diag.Info], "known at plan time, for the inputs that were tried"}
		}
		if len(explanation.Findings) > 0 && explanation.Findings[0].Severity == diag.Error {
			verdict.text = "fails the plan"
		}
		out.line("")
		out.line("%s of %s: %s", site.Argument, styled{bold, site.Address}, verdict)
		out.line("  %s", styled{faint, explanation.context(files)})
		if len(explanation.Findings) == 0 {
			out.line("  %s", site.Detail)
			out.why(site.Trace)
		}
		for _, finding := range explanation.Findings {
			out.line("  %s: %s", label(finding), finding.Message)
			out.why(finding.Trace)
			out.cures(finding)
			out.patch(finding)
		}
	}
	return out.flush()
}

func (e Explanation) context(files *Files) string {
	text := "Root " + files.Name(e.Root.Dir)
	if e.Setup.Reusable {
		text = "Reusable module " + files.Name(e.Root.Dir)
	}
	if e.Root.Environment != "" {
		text += ", environment " + e.Root.Environment
	}
	return text + "; " + e.Setup.Engine.String() + " (from " + e.Setup.EngineFrom + "); " + e.Setup.State
}

// WriteInsights writes what is known of a variable, saying each thing once.
func WriteInsights(w io.Writer, insights []diag.Insight, files *Files) error {
	out := newPrinter(w, files, false)
	told := map[string]bool{}
	for _, insight := range insights {
		heading := insight.Subject
		if insight.Root != "" {
			heading += ", when planning " + files.Name(insight.Root)
		}
		if insight.Caller != "" {
			heading += ", in " + insight.Caller
		}
		if !told[heading+insight.Text] {
			told[heading+insight.Text] = true
			out.line("%s: %s", heading, insight.Text)
			out.why(insight.Trace)
		}
	}
	return out.flush()
}
