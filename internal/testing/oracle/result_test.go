package oracle

import (
	"fmt"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

func TestOutcomes(t *testing.T) {
	event := func(severity, summary, detail string) string {
		const format = `{"diagnostic":{"severity":%q,"summary":%q,"detail":%q,"range":{"filename":"a.tf","start":{"line":3}}}}` + "\n"
		return fmt.Sprintf(format, severity, summary, detail)
	}
	unknown := event("error", "Invalid count argument", "cannot be determined until apply")
	for want, stdout := range map[string]string{
		"unknown-count a.tf:3":        "not JSON\n" + unknown + unknown,
		"null-for-each a.tf:3":        event("error", "Invalid for_each set argument", "must not contain null values"),
		"sensitive-for-each a.tf:3":   event("error", "Invalid for_each argument", "Sensitive values cannot be used"),
		"invalid-enabled a.tf:3":      event("error", "Invalid enabled argument", "a bool is required"),
		"other a.tf:3 Null condition": event("error", "Null condition", "The condition value is null."),
		"other - it crashed":          event("warning", "Provider development overrides are in effect", ""),
	} {
		if got := casefile.Describe(newResult(1, []byte(stdout), "it\n crashed").Outcomes()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
