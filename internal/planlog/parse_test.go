package planlog

import (
	"strings"
	"testing"
)

const coloured = "\x1b[31m╷\x1b[0m\x1b[0m\n\x1b[31m│\x1b[0m \x1b[0m\x1b[1m\x1b[31mError: \x1b[0m\x1b[0m\x1b[1mInvalid 'for' condition\x1b[0m\n" +
	"\x1b[31m│\x1b[0m \x1b[0m\x1b[0m  on main.tf line 2, in data \"a\" \"b\":\n" +
	"\x1b[31m│\x1b[0m \x1b[0m   2:   query = \x1b[4m\"rate[5m]\"\x1b[0m\x1b[0m\n\x1b[31m╵\x1b[0m\x1b[0m\n"

func TestColoursAreDroppedHoweverTheyWereSaved(t *testing.T) {
	want := Error{Summary: "Invalid for condition", File: "main.tf", Line: 2, block: "data.a.b", code: `query="rate[5m]"`}
	for _, escape := range []string{"\x1b", "^[", "\uFFFD", ""} {
		log, err := Parse([]byte(strings.ReplaceAll(coloured, "\x1b", escape)))
		if err != nil || len(log.Errors) != 1 || log.Errors[0] != want {
			t.Errorf("with %q for ESC: got %+v, %v", escape, log, err)
		}
	}
}

// Any text is a log, whose errors each have a heading and can be looked up.
func FuzzParse(f *testing.F) {
	f.Add(coloured)
	f.Add("Terraform v1.5.7\n[a/b] Error: Cycle: local.a, local.b\n")
	f.Add(`{"@message":"Error: A","diagnostic":{"detail":"b","range":{"filename":"c","start":{"line":1}},"snippet":{"code":"d\ne","start_line":1}}}`)
	f.Add(`{"msg":"Error: A\n  on b line 1:\n 1: c\n","working-dir":"d"}`)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		listed := map[int]bool{}
		for _, positions := range newIndex(log.Errors) {
			for _, n := range positions {
				listed[n] = true
			}
		}
		if len(listed) != len(log.Errors) {
			t.Errorf("the index has %d of %d errors", len(listed), len(log.Errors))
		}
		for _, logged := range log.Errors {
			if logged.Line < 0 || strings.ContainsAny(logged.Summary+logged.File, "\x1b\n\r") {
				t.Errorf("%+v cannot be printed on one line", logged)
			}
			log.mentions(logged.File)
		}
	})
}
