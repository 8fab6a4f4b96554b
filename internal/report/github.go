package report

import (
	"fmt"
	"io"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes a workflow command for each cause, which GitHub Actions shows as an annotation.
func (r *Report) WriteGitHub(w io.Writer) error {
	out := newPrinter(w, r.Files, false)
	for _, group := range workspace.GroupByCause(r.Findings) {
		finding := group[0]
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
		for _, other := range r.Files.sameCause(group) {
			lines = append(lines, "Same cause: "+other)
		}
		if finding.Advice != "" {
			lines = append(lines, "What to do: "+finding.Advice)
		}
		for i, line := range lines {
			lines[i] = Printable(line)
		}
		out.raw(fmt.Sprintf("::%s %s,title=%s::%s\n",
			annotationLevel(finding.Severity), properties, finding.Code, commandData.Replace(strings.Join(lines, "\n"))))
	}
	for _, line := range r.summaryLines() {
		out.line("%s", line)
	}
	return out.flush()
}

func annotationLevel(severity diag.Severity) string {
	if severity < diag.Warning {
		return "notice"
	}
	return severity.String()
}
