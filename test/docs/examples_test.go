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

var hclBlock = regexp.MustCompile("(?ms)^```hcl\n(.*?)^```$")

func TestExamples(t *testing.T) {
	forEachExample(t, func(t *testing.T, e *example.Example) { e.Verify(t) })
}

func TestEachCodeHasAPageThatOpensWithAFailingAndAFixedExample(t *testing.T) {
	for _, code := range rules.Codes() {
		page := example.Run(t, t.TempDir(), "explain", string(code))
		examples := examplesIn(t, page)
		switch {
		case !strings.HasPrefix(page, "# "+string(code)+"\n") || len(examples) < 2:
			t.Errorf("%s: the page needs its code as the title, and two examples", code)
		case len(examples[0].Findings) == 0 || examples[0].Findings[len(examples[0].Findings)-1].Code != string(code):
			t.Errorf("%s: the first example states %v", code, examples[0].Findings)
		case len(examples[1].Findings) != 0:
			t.Errorf("%s: the second example states %v", code, examples[1].Findings)
		}
	}
}

// forEachExample runs a subtest for each HCL block of the pages whose blocks are whole configurations.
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

func examplesIn(t *testing.T, page string) []*example.Example {
	var examples []*example.Example
	for _, block := range hclBlock.FindAllStringSubmatch(page, -1) {
		e := example.Parse(block[1])
		if slices.Contains(e.Flags, stateFile) {
			e.Files[stateFile] = read(t, filepath.Join("testdata", stateFile))
		}
		examples = append(examples, e)
	}
	return examples
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
