package report

import (
	"strings"
	"testing"

	"tfknown-ls/internal/source"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 名前":        "plain é 名前",
		"a\tb":              "a    b",
		"\x1b[2J\r\n\x7f":   `\x1b[2J\x0d\x0a\x7f`,
		"\u009b\u202e\x9b":  `\u009b\u202e\x9b`,
		" \u00a0::error::x": " \u00a0:\\:error::x",
		"git::https://a":    "git::https://a",
		"##[error] ##vso[x": `##\[error] ##vso\[x`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("é", 200)
	for _, test := range []struct{ name, text, want string }{
		{"a.tf", "\t名 = «x»\r\n", "     1 |     名 = x\n       |          ^\n"},
		{"a.tf", "a = «[\n1,\n2,\n3,\n4,\n]»", "     1 | a = [\n     2 | 1,\n     3 | 2,\n     4 | 3,\n     5 | 4,\n       | ...\n"},
		{"a.tf.json", long + "«x»" + long, "     1 | ..." + long[:40] + "x" + long[:40] + "...\n       | " + strings.Repeat(" ", 23) + "^\n"},
		{"a.tfvars", "a = «1»", ""},
		{"terraform.tfstate", "«{}»", ""},
	} {
		before, rest, _ := strings.Cut(test.text, "«")
		marked, after, _ := strings.Cut(rest, "»")
		file, err := source.NewFile(test.name, []byte(before+marked+after))
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		out := newPrinter(&got, &Files{Read: func(string) (*source.File, error) { return file, nil }}, false)
		out.excerpt(file.Range(len(before), len(before+marked)), bold)
		if err := out.flush(); err != nil || got.String() != test.want {
			t.Errorf("%s: got %v\n%s\nwant\n%s", test.name, err, &got, test.want)
		}
	}
}
