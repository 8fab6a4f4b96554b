package workspace

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

func TestSuppression(t *testing.T) {
	// The finding is at RANGE and SINK. Its value passes through STEP, in the call that opens at CALL.
	const text = `<1>
CALL "a" {<2>
  <3>
  x = STEP<4>
  y = 1<5>
}<6>
locals {
  origin = ORIGIN<7>
  <8>
  z = [
    RANGE,<9>
  ]
}
<10>
resource "a" "b" {<11>
  text = <<EOT
<12>
EOT
  count = SINK<13>
}
`
	const ignore = " # tfknown:ignore unknown-count a reason"
	for _, test := range []struct {
		place, comment string
		want           bool
	}{
		{"<1>", ignore, true}, {"<2>", ignore, true}, {"<3>", ignore, true}, {"<4>", ignore, true},
		{"<5>", ignore, false}, {"<6>", ignore, false}, {"<7>", ignore, false},
		{"<8>", ignore, true}, {"<9>", ignore, true}, {"<10>", ignore, true}, {"<11>", ignore, true},
		{"<12>", ignore, false}, {"<13>", ignore, true},
		{"<10>", ignore + "\n# and more\n# tfknown:ignore null-count", true},
		{"<10>", ignore + "\nlocals {}", false},
		{"<13>", " //tfknown:ignore null-count, unknown-count", true},
		{"<13>", " /* tfknown:ignore unknown-count */", true},
		{"<13>", " # tfknown:ignore unknown-for-each", false},
		{"<13>", " # tfknown:ignore unknown-counter", false},
		{"<13>", " # tfknown:ignore", false},
		{"<13>", ` + "# tfknown:ignore unknown-count"`, false},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			filled := strings.Replace(text, test.place, test.comment, 1)
			for _, place := range strings.Fields("<1> <2> <3> <4> <5> <6> <7> <8> <9> <10> <11> <12> <13>") {
				filled = strings.Replace(filled, place, "", 1)
			}
			filled = strings.ReplaceAll(filled, "\n", ending)
			file := must(source.NewFile("/ws/main.tf", []byte(filled)))
			at := func(word string) hcl.Range {
				start := strings.Index(filled, word)
				return file.Range(start, start+len(word))
			}
			comments := suppressor{func(string) *source.File { return file }, map[string]*suppressions{}}
			got := comments.suppresses(diag.Finding{
				Code: rules.UnknownCount, Range: at("RANGE"), Sink: at("SINK"), Calls: []hcl.Range{at("CALL")},
				Trace: []diag.Step{{Range: at("ORIGIN")}, {Range: at("STEP")}},
			})
			equal(t, test.place+test.comment, got, test.want)
		}
	}
}

func TestSortAndGroup(t *testing.T) {
	finding := func(address string, code diag.Code, severity diag.Severity, where, origin string) diag.Finding {
		problem := value.UnknownValue
		if code == rules.NullCount {
			problem = value.NullValue
		}
		return diag.Finding{Address: address, Code: code, Problem: problem, Severity: severity,
			Range: source.StartOf(where), Trace: []diag.Step{{Range: source.StartOf(origin)}}}
	}
	findings := SortFindings([]diag.Finding{
		finding("elsewhere", rules.UnknownCount, diag.Error, "b.tf", "x.tf"),
		finding("warned", rules.UnknownCount, diag.Warning, "a.tf", "x.tf"),
		finding("keys", rules.UnknownForEach, diag.Error, "a.tf", "x.tf"),
		finding("keys", rules.UnknownForEach, diag.Error, "a.tf", "x.tf"),
		finding("null", rules.NullCount, diag.Error, "a.tf", "x.tf"),
		finding("other-origin", rules.UnknownCount, diag.Info, "a.tf", "y.tf"),
	})
	var got [][]string
	for _, group := range GroupByCause(findings) {
		var addresses []string
		for _, member := range group {
			addresses = append(addresses, member.Address)
		}
		got = append(got, addresses)
	}
	equal(t, "groups", got, [][]string{{"null"}, {"keys", "warned"}, {"other-origin"}, {"elsewhere"}})
}
