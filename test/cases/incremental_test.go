package cases_test

import (
	"flag"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the property tests")
	edits = flag.Int("edits", 8, "random edits of each case")
)

// Every file of a case is edited: modules, variables files, states and what functions read.
func TestReanalysisEqualsAColdAnalysis(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, c)
			previous := e.reanalyze(nil)
			for range *edits {
				name := pick(e.random, e.files.Names())
				before := e.files[name]
				if e.random.IntN(4) == 0 {
					e.write(name, c.Files[name])
				} else {
					e.write(name, mutate(e.random, before))
				}
				previous = e.reanalyze(previous)
				if diff := differences(e.analyze(), previous); diff != "" {
					t.Fatalf("after this edit of %s:\n%s\n(-cold +incremental):\n%s", name, cmp.Diff(before, e.files[name]), diff)
				}
			}
		})
	}
}

// editor holds a case whose files are edited as unsaved buffers.
type editor struct {
	t        *testing.T
	random   *rand.Rand
	root     unit.Root
	files    casefile.Files
	snapshot *workspace.Snapshot
}

func newEditor(t *testing.T, c *casefile.Case) *editor {
	t.Helper()
	hash := fnv.New64()
	_, _ = hash.Write([]byte(c.Name()))
	e := &editor{t: t, random: rand.New(rand.NewPCG(*seed, hash.Sum64())), files: maps.Clone(c.Files.Visible())}
	e.root.Dir = extract(t, e.files)
	options := unit.Options{Folders: []string{e.root.Dir}}
	options.Engine = must(dialect.Parse(pick(e.random, c.Engines())))
	if e.random.IntN(2) == 0 { // otherwise it may be a reusable module
		options.Roots = options.Folders
	}
	e.snapshot = workspace.New(options)
	return e
}

func (e *editor) write(name, text string) {
	e.files[name] = text
	if file, err := source.NewFile(filepath.Join(e.root.Dir, filepath.FromSlash(name)), []byte(text)); err == nil {
		e.snapshot = e.snapshot.WithBuffer(file)
	}
}

func (e *editor) analyze() *workspace.Analysis {
	return must(e.snapshot.Analyze(e.t.Context(), e.root))
}

func (e *editor) reanalyze(previous *workspace.Analysis) *workspace.Analysis {
	return must(e.snapshot.Reanalyze(e.t.Context(), e.root, previous))
}

func differences(want, got *workspace.Analysis) string {
	for _, path := range want.Paths() {
		if !got.Read(path) {
			return "does not depend on " + path
		}
	}
	return cmp.Diff(want.Findings, got.Findings, cmpopts.EquateEmpty()) + cmp.Diff(want.Sites, got.Sites, cmpopts.EquateEmpty())
}

var (
	word       = regexp.MustCompile(`\w+`)
	literal    = regexp.MustCompile(`"[\w-]*"|\b(\d+|true|false|null)\b`)
	assignment = regexp.MustCompile(`(?m) = [^\n{\[(]+$`)
	block      = regexp.MustCompile(`(?ms)^\w[^\n]*\}\n|^\w[^\n]*\{\n.*?^\}\n`)
	line       = regexp.MustCompile(`(?m)^.*\n`)
)

// mutate makes one edit of the kinds that people make, some of which leave the text broken.
func mutate(random *rand.Rand, text string) string {
	replace := func(pattern *regexp.Regexp, with func(old string) string) string {
		spans := pattern.FindAllStringIndex(text, -1)
		if spans == nil {
			return text + "\n"
		}
		span := pick(random, spans)
		return text[:span[0]] + with(text[span[0]:span[1]]) + text[span[1]:]
	}
	anyOf := func(pattern *regexp.Regexp, more ...string) func(string) string {
		return func(string) string { return pick(random, slices.Concat(pattern.FindAllString(text, -1), more)) }
	}
	switch random.IntN(10) {
	case 0:
		return replace(line, func(old string) string { return pick(random, []string{"\n", "# note\n", " "}) + old })
	case 1:
		return replace(line, func(string) string { return "" })
	case 2:
		return replace(word, anyOf(word, "renamed"))
	case 3:
		return replace(block, func(string) string { return "" })
	case 4:
		moved := ""
		rest := replace(block, func(old string) string { moved = old; return "" })
		return moved + rest
	case 5:
		return replace(block, func(old string) string { return strings.TrimSuffix(old, "}\n") })
	case 6, 7:
		return replace(assignment, anyOf(assignment, " = null", " = uuid()"))
	}
	return replace(literal, anyOf(literal, "null", "0", `""`))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
