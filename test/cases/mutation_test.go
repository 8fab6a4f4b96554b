package cases_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

var mutants = flag.Int("mutants", 2, "loosened copies of each case")

// People leave out types, defaults and var files, and build values in loops. The cases seldom do.
func TestLooserCodeDoesNotCrash(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			name := fnv.New64()
			_, _ = name.Write([]byte(c.Name()))
			random := rand.New(rand.NewPCG(*seed, name.Sum64()))
			for range *mutants {
				mutant := *allowingOldEngines(c)
				mutant.Files = loosened(random, mutant.Files)
				dir := t.TempDir()
				if err := mutant.Show(dir); err != nil {
					t.Fatal(err)
				}
				t.Logf("checking:\n%s", mutant.Format())
				// A crash is exit code 2, which run does not accept.
				for _, d := range run(t, dir, c.CheckArgs(""), c.Header("env")) {
					if d.Message == "" || d.Range.Filename == "" {
						t.Errorf("a finding lacks a message or a place: %+v", d)
					}
				}
			}
		})
	}
}

var (
	typeArgument    = regexp.MustCompile(`(?m)^ +type += (?:[a-z]+|.*\))$|\btype = [a-z()]+ `)
	defaultArgument = regexp.MustCompile(`(?m)^ +default += .*[^\[{(\n]$|\bdefault = \S+ `)
	inputReference  = regexp.MustCompile(`\b(?:var|local)\.\w+`)

	loops = []string{
		`[for x in [%s] : x][0]`, `{ for k, x in { a = %s } : k => x }.a`, `[for x in %s : x]`, `{ for k, x in %s : k => x }`,
		`[for x in %s : x.id == "a" ? uuid() : x.name]`, `flatten([for x in %s : [for y in x : y if y != null]])`,
	}
)

// loosened returns the files without some of their types, defaults and var files, and with some values in loops.
func loosened(random *rand.Rand, files casefile.Files) casefile.Files {
	sometimes := func(oneIn int, change func(string) string) func(string) string {
		return func(text string) string {
			if random.IntN(oneIn) > 0 {
				return text
			}
			return change(text)
		}
	}
	drop := func(string) string { return "" }
	wrap := func(reference string) string { return fmt.Sprintf(loops[random.IntN(len(loops))], reference) }
	files = maps.Clone(files)
	for _, name := range files.Names() {
		switch {
		case strings.Contains(name, ".tfvars") && random.IntN(3) == 0:
			delete(files, name)
		case slices.ContainsFunc([]string{".tf", ".tofu"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
			text := typeArgument.ReplaceAllStringFunc(files[name], sometimes(2, drop))
			text = defaultArgument.ReplaceAllStringFunc(text, sometimes(3, drop))
			files[name] = inputReference.ReplaceAllStringFunc(text, sometimes(5, wrap))
		}
	}
	return files
}
