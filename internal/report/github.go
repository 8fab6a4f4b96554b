package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
)

const (
	// shownErrors is how many errors GitHub shows for one step.
	shownErrors = 10
	// maxAnnotations is where lesser findings start to go into the log alone.
	maxAnnotations = 20
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes a workflow command for each cause, which GitHub Actions shows as an annotation.
// The gravest come first, since GitHub drops what is past its limits.
func (r *Report) WriteGitHub(w io.Writer) error {
	out := newPrinter(w, r.Files, false)
	var failing, eachPlace, lesser []story
	for _, told := range r.stories() {
		if told.lead().Severity == diag.Error {
			failing, eachPlace = append(failing, told), append(eachPlace, told.apart()...)
		} else {
			lesser = append(lesser, told)
		}
	}
	// A reviewer looks for an error on the very line that was changed.
	if len(eachPlace) <= shownErrors {
		failing = eachPlace
	}
	slices.SortStableFunc(lesser, func(a, b story) int { return int(b.lead().Severity) - int(a.lead().Severity) })
	for i, told := range slices.Concat(failing, lesser) {
		if r.Verbose || i < max(maxAnnotations, len(failing)) {
			out.raw(r.annotation(told))
		} else {
			out.brief(told)
		}
	}
	for _, line := range r.summaryLines() {
		out.line("%s", line)
	}
	return out.flush()
}

func (r *Report) annotation(told story) string {
	finding := told.lead()
	where := finding.Range
	properties := fmt.Sprintf("file=%s,line=%d,endLine=%d",
		commandProperty.Replace(Printable(r.Files.Name(where.Filename))), where.Start.Line, where.End.Line)
	if where.Start.Line == where.End.Line { // GitHub refuses columns on a range of several lines
		properties += fmt.Sprintf(",col=%d,endColumn=%d", where.Start.Column, where.End.Column)
	}
	lines := []string{finding.Message}
	for i, step := range finding.Trace {
		lines = append(lines, fmt.Sprintf("%d. %s: %s", i+1, r.Files.place(step.Range), step.Message))
	}
	for _, other := range r.Files.affected(told, r.Verbose) {
		lines = append(lines, "Same cause: "+other)
	}
	if finding.Advice != "" {
		lines = append(lines, "What to do: "+finding.Advice)
	}
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s\n",
		annotationLevel(finding.Severity), properties, finding.Code, commandData.Replace(strings.Join(lines, "\n")))
}

func annotationLevel(severity diag.Severity) string {
	if severity < diag.Warning {
		return "notice"
	}
	return severity.String()
}
