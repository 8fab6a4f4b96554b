package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
)

const (
	diagnosticSource = "tfknown"
	// maxNamed is how many of the other failures with one cause a message names, maxLinked how
	// many its related information leads to.
	maxNamed, maxLinked = 3, 20
)

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error:   protocol.DiagnosticSeverityError,
	diag.Warning: protocol.DiagnosticSeverityWarning,
	diag.Info:    protocol.DiagnosticSeverityInformation,
	diag.Hint:    protocol.DiagnosticSeverityHint,
}

func (c *client) diagnostic(found mark, t *texts) protocol.Diagnostic {
	lead := found.findings[0]
	lines := []string{lead.text, found.others(t), lead.Advice}
	diagnostic := protocol.Diagnostic{
		Range:    found.place,
		Severity: severities[found.severity],
		Code:     protocol.String(lead.Code),
		Source:   protocol.NewOptional(diagnosticSource),
	}
	if c.can.codeDescription {
		diagnostic.CodeDescription.Href = c.pages.uri(lead.Code)
	}
	if c.can.relatedInformation {
		diagnostic.RelatedInformation = found.related()
	} else {
		for _, step := range lead.Trace {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", t.shortName(step.Range.Filename), step.Range.Start.Line, step.Message))
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	diagnostic.Message = protocol.String(strings.Join(lines, "\n"))
	return diagnostic
}

// others is a sentence on what else fails for the same cause, or empty.
func (m mark) others(t *texts) string {
	lead := m.findings[0]
	if !lead.FailsPlan() {
		return ""
	}
	var names []string
	named := map[string]bool{lead.Address: true}
	for _, other := range m.findings[1:] {
		name := other.Address
		if other.Root != lead.Root {
			name += " in " + t.shortName(other.Root)
		}
		if !named[name] {
			named[name], names = true, append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("The same cause also affects %s.", abridge(names, maxNamed))
}

// related is the trace of the gravest finding, and then the sinks of the others.
func (m mark) related() []protocol.DiagnosticRelatedInformation {
	var related []protocol.DiagnosticRelatedInformation
	add := func(from rootedFinding, span hcl.Range, message string) {
		// Editors show only the file's name, which is main.tf in every module.
		if dir := filepath.Dir(span.Filename); dir != filepath.Dir(m.span.Filename) {
			message += " (in " + from.outcome.folders[dir] + ")"
		}
		related = append(related, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{URI: hostPlatform.uri(span.Filename), Range: from.outcome.ranges[span]},
			Message:  message,
		})
	}
	lead := m.findings[0]
	for _, step := range lead.Trace {
		if step.Range.Filename != "" {
			add(lead, step.Range, step.Message)
		}
	}
	linked := map[hcl.Range]bool{lead.Sink: true}
	for _, other := range m.findings[1:] {
		if other.FailsPlan() && !linked[other.Sink] && len(linked) <= maxLinked {
			linked[other.Sink] = true
			add(other, other.Sink, "the same cause also affects "+other.Address)
		}
	}
	return related
}
