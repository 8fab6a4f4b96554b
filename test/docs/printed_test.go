package docs

import (
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/test/example"
)

func TestExplainPrintsAPageWithoutItsExpectations(t *testing.T) {
	for _, code := range rules.Codes() {
		printed := example.Run(t, t.TempDir(), "explain", string(code))
		if !strings.HasPrefix(printed, "# "+string(code)+"\n") || !codeBlock.MatchString(printed) {
			t.Errorf("%s: the title or the example is missing:\n%s", code, printed)
		}
		if strings.Contains(printed, "-->") || note.MatchString(printed) {
			t.Errorf("%s: an expectation is printed:\n%s", code, printed)
		}
	}
}
