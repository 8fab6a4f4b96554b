package casefile

import (
	"regexp"
	"strings"
)

// Other is the code of an engine error that has a summary of its own, such as "Null condition".
const Other = "other"

// NoPlace is the place of an engine error that names no line, such as a cycle.
const NoPlace = "-"

// Outcome is one error of a real plan.
type Outcome struct {
	Code    string `json:"code"`              // a plan code, or Other
	Place   string `json:"place"`             // FILE:LINE, or NoPlace
	Summary string `json:"summary,omitempty"` // for Other alone
}

// String is the outcome as a want line has it, after the engine.
func (o Outcome) String() string {
	return strings.TrimSpace(o.Code + " " + o.Place + " " + o.Summary)
}

// Describe puts the errors of one plan on a line.
func Describe(outcomes []Outcome) string {
	if len(outcomes) == 0 {
		return "ok"
	}
	texts := make([]string, len(outcomes))
	for i, outcome := range outcomes {
		texts[i] = outcome.String()
	}
	return strings.Join(texts, "; ")
}

var notAPlanError = regexp.MustCompile(`^(lock-.+|fragile-.+|nullable-input|not-analysed|unstable-plan-value)$`)

// IsPlanCode reports whether code predicts an error of the plan.
func IsPlanCode(code string) bool { return !notAPlanError.MatchString(code) }
