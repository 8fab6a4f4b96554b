package casefile

import (
	"regexp"
	"strings"
)

// Other is the code of an engine error that has a summary of its own, such as "Null condition".
const Other = "other"

// Outcome is one error of a real plan.
type Outcome struct {
	Code    string `json:"code"`              // a plan code, or Other
	Place   string `json:"place"`             // FILE:LINE, or "-"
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

var planCode = regexp.MustCompile(`^(unknown|null|sensitive|invalid)-[a-z-]+$`)

// IsPlanCode reports whether code predicts that the engine refuses a value.
func IsPlanCode(code string) bool { return planCode.MatchString(code) }
