package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
)

type jsonContract struct {
	Path         string            `json:"path"`
	Requirements []jsonRequirement `json:"requirements"`
	Undecided    []jsonRequirement `json:"undecided"`
	NotAnalysed  []jsonStep        `json:"not_analysed"`
	Since        *jsonChange       `json:"since,omitempty"`
}

type jsonRequirement struct {
	Input *string     `json:"input"`
	Needs diag.Need   `json:"needs,omitempty"`
	When  *string     `json:"when"`
	Sinks []jsonRange `json:"sinks"`
}

type jsonChange struct {
	Revision string            `json:"revision"`
	Tighter  bool              `json:"tighter"`
	Added    []jsonRequirement `json:"added"`
	Dropped  []jsonRequirement `json:"dropped"`
	Broken   []jsonStep        `json:"broken_calls"`
}

// WriteContractsJSON writes the contracts of some modules as one JSON object.
func WriteContractsJSON(w io.Writer, contracts []*diag.Contract, files *Files) error {
	r, modules := &Report{Files: files}, []jsonContract{}
	for _, c := range contracts {
		module := jsonContract{
			Path: files.Name(c.Dir), Requirements: r.jsonRequirements(c.Requirements),
			Undecided: r.jsonRequirements(c.Undecided), NotAnalysed: r.jsonPlaces(c.Skipped),
		}
		if change := c.Change; change != nil {
			module.Since = &jsonChange{
				change.Since, change.Tighter, r.jsonRequirements(change.Added), r.jsonRequirements(change.Dropped),
				r.jsonPlaces(change.Broken),
			}
		}
		modules = append(modules, module)
	}
	encoded, err := json.Marshal(map[string]any{"format_version": jsonFormatVersion, "modules": modules})
	if err == nil {
		_, err = w.Write(append(withoutLogCommands(encoded), '\n'))
	}
	return err
}

func (r *Report) jsonRequirements(requirements []diag.Requirement) []jsonRequirement {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	encoded := []jsonRequirement{}
	for _, requirement := range requirements {
		sinks := []jsonRange{}
		for _, sink := range requirement.Sinks {
			sinks = append(sinks, r.jsonRange(sink))
		}
		when := orNull(strings.Join(requirement.When, "; or "))
		encoded = append(encoded, jsonRequirement{orNull(requirement.Input), requirement.Needs, when, sinks})
	}
	return encoded
}

func (r *Report) jsonPlaces(findings []diag.Finding) []jsonStep {
	places := []jsonStep{}
	for _, finding := range findings {
		places = append(places, jsonStep{r.jsonRange(finding.Range), finding.Message})
	}
	return places
}

// WriteContractsMarkdown writes a section for each module, to go in its README.
func WriteContractsMarkdown(w io.Writer, contracts []*diag.Contract, files *Files) error {
	var sections []string
	for _, c := range contracts {
		page := &contractPage{files: files, dir: c.Dir}
		title := "Plan-time requirements"
		if name := files.Name(c.Dir); name != "." {
			title += " of " + codeSpan(name)
		}
		page.paragraph("## " + title)
		if c.Change != nil {
			page.change(c.Change)
		} else {
			page.contract(c)
		}
		page.table("The search gave up on these, which may have to be known too:", c.Undecided)
		page.list("Not analysed:", c.Skipped)
		sections = append(sections, page.paragraphs...)
	}
	if len(sections) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(w, strings.Join(sections, "\n\n"))
	return err
}

// contractPage gathers the Markdown about one module.
type contractPage struct {
	files      *Files
	dir        string
	paragraphs []string
}

func (p *contractPage) paragraph(lines ...string) {
	p.paragraphs = append(p.paragraphs, strings.Join(lines, "\n"))
}

func (p *contractPage) contract(c *diag.Contract) {
	byNeed := map[diag.Need][]diag.Requirement{}
	var known []diag.Requirement
	for _, r := range c.Requirements {
		if r.Needs == diag.NotNull || r.Needs == diag.NotSensitive || r.Needs == diag.NoDependsOn {
			byNeed[r.Needs] = append(byNeed[r.Needs], r)
		} else {
			known = append(known, r)
		}
	}
	if len(known) == 0 && len(c.Undecided)+len(c.Skipped) == 0 {
		p.paragraph("Every input may be computed in the same apply.")
	}
	p.table("These must be known at plan time, so they cannot come from a resource that the same apply creates:", known)
	p.table("These lines fail while the target of a `depends_on` on the call has a change pending:", byNeed[diag.NoDependsOn])
	p.table("These must not be null:", byNeed[diag.NotNull])
	p.table("These must not be sensitive:", byNeed[diag.NotSensitive])
}

func (p *contractPage) change(c *diag.ContractChange) {
	since := codeSpan(c.Since)
	if len(c.Added)+len(c.Dropped) == 0 {
		p.paragraph("Unchanged since " + since + ".")
	}
	p.table("Added since "+since+":", c.Added)
	p.table("Dropped since "+since+":", c.Dropped)
	p.list("Calls that this breaks:", c.Broken)
}

var needWords = map[diag.Need]string{
	diag.KnownValue: "its value", diag.KnownKeys: "its keys", diag.KnownLength: "its length",
	diag.KnownNullness: "whether it is null", diag.KnownEmptiness: "whether it is null or empty",
	diag.NotNull: "not null", diag.NotSensitive: "not sensitive", diag.NoDependsOn: "no `depends_on`",
}

func (p *contractPage) table(lead string, requirements []diag.Requirement) {
	if len(requirements) == 0 {
		return
	}
	rows := []string{"| Input | Needs | When | Lines |", "| --- | --- | --- | --- |"}
	for _, r := range requirements {
		input, when := "the call", "always"
		if r.Input != "" {
			input = codeSpan(r.Input)
		}
		var conditions, lines []string
		for _, condition := range r.When {
			conditions = append(conditions, codeSpan(condition))
		}
		if len(conditions) > 0 {
			when = strings.Join(conditions, ", or ")
		}
		for _, sink := range r.Sinks {
			lines = append(lines, p.place(sink))
		}
		if r.Needs == "" {
			when = ""
		}
		row := []string{input, needWords[r.Needs], when, strings.Join(slices.Compact(lines), ", ")}
		for i, cell := range row {
			row[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(row, " | ")+" |")
	}
	p.paragraph(lead)
	p.paragraph(rows...)
}

func (p *contractPage) list(lead string, findings []diag.Finding) {
	var items []string
	for _, finding := range findings {
		items = append(items, "- "+p.place(finding.Range)+": "+codeSpan(finding.Message))
	}
	if len(items) > 0 {
		p.paragraph(lead)
		p.paragraph(items...)
	}
}

// place names a line from the module's folder, or from the working directory if it is outside that.
func (p *contractPage) place(at hcl.Range) string {
	name, err := filepath.Rel(p.dir, at.Filename)
	if err != nil || !filepath.IsLocal(name) {
		name = p.files.Name(at.Filename)
	}
	return codeSpan(fmt.Sprintf("%s:%d", filepath.ToSlash(name), at.Start.Line))
}

// codeSpan shows a user's text as it is, whatever Markdown it holds.
func codeSpan(text string) string {
	text = strings.ReplaceAll(Printable(text), "\n", " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
