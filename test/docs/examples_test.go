// Package docs tests that the documentation tells the truth.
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
	codeBlock    = regexp.MustCompile("(?ms)^```(hcl|diff)\n(.*?)^```$")
	findingNotes = regexp.MustCompile(`(?m) +# (error|warning|info|hint): .*$`)
)

func TestExamples(t *testing.T) {
	forEachExample(t, func(t *testing.T, e *example.Example) { e.Verify(t) })
}

func TestEachCodeHasAPageThatOpensWithAFailingAndAFixedExample(t *testing.T) {
	for _, code := range rules.Codes() {
		page := example.Run(t, t.TempDir(), "explain", string(code))
		examples := examplesIn(t, page)
		switch {
		case !strings.HasPrefix(page, "# "+string(code)+"\n") || len(examples) < 2:
			t.Errorf("%s: the page needs its code as the title, and a diff", code)
		case len(examples[0].Findings) == 0 || examples[0].Findings[len(examples[0].Findings)-1].Code != string(code):
			t.Errorf("%s: the first example states %v", code, examples[0].Findings)
		}
	}
}

// forEachExample runs a subtest for each example of the pages whose blocks are whole configurations.
func forEachExample(t *testing.T, test func(*testing.T, *example.Example)) {
	pages := []string{"evaluation"}
	for _, code := range rules.Codes() {
		pages = append(pages, "rules/"+string(code))
	}
	for _, page := range pages {
		for i, e := range examplesIn(t, read(t, filepath.Join(repository, "docs", page+".md"))) {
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
		if block[1] == "diff" {
			fixed := findingNotes.ReplaceAllString(sideOf(block[2], '+'), "")
			examples = append(examples, example.Parse(sideOf(block[2], '-')), example.Parse(fixed))
			continue
		}
		e := example.Parse(block[2])
		if slices.Contains(e.Flags, stateFile) {
			e.Files[stateFile] = read(t, filepath.Join("testdata", stateFile))
		}
		examples = append(examples, e)
	}
	return examples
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

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
