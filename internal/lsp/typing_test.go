package lsp

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"tfknown-ls/internal/source"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/lsptest"
)

// typeIn inserts text a character at a time, and calls check when each has been analysed.
func (s *session) typeIn(name string, offset int, text string, check func()) {
	for i, character := range text {
		s.Splice(name, offset+i, offset+i, string(character))
		s.settle()
		check()
	}
}

// marked describes all that is shown by code, severity and the text under it.
func (s *session) marked() (marks []string) {
	shown := s.Shown()
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		for _, diagnostic := range shown[name] {
			marks = append(marks, name+" "+diagnostic.Code+" "+string(rune('0'+diagnostic.Severity))+" "+s.Covered(name, diagnostic.Range))
		}
	}
	return marks
}

func TestTypingCausesNoFlicker(t *testing.T) {
	remote := "terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n  }\n}\n\n" + callerText
	for name, test := range map[string]struct {
		tree               fileSet
		file, before, text string
	}{
		"a new block above":     {callerAndChild(), "main.tf", "module", "resource \"terraform_data\" \"x\" {\n  input = { a = [\"${upper(\"b\")}\"] }\n}\n\n"},
		"in the failing block":  {callerAndChild(), "child/main.tf", "  count", "  input = <<EOT\n${var.name}\nEOT\n"},
		"in the variable":       {callerAndChild(), "child/main.tf", "  type", "  description = \"é\"\n"},
		"in the origin":         {callerAndChild(), "main.tf", "}\n\nmodule", " prefix = \"p\" "},
		"above a call's source": {callerAndChild(), "main.tf", "  source", "  providers = {}\n"},
		"in the backend":        {fileSet{"main.tf": remote, "child/main.tf": childText}, "main.tf", "    bucket", "    key = \"k\"\n"},
		"in a variables file": {
			fileSet{"main.tf": switchedText, "flag.txt": "on", "terraform.tfvars": "on = true\n"}, "terraform.tfvars", "on", "other = [\"a\"]\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, test.tree, nil)
			s.Open(test.file)
			s.settle()
			want := s.marked()
			if len(want) == 0 {
				t.Fatal("nothing is marked")
			}
			at, text := s.Index(test.file, test.before), test.text
			if strings.HasSuffix(text, "\n") { // open a line first, as people do
				s.Splice(test.file, at, at, "\n")
				text = strings.TrimSuffix(text, "\n")
			}
			s.typeIn(test.file, at, text, func() {
				if got := s.marked(); !slices.Equal(got, want) {
					t.Fatalf("marked %q, want %q, in:\n%s", got, want, s.Text(test.file))
				}
			})
		})
	}
}

const emptyBlockText = `variable "on" { default = true }
variable "arn" { default = null }
variable "ids" { default = ["a"] }
provider "random" {}
resource "terraform_data" "a" {
  
}
`

func TestTypingACorrectLineRaisesNothing(t *testing.T) {
	for _, line := range []string{"count = var.on ? 1 : 0", "count = var.arn != null ? 1 : 0", "for_each = var.ids == null ? {} : {}",
		`input = lookup({ ab = 1 }, "ab")`, `input = tonumber("-1")`} {
		s := start(t, fileSet{"main.tf": emptyBlockText}, nil)
		s.Open("main.tf")
		at := s.Index("main.tf", "\n}\n")
		raisesNothing := func() { s.expect("main.tf") }
		s.typeIn("main.tf", at, line, raisesNothing)
		for end := at + len(line); end > at; end-- {
			s.Splice("main.tf", end-1, end, "")
			raisesNothing()
		}
	}
}

func TestAWrongLineIsReportedOnceItIsFinished(t *testing.T) {
	const line = "count = var.on"
	for name, test := range map[string]struct {
		delay  time.Duration
		finish func(s *session, end int)
	}{
		"paused":                {20 * time.Millisecond, func(*session, int) {}},
		"saved":                 {time.Hour, func(s *session, _ int) { s.saveFor(manualSave, "main.tf") }},
		"the cursor left":       {time.Hour, func(s *session, _ int) { s.Notify("tfknown/lineFinished", nil) }},
		"a key on another line": {time.Hour, func(s *session, _ int) { s.Splice("main.tf", 0, 0, " ") }},
		"a new line":            {time.Hour, func(s *session, end int) { s.Splice("main.tf", end, end, "\n  ") }},
		"another file":          {time.Hour, func(s *session, _ int) { s.Splice("notes.txt", 0, 0, "a") }},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, fileSet{"main.tf": emptyBlockText}, nil, withoutPolling, func(s *server) { s.typing.pause = test.delay })
			s.OpenText("notes.txt", "")
			s.Open("main.tf")
			at := s.Index("main.tf", "\n}\n")
			s.typeIn("main.tf", at, line, func() {})
			test.finish(s, at+len(line))
			s.AwaitCodes("main.tf", "invalid-count")
		})
	}
}

const manualSave, autoSave = 1, 2

func (s *session) saveFor(reason int, name string) {
	params := s.Document(name)
	params["reason"] = reason
	s.Notify("textDocument/willSave", params)
	s.Save(name)
}

