package cases_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tfknown-ls/internal/testing/casefile"
)

var (
	headline     = regexp.MustCompile(`^(Plan (may |can )?fails?|First plan fails|Older engines fail): .*?(\.( |$)|…)`)
	quotedError  = regexp.MustCompile(`The error is "([^"]+)"`)
	ofRepetition = regexp.MustCompile(`^(?:unknown|null|sensitive|invalid)-(count|for-each|enabled)$`)
)

// checkWords holds an error's message to its headline, and the name that it quotes to the engine's.
func checkWords(t *testing.T, found []casefile.Diagnostic, outcomes []casefile.Outcome) {
	t.Helper()
	for _, d := range found {
		if d.Severity != "error" {
			continue
		}
		if first := strings.TrimSpace(headline.FindString(d.Message)); first == "" || utf8.RuneCountInString(first) > 100 {
			t.Errorf("no short headline: %s", d.Message)
		}
		var names []string
		for _, outcome := range outcomes {
			if outcome.Place != d.Sink.Place() {
				continue
			}
			// A recording has one code for both "Invalid for_each argument" and "Invalid for_each set argument".
			if match := ofRepetition.FindStringSubmatch(outcome.Code); match != nil {
				outcome.Summary = "Invalid " + strings.ReplaceAll(match[1], "-", "_") + " argument"
			}
			names = append(names, outcome.Summary)
		}
		// OpenTofu's "Resource instance cannot be destroyed" is found by Terraform's "Instance cannot be destroyed".
		quoted := quotedError.FindStringSubmatch(strings.Replace(d.Message, "for_each set argument", "for_each argument", 1))
		finds := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(quoted[1])) }
		if quoted != nil && names != nil && !slices.ContainsFunc(names, finds) {
			t.Errorf("the engine says %q, not: %s", names, d.Message)
		}
	}
}
