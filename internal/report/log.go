package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/planlog"
	"tfknown-ls/internal/workspace"
)

// These keep the answer to a log near one screen.
const (
	maxFullCauses        = 3
	maxUnexplainedErrors = 10
)

// WriteAnswers writes the cause and the fix of each error of a log, and lists the errors that have none.
func WriteAnswers(w io.Writer, answers []planlog.Answer, files *Files, color bool) error {
	out := newPrinter(w, files, color)
	var unexplained []planlog.Error
	var repeats []string
	told, room := map[diag.Cause]bool{}, maxFullCauses
	isUntold := func(finding diag.Finding) bool { return !told[finding.Cause()] }
	for _, answer := range answers {
		switch {
		case !answer.IsExplained():
			unexplained = append(unexplained, answer.Error)
		case len(answer.Findings) == 0:
			out.verdict(answer)
		case slices.ContainsFunc(answer.Findings, isUntold):
			room -= out.causes(answer, told, room)
		default:
			repeats = append(repeats, LogHeading(answer.Error))
		}
	}
	for _, line := range listInLine(repeats, "more error") {
		out.line("The causes above also explain %s", line)
	}
	// Pipelines print errors of their own, such as the exit code.
	if len(unexplained) < len(answers) {
		unexplained = slices.DeleteFunc(unexplained, func(logged planlog.Error) bool { return logged.File == "" })
	}
	out.unexplained(unexplained)
	if len(answers) == 0 {
		out.line("The log has no error of Terraform or OpenTofu. They print errors on stderr, so capture it too: plan 2>&1")
	}
	return out.flush()
}

// LogHeading names an error of a log by its summary and place.
func LogHeading(logged planlog.Error) string {
	if logged.File == "" {
		return logged.Summary
	}
	return fmt.Sprintf("%s, on %s line %d", logged.Summary, logged.File, logged.Line)
}

// causes tells those of an answer, in full while there is room. It adds them to told and counts them.
func (p *printer) causes(answer planlog.Answer, told map[diag.Cause]bool, room int) int {
	p.line("%s %s", styled{bold, "In the log:"}, LogHeading(answer.Error))
	stories := p.files.gatherAlike(workspace.GroupByCause(answer.Findings))
	if lesson := LogEvidence(answer, len(stories)); lesson != "" {
		p.line("%s", lesson)
	}
	for i, one := range stories {
		if i < room {
			p.story(one, false)
		} else {
			p.brief(one)
			p.line("")
		}
		for _, place := range one {
			told[place[0].Cause()] = true
		}
	}
	return len(stories)
}

// LogEvidence says what follows from the fact that the plan did fail, for an answer with that many causes.
func LogEvidence(answer planlog.Answer, causes int) string {
	lead := answer.Findings[0]
	var sentences []string
	switch {
	case answer.IsApproximate && (lead.Site.Filename == "" || answer.File == ""):
		sentences = append(sentences, "The log does not single out a cause; this is the likely one.")
	case answer.IsApproximate:
		sentences = append(sentences, "That line has changed since, and can still fail.")
	}
	switch {
	case lead.Site.Filename == "":
	case answer.OnFirstApply || lead.NewEnvironment:
		sentences = append(sentences, "It works once everything exists.",
			"The plan did fail, so it had to create or replace the resource named below.")
	case lead.Severity == diag.Hint:
		sentences = append(sentences, "No caller is in sight. The plan did fail, so its caller passed such a value.")
	case lead.Severity < diag.Error && causes > 1:
		sentences = append(sentences, "The plan did fail, so at least one of the conditions below must have held.")
	case lead.Severity < diag.Error:
		sentences = append(sentences, "The plan did fail, so the condition below must have held.")
	}
	return strings.Join(sentences, " ")
}

// verdict says what is known about an argument that no finding covers.
func (p *printer) verdict(answer planlog.Answer) {
	site := answer.Sites[0]
	p.line("%s %s", styled{bold, "In the log:"}, LogHeading(answer.Error))
	p.line("%s of %s: %s", site.Argument, styled{bold, site.Address}, verdicts[site.Verdict])
	p.line("  --> %s:%d (when planning %s)", p.files.place(site.Range), site.Range.Start.Column, p.files.Name(site.Root))
	p.excerpt(site.Expr, bold)
	p.line("  %s", site.Detail)
	p.why(site.Trace)
	switch {
	case site.Verdict >= diag.Unsure:
	case answer.IsApproximate:
		p.line("  That line has changed since the log was written, and no longer fails.")
	default:
		p.line("  It does not fail here, so the plan had other values, code or provider versions.")
		p.line("  If you have its values, add --var-file or --var.")
	}
	p.line("")
}

func (p *printer) unexplained(logged []planlog.Error) {
	if len(logged) == 0 {
		return
	}
	p.line("%s", styled{bold, "Recognised, but not explained:"})
	for _, one := range logged[:min(len(logged), maxUnexplainedErrors)] {
		p.line("  - %s", LogHeading(one))
	}
	if more := len(logged) - maxUnexplainedErrors; more > 0 {
		p.line("  - and %d more", more)
	}
	p.line("Errors of a provider or its API cannot be explained. For any other, check out the commit that was planned,")
	p.line("run this from the top of the repository, and give it the plan's values with --var-file or --var.")
	if slices.ContainsFunc(logged, func(one planlog.Error) bool { return strings.Contains(one.File, ".terraform/modules/") }) {
		p.line("To see inside remote modules, run tfknown-ls fetch first.")
	}
}
