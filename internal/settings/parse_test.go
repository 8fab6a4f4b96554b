package settings

import (
	"fmt"
	"strings"
	"testing"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

func TestMistakesInSettingsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		`engin = "terraform"`:                    `1:1 Did you mean "engine"?`,
		`engine = "pulumi-3"`:                    "1:10 is not an engine",
		`engine = var.engine`:                    "1:10 Write a string",
		`engine = "unclosed`:                     "1:10 syntax error",
		`format_version = 2`:                     "1:18 upgrade tfknown-ls",
		`first_apply = "yes"`:                    "1:15 true or false",
		`exclude = "legacy"`:                     "1:11 list of strings",
		`exclude = ["ok", "[a"]`:                 "1:18 not a valid pattern",
		`exclude = [null]`:                       "1:12 Write a string",
		`workspaces = ["a", "{name}-b"]`:         "1:20 {dir} is",
		`workspaces = 1`:                         "1:14 Write a string",
		`severity = ["off"]`:                     "1:12 Write a map",
		`severity = { unknown-cuont = "off" }`:   "1:14 is not a code",
		`severity = { unknown-count = "fatal" }`: "1:30 is not a severity",
		`root {}`:                                "1:6 label",
		`root "../up" {}`:                        "1:1 is outside",
		"root \"a\" {}\nroot \"./a\" {}":         "2:1 declared twice",
		`module_source "a/b/c" {}`:               "1:1 needs a path",
		"root \"a\" {\nenvironment \"x\" {}\nenvironment \"x\" {}\n}": "3:1 a name of its own",
		"a = " + strings.Repeat("(", 200_000):                         "1:261 limit",
	} {
		problems := parse(files.NewView(files.NewDisk()), &source.File{Path: "/ws/" + FileName, Text: []byte(text)}).Problems
		place, words, _ := strings.Cut(want, " ")
		if len(problems) != 1 || fmt.Sprintf("%d:%d", problems[0].Range.Start.Line, problems[0].Range.Start.Column) != place || !strings.Contains(problems[0].Message, words) {
			t.Errorf("%.60s: got %+v, want %s", text, problems, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("engine = \"opentofu\"\nexclude = [\"a\"]\nseverity = { null-count = \"off\" }\nroot \"a\" {\n environment \"b\" { state = \"s\" }\n}\nmodule_source \"a//b?c\" { path = \".\" }")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.NewFile("/ws/"+FileName, []byte(text))
		if err != nil {
			return
		}
		for _, problem := range parse(files.NewView(files.NewDisk()), file).Problems {
			if problem.Range.Filename != file.Path || problem.Message == "" {
				t.Errorf("a problem without a place or a message: %+v", problem)
			}
		}
	})
}
