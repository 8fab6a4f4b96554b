package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"tfknown-ls/internal/analysis/diag"

	"github.com/hashicorp/hcl/v2"
)

// jsonFormatVersion changes only if a field is removed or changes its meaning.
const jsonFormatVersion = 1

type jsonDiagnostic struct {
	Code          diag.Code  `json:"code"`
	Severity      string     `json:"severity"`
	Message       string     `json:"message"`
	Advice        string     `json:"advice"`
	Root          string     `json:"root"`
	Address       string     `json:"address"`
	Environments  []string   `json:"environments,omitempty"`
	New           bool       `json:"new"`
	Sink          jsonRange  `json:"sink"`
	Range         jsonRange  `json:"range"`
	Trace         []jsonStep `json:"trace"`
	Fixes         []jsonFix  `json:"fixes"`
	UpstreamFixes []jsonFix  `json:"upstream_fixes"`
}

type jsonStep struct {
	Range   jsonRange `json:"range"`
	Message string    `json:"message"`
}

type jsonFix struct {
	ID    string     `json:"id"`
	Title string     `json:"title"`
	Safe  bool       `json:"safe"`
	Edits []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	Range jsonRange `json:"range"`
	Text  string    `json:"text"`
}

type jsonRange struct {
	Filename string  `json:"filename"`
	Start    jsonPos `json:"start"`
	End      jsonPos `json:"end"`
}

type jsonPos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// WriteJSON writes the report as one JSON object, with a line for each diagnostic.
func (r *Report) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w)
	summary, err := json.Marshal(r.Summary)
	if err != nil {
		return err
	}
	// The diagnostics are streamed, because a monorepo has tens of thousands.
	text := fmt.Appendf(nil, `{"format_version":%d,"summary":%s,"diagnostics":[`, jsonFormatVersion, summary)
	for i, finding := range r.Findings {
		encoded, err := json.Marshal(r.jsonDiagnostic(finding))
		if err != nil {
			return err
		}
		if i > 0 {
			text = append(text, ',')
		}
		if _, err := out.Write(append(append(text, '\n'), withoutLogCommands(encoded)...)); err != nil {
			return err
		}
		text = text[:0]
	}
	if _, err := out.Write(append(text, "]}\n"...)); err != nil {
		return err
	}
	return out.Flush()
}

func (r *Report) jsonDiagnostic(finding diag.Finding) jsonDiagnostic {
	diagnostic := jsonDiagnostic{
		Code: finding.Code, Severity: finding.Severity.String(), Message: finding.Message, Advice: finding.Advice,
		Root: r.Files.Name(finding.Root), Address: finding.Address, Environments: finding.Environments,
		New:  finding.NewSince != "",
		Sink: r.jsonRange(finding.Sink), Range: r.jsonRange(finding.Range),
		Trace: []jsonStep{}, Fixes: r.jsonFixes(finding.Fixes), UpstreamFixes: r.jsonFixes(finding.UpstreamFixes),
	}
	for _, step := range finding.Trace {
		if step.Facts != "" {
			step.Message += " (facts from " + step.Facts + ")"
		}
		diagnostic.Trace = append(diagnostic.Trace, jsonStep{r.jsonRange(step.Range), step.Message})
	}
	return diagnostic
}

func (r *Report) jsonFixes(fixes []diag.Fix) []jsonFix {
	encoded := []jsonFix{}
	for _, fix := range fixes {
		edits := make([]jsonEdit, len(fix.Edits))
		for i, edit := range fix.Edits {
			// Only the offsets of an edit are binding, so its lines and columns are worked out here.
			where := r.Files.text(edit.Range.Filename).Range(edit.Range.Start.Byte, edit.Range.End.Byte)
			edits[i] = jsonEdit{r.jsonRange(where), edit.Text}
		}
		encoded = append(encoded, jsonFix{fix.ID, fix.Title, fix.Safe, edits})
	}
	return encoded
}

func (r *Report) jsonRange(where hcl.Range) jsonRange {
	file := r.Files.text(where.Filename)
	convert := func(pos hcl.Pos) jsonPos { return jsonPos{pos.Line, pos.Column, file.DiskOffset(pos.Byte)} }
	return jsonRange{r.Files.Name(where.Filename), convert(where.Start), convert(where.End)}
}
