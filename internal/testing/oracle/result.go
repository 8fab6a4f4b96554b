package oracle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tfknown-ls/internal/testing/casefile"
)

// Result is what an engine said.
type Result struct {
	ExitCode int
	Stdout   []byte
	Stderr   string
	Errors   []Diagnostic // from -json output; never empty when ExitCode is not zero

	Destroyed []string // the addresses of the objects that a plan deletes or replaces
}

// Diagnostic is one of the engine's errors.
type Diagnostic struct {
	Severity string          `json:"severity"`
	Summary  string          `json:"summary"`
	Detail   string          `json:"detail"`
	Address  string          `json:"address"`
	Range    *casefile.Range `json:"range"`
}

func newResult(exitCode int, stdout []byte, stderr string) Result {
	result := Result{ExitCode: exitCode, Stdout: stdout, Stderr: stderr}
	for line := range bytes.Lines(stdout) {
		var event struct {
			Type       string     `json:"type"`
			Diagnostic Diagnostic `json:"diagnostic"`
			Change     struct {
				Action   string `json:"action"`
				Resource struct {
					Address string `json:"addr"`
				} `json:"resource"`
			} `json:"change"`
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		if event.Diagnostic.Severity == "error" {
			result.Errors = append(result.Errors, event.Diagnostic)
		}
		if event.Type == "planned_change" && (event.Change.Action == "delete" || event.Change.Action == "replace") {
			result.Destroyed = append(result.Destroyed, event.Change.Resource.Address)
		}
	}
	if exitCode != 0 && len(result.Errors) == 0 {
		summary := fmt.Sprintf("%.200s", strings.Join(strings.Fields(stderr), " "))
		result.Errors = []Diagnostic{{Severity: "error", Summary: summary, Detail: stderr}}
	}
	return result
}

// Outcomes classifies the errors, in the order and form in which a case records them.
func (r Result) Outcomes() []casefile.Outcome {
	var outcomes []casefile.Outcome
	for _, d := range r.Errors {
		outcomes = append(outcomes, d.Outcome())
	}
	slices.SortFunc(outcomes, func(a, b casefile.Outcome) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(outcomes)
}

var (
	refusal     = regexp.MustCompile(`^Invalid (count|for_each|enabled) (?:set )?argument$`)
	saysUnknown = regexp.MustCompile(`(?i)unknown|not yet known|known only after apply|until (the )?apply`)
)

// Outcome classifies the error by the code that predicts it.
func (d Diagnostic) Outcome() casefile.Outcome {
	place := casefile.NoPlace
	if d.Range != nil {
		place = d.Range.Place()
	}
	if strings.HasPrefix(d.Summary, "Cycle:") { // the nodes follow in random order
		return casefile.Outcome{Code: casefile.Other, Place: place, Summary: "Cycle"}
	}
	match := refusal.FindStringSubmatch(d.Summary)
	if match == nil {
		return casefile.Outcome{Code: casefile.Other, Place: place, Summary: d.Summary}
	}
	reason := "invalid"
	switch {
	case strings.Contains(strings.ToLower(d.Detail), "sensitive"):
		reason = "sensitive"
	case saysUnknown.MatchString(d.Detail):
		reason = "unknown"
	case strings.Contains(d.Detail, "null"):
		reason = "null"
	}
	return casefile.Outcome{Code: reason + "-" + strings.ReplaceAll(match[1], "_", "-"), Place: place}
}