func TestNothingNewShowsOnTheLineBeingTyped(t *testing.T) {
	const line = "count = contains(var.ids, \"a\")"
	for name, interrupt := range map[string]func(s *session, end int){
		"typing over a closed bracket": func(s *session, end int) { s.Splice("main.tf", end-1, end, ")") },
		"auto-save":                    func(s *session, _ int) { s.saveFor(autoSave, "main.tf") },
		"a save with no reason":        func(s *session, _ int) { s.Save("main.tf") },
		"a pause":                      func(*session, int) { time.Sleep(50 * time.Millisecond) },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, fileSet{"main.tf": emptyBlockText}, object{"initializationOptions": object{"finishesLines": true}},
				func(s *server) { s.typing.pause = time.Millisecond })
			s.Open("main.tf")
			at := s.Index("main.tf", "\n}\n")
			s.typeIn("main.tf", at, line, func() { s.expect("main.tf") })
			interrupt(s, at+len(line))
			if s.expect("main.tf"); s.labels("main.tf") != nil || s.status().Verdict != "pending" {
				t.Errorf("hints %q, status %+v", s.labels("main.tf"), s.status())
			}
			s.Notify("tfknown/lineFinished", nil)
			s.expect("main.tf", "invalid-count")
		})
	}
}

// The editor has closed the quotes and brackets, so every prefix of the key parses, and is missing.
func TestAKeyBeingTypedIsNotYetMissing(t *testing.T) {
	s := start(t, fileSet{"main.tf": strings.Replace(emptyBlockText, "  \n", "  count = { staging = 1 }[\"staging\"]\n", 1)}, nil)
	s.Open("main.tf")
	at := s.Index("main.tf", `staging"]`)
	s.Splice("main.tf", at, at+len("staging"), "")
	s.typeIn("main.tf", at, "stagin", func() { s.expect("main.tf") })
	s.Notify("tfknown/lineFinished", nil)
	s.expect("main.tf", "missing-key")
}

func TestALetterOverASelectionBeginsALine(t *testing.T) {
	s := start(t, fileSet{"main.tf": passingText}, nil)
	s.Open("main.tf")
	s.Replace("main.tf", "count = 2", "count = n")
	s.typeIn("main.tf", s.Index("main.tf", "count = n")+len("count = n"), "ull", func() { s.expect("main.tf") })
}

func TestOtherBlocksStayLiveWhileOneIsBroken(t *testing.T) {
	s := start(t, fileSet{"main.tf": failingText}, nil)
	s.Open("main.tf")
	s.expect("main.tf", "unknown-count")
	s.Splice("main.tf", 0, 0, "output \"x\" {\n  value = foo(\n}\n\n")
	s.expect("main.tf", "unknown-count")
	s.Replace("main.tf", failingCount, "2")
	s.expect("main.tf")
	s.Replace("main.tf", "count = 2", "count = "+failingCount)
	s.expect("main.tf", "unknown-count")
}

func TestSyntaxErrorIsReportedOnceTypingEnds(t *testing.T) {
	for name, test := range map[string]struct {
		pause time.Duration
		end   func(*session)
	}{
		"saved":  {time.Hour, func(s *session) { s.expect("main.tf", "unknown-count"); s.Save("main.tf") }},
		"paused": {20 * time.Millisecond, func(*session) {}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, fileSet{"main.tf": failingText}, nil, withoutPolling, func(s *server) { s.typing.pause = test.pause })
			s.Open("main.tf")
			s.expect("main.tf", "unknown-count")
			s.Replace("main.tf", "  count", "  input = [\n  count")
			test.end(s)
			s.Until("only the syntax error", func() bool {
				return slices.Equal(slices.Compact(lsptest.Codes(s.Shown()["main.tf"])), []string{"not-analysed"})
			})
		})
	}
}

// Every prefix of a file is either broken or lacks whole blocks, and neither may fail a plan that
// the whole file does not.
func TestTypingWholeFilesInventsNoFailure(t *testing.T) {
	for caseName, name := range (fileSet{
		"null-test-on-new-arn-coalesced": "main.tf",
		"null-test-on-new-arn":           "modules/role/main.tf",
		"depends-on-removed":             "main.tf",
	}) {
		t.Run(caseName, func(t *testing.T) {
			recorded, err := casefile.Read("../../testdata/cases/core/" + caseName + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			s := start(t, recorded.Files, nil, withoutPolling)
			s.settle()
			want := s.marked()
			s.OpenText(name, "")
			s.typeIn(name, 0, recorded.Files[name], func() {
				for _, mark := range s.marked() {
					if strings.Contains(mark, "-count ") && !slices.Contains(want, mark) {
						t.Fatalf("invented %q in:\n%s", mark, s.Text(name))
					}
				}
			})
			if got := s.marked(); !slices.Equal(got, want) {
				t.Errorf("at the end %q, want %q", got, want)
			}
		})
	}
}

func TestShiftingASpan(t *testing.T) {
	const before = "aa [bbb] cc"
	for after, want := range (fileSet{
		"xaa [bbb] cc":  "[bbb]",
		"aa x[bbb] cc":  "[bbb]",
		"aa [bbb]x cc":  "[bbb]",
		"aa [bxbb] cc":  "[bxbb]",
		"aa [b] cc":     "[b]",
		"abb] cc":       "bb]",
		"aa [bbc":       "[bb",
		"aa (other) cc": "",
	}) {
		old, file := &source.File{Text: []byte(before)}, &source.File{Text: []byte(after)}
		change, span, got := difference(old, file), old.Range(3, 8), ""
		if !change.erases(span) {
			got = string(file.Slice(change.shift(span)))
		}
		if got != want {
			t.Errorf("in %q the span covers %q, want %q", after, got, want)
		}
	}
}

func TestDifferenceInALongFile(t *testing.T) {
	long := strings.Repeat("0123456789", 100)
	for _, at := range []int{0, 255, 256, 257, 744, 999} {
		got := difference(&source.File{Text: []byte(long)}, &source.File{Text: []byte(long[:at] + "xy" + long[at+1:])})
		if got.start != at || got.oldEnd != at+1 || got.newEnd != at+2 {
			t.Errorf("a change at %d is found from %d to %d, now %d", at, got.start, got.oldEnd, got.newEnd)
		}
	}
}
