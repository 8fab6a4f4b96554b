package report

import (
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	pages "tfknown-ls/docs/rules"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/source"
)

// WriteSARIF writes the report as SARIF 2.1.0, with each trace as a code flow.
func (r *Report) WriteSARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: make([]sarifResult, len(r.Findings))}
	run.Tool.Driver = sarifDriver{Name: "tfknown-ls", Version: r.Version}
	run.Properties.Summary = r.Summary
	for _, code := range rules.Codes() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(code))
	}
	for i, finding := range r.Findings {
		run.Results[i] = r.sarifResult(finding)
	}
	encoded, err := json.Marshal(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
	if err == nil {
		_, err = w.Write(append(withoutLogCommands(encoded), '\n'))
	}
	return err
}

// newSARIFRule describes a code by its page, whose first paragraph after the title sums it up.
func newSARIFRule(code diag.Code) sarifRule {
	page, _ := pages.Page(string(code))
	_, body, _ := strings.Cut(page, "\n\n")
	opening, _, _ := strings.Cut(body, "\n\n")
	return sarifRule{
		ID:               code,
		ShortDescription: sarifText{Text: rules.Title(code)},
		FullDescription:  sarifText{Text: strings.ReplaceAll(opening, "`", ""), Markdown: opening},
		Help:             sarifText{Text: page, Markdown: page},
	}
}

func (r *Report) sarifResult(finding diag.Finding) sarifResult {
	root := r.Files.Name(finding.Root)
	result := sarifResult{
		RuleID:              finding.Code,
		RuleIndex:           slices.Index(rules.Codes(), finding.Code),
		Level:               "note",
		Message:             sarifMessage(messageWithAdvice(finding)),
		Locations:           []sarifLocation{r.sarifLocation(finding.Range, "")},
		PartialFingerprints: map[string]string{"tfknown/v1": digest(root, finding.Address, r.Files.textFingerprint(finding))},
	}
	result.Properties.Severity, result.Properties.Root = finding.Severity.String(), root
	if finding.Severity >= diag.Warning {
		result.Level = finding.Severity.String()
	}
	if r.Summary.Scope.Name == ScopeChange {
		result.BaselineState = "unchanged"
		if finding.NewSince != "" {
			result.BaselineState = "new"
		}
	}
	if finding.Address != "" {
		result.Locations[0].LogicalLocations = []sarifLogicalLocation{{finding.Address, "resource"}}
	}
	if finding.Sink != finding.Range {
		result.RelatedLocations = []sarifLocation{r.sarifLocation(finding.Sink, "The plan fails here.")}
	}
	if len(finding.Trace) > 0 {
		var flow sarifThreadFlow
		for _, step := range finding.Trace {
			flow.Locations = append(flow.Locations, sarifStep{r.sarifLocation(step.Range, step.Message)})
		}
		result.CodeFlows = []sarifCodeFlow{{[]sarifThreadFlow{flow}}}
	}
	for _, fix := range finding.Fixes {
		result.Fixes = append(result.Fixes, r.sarifFix(fix))
	}
	return result
}

func (r *Report) sarifFix(fix diag.Fix) sarifFix {
	result := sarifFix{Description: sarifMessage(fix.Title)}
	result.Properties.ID, result.Properties.Safe = fix.ID, fix.Safe
	for _, edit := range fix.Edits {
		artifact := r.sarifArtifact(edit.Range.Filename)
		i := slices.IndexFunc(result.ArtifactChanges, func(change sarifChange) bool { return change.ArtifactLocation == artifact })
		if i < 0 {
			i = len(result.ArtifactChanges)
			result.ArtifactChanges = append(result.ArtifactChanges, sarifChange{ArtifactLocation: artifact})
		}
		change := &result.ArtifactChanges[i]
		change.Replacements = append(change.Replacements, sarifReplacement{r.sarifRegion(edit.Range), sarifText{Text: edit.Text}})
	}
	return result
}

func (r *Report) sarifLocation(where hcl.Range, message string) sarifLocation {
	return sarifLocation{
		PhysicalLocation: sarifPhysicalLocation{r.sarifArtifact(where.Filename), r.sarifRegion(where)},
		Message:          sarifMessage(message),
	}
}

func (r *Report) sarifArtifact(path string) sarifArtifact {
	return sarifArtifact{(&url.URL{Path: r.Files.Name(path)}).String(), "%SRCROOT%"}
}

func (r *Report) sarifRegion(where hcl.Range) sarifRegion {
	file := r.Files.text(where.Filename)
	start, end := file.Position(where.Start.Byte, source.UTF16), file.Position(where.End.Byte, source.UTF16)
	return sarifRegion{start.Line + 1, start.Character + 1, end.Line + 1, end.Character + 1}
}

var (
	sarifPlaceholders = strings.NewReplacer("{", "{{", "}", "}}")
	sarifLinks        = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// sarifMessage escapes what SARIF reads as markup even in plain text: {0} and [text](target).
func sarifMessage(text string) sarifText {
	if text = Printable(text); strings.Contains(text, "](") {
		text = sarifLinks.Replace(text)
	}
	return sarifText{Text: sarifPlaceholders.Replace(text)}
}
