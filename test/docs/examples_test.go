// Package docs tests that the documentation tells the truth.
//
// What an example should give is stated in a comment below its block, where readers do not see it.
// Each line repeats a line of the block, and adds a note of package example:
//
//	<!-- test/docs expects:
//	count = length(var.emails) # error: null-count
//	-->
//
// A line such as "# tfknown-ls check --root ." gives flags that the reader does not need.
package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/test/example"
)

const (
	repository = "../.."
	// stateFile is the prior state that examples may name.
	stateFile = "applied.tfstate"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(hcl|diff)\n(.*?)^```\n(?:<!-- test/docs expects:\n(.*?)^-->$)?")
	note      = regexp.MustCompile(`(?m) # ((error|warning|info|hint): .*|known|opaque|unsure)$`)
)

func TestExamples(t *testing.T) {
	forEachExample(t, func(t *testing.T, e *example.Example) { e.Verify(t) })
}

func TestEachCodeHasAPageThatOpensWithAFailingAndAFixedExample(t *testing.T) {
	for _, code := range rules.Codes() {
		page := readPage(t, "rules/"+string(code))
		examples := examplesIn(t, page)
		switch {
		case !strings.HasPrefix(page, "# "+string(code)+"\n") || len(examples) < 2:
			t.Errorf("%s: the page needs its code as the title, and a diff", code)
		case len(examples[0].Findings) == 0 || examples[0].Findings[len(examples[0].Findings)-1].Code != string(code):
			t.Errorf("%s: the first example states %v", code, examples[0].Findings)
		}
	}
}

func TestTheIndexLinksEveryCode(t *testing.T) {
	index := readPage(t, "errors")
	for _, code := range rules.Codes() {
		if !strings.Contains(index, fmt.Sprintf("[%s](rules/%s.md)", code, code)) {
			t.Errorf("docs/errors.md has no row for %s", code)
		}
	}
}

// forEachExample runs a subtest for each example of the pages whose blocks are whole configurations.
func forEachExample(t *testing.T, test func(*testing.T, *example.Example)) {
	pages := []string{"evaluation", "providers"}
	for _, code := range rules.Codes() {
		pages = append(pages, "rules/"+string(code))
	}
	for _, page := range pages {
		for i, e := range examplesIn(t, readPage(t, page)) {
			t.Run(fmt.Sprintf("%s/%d", page, i+1), func(t *testing.T) {
				t.Parallel()
				test(t, e)
			})
		}
	}
}

// examplesIn reads a diff as two examples: the findings that it states are those before the change.
func examplesIn(t *testing.T, page string) []*example.Example {
	var examples []*example.Example
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		language, text, expectations := block[1], block[2], block[3]
		if language == "diff" {
			before := example.Parse(annotated(t, sideOf(text, '-'), expectations))
			after := example.Parse(sideOf(text, '+'))
			after.Flags = before.Flags
			examples = append(examples, before, after)
			continue
		}
		e := example.Parse(annotated(t, text, expectations))
		if slices.Contains(e.Flags, stateFile) {
			e.Files[stateFile] = read(t, filepath.Join("testdata", stateFile))
		}
		examples = append(examples, e)
	}
	return examples
}

// annotated puts the note of each expectation on the line of the text that it repeats.
func annotated(t *testing.T, text, expectations string) string {
	lines := strings.Split(text, "\n")
	for expectation := range strings.Lines(expectations) {
		expectation = strings.TrimSpace(expectation)
		if strings.HasPrefix(expectation, "# tfknown-ls check ") {
			lines = slices.Insert(lines, 0, expectation)
			continue
		}
		stated := note.FindString(expectation)
		repeated := strings.TrimSuffix(expectation, stated)
		i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == repeated })
		if i < 0 || stated == "" {
			t.Fatalf("%q must be a line of the example and a note:\n%s", expectation, text)
		}
		lines[i] += stated
	}
	return strings.Join(lines, "\n")
}

// sideOf returns the text before a diff, for the sign -, or after it, for +.
func sideOf(diff string, sign byte) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		switch line[0] {
		case sign, ' ':
			text.WriteString(line[1:])
		case '\n':
			text.WriteString(line)
		}
	}
	return text.String()
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	return read(t, filepath.Join(repository, "docs", name+".md"))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
