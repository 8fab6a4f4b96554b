package report

import (
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
)

func TestAConditionStaysTextInItsCell(t *testing.T) {
	requirement := diag.Requirement{Input: "id", Needs: diag.KnownValue, When: []string{"var.mode is \"a|`<b>\""}}
	var out strings.Builder
	contracts := []*diag.Contract{{Dir: "m", Requirements: []diag.Requirement{requirement}}}
	if err := WriteContractsMarkdown(&out, contracts, &Files{Dir: "m"}); err != nil {
		t.Fatal(err)
	}
	if want := "| `id` | its value | `` var.mode is \"a\\|`<b>\" `` |"; !strings.Contains(out.String(), want) {
		t.Errorf("want %s in:\n%s", want, &out)
	}
}
