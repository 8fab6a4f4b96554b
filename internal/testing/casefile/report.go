package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Diagnostic is a finding as check's JSON has it. It is declared apart from the product's own types,
// so that renaming a promised field fails the tests.
type Diagnostic struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Root     string `json:"root"`
	Address  string `json:"address"`
	New      bool   `json:"new"`
	Sink     Range  `json:"sink"`
	Range    Range  `json:"range"`
	Trace    []Step `json:"trace"`
	Fixes    []Fix  `json:"fixes"`

	UpstreamFixes []Fix `json:"upstream_fixes"`
}

// Step is one line of a trace.
type Step struct {
	Range   Range  `json:"range"`
	Message string `json:"message"`
}

// Fix is a set of edits that cures a finding.
type Fix struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
	Edits []Edit `json:"edits"`
}

// Edit replaces a range with text.
type Edit struct {
	Range Range  `json:"range"`
	Text  string `json:"text"`
}

// Range is a span of a file, shaped as both check and the engines print it.
type Range struct {
	Filename string   `json:"filename"`
	Start    Position `json:"start"`
	End      Position `json:"end"`
}

// Position is a point in a file.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// Place is where the range starts, as FILE:LINE.
func (r Range) Place() string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

// CheckArgs is the command line that analyses the working directory as the engine would plan it.
func CheckArgs(engine string) []string {
	return []string{"check", "--format", "json", "--engine", engine, "--root", "."}
}

// CheckArgs is the command line that the case's headers call for. An empty engine leaves the choice to check.
func (c *Case) CheckArgs(engine string) []string {
	args := []string{"check", "--format", "json"}
	if engine != "" {
		args = append(args, "--engine", engine)
	}
	switch {
	case c.Has("unit"):
		args = append(args, "--root", c.Header("unit")[0], "--first-apply")
	case !c.Has("run"):
		args = append(args, "--root", ".")
	}
	if c.IsChange() {
		args = append(args, "--since", "HEAD")
	}
	return args
}

// ParseReport reads the output of check --format json.
func ParseReport(output []byte) ([]Diagnostic, error) {
	var report struct {
		Diagnostics []Diagnostic `json:"diagnostics"`
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	if report.Diagnostics == nil {
		return nil, errors.New("the report has no list of diagnostics")
	}
	return report.Diagnostics, nil
}
