package lsp

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/testing/lsptest"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// The walk edits these files, and writes these texts to them.
var (
	walkFiles = []string{
		"main.tf", "extra.tf", "terraform.tfvars", "child/main.tf", "child/more.tf", "child/child/main.tf",
		"other/main.tf", "other/child/main.tf", "deep/er/main.tf",
		"prod.tfvars", "envs/dev.tfvars", "terraform.tfstate", "live/terragrunt.hcl",
	}
	walkTexts = []string{
		callerText, childText, failingText, passingText, "",
		strings.Replace(callerText, "./child", "../child", 1),
		strings.Replace(callerText, "./child", "example/remote/null", 1),
		"variable \"name\" {\n  default = null\n}\n\nmodule \"child\" {\n  source = \"./child\"\n  name   = var.name\n}\n",
		"terraform {\n  backend \"s3\" {}\n}\n",
		"variable \"name\" {}\n" + strings.Replace(failingText, failingCount, "var.name == null ? 0 : "+failingCount, 1),
	}
	walkStates = []string{sizeState, `{"version":4,"resources":[]}`}
	walkUnits  = []string{
		"terraform {\n  source = \"../child\"\n}\ninputs = { name = \"a\" }\n",
		"terraform {\n  source = \"../other\"\n}\n",
	}
	walkValues    = []string{"name = \"a\"\n", "name = null\n", ""}
	walkFragments = []string{"", "", "\n", "{", "}", "\"", "# ", "é", "1"}
)

// walk makes random changes as a user would, in the editor and behind its back.
type walk struct {
	*session
	random  *rand.Rand
	watches bool
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (w walk) step() {
	name := pick(w.random, walkFiles)
	text := pick(w.random, walkTexts)
	switch {
	case config.IsVariablesFile(name):
		text = pick(w.random, walkValues)
	case strings.HasSuffix(name, ".tfstate"):
		text = pick(w.random, walkStates)
	case isHCLFile(name):
		text = pick(w.random, walkUnits)
	}
	_, err := os.Stat(w.Path(name))
	exists := err == nil
	switch choice := w.random.IntN(10); {
	case choice == 0:
		w.settle()
	case choice == 1:
		name = pick(w.random, []string{name, name, "child", "deep", "envs"})
		for _, open := range walkFiles { // or whether its buffer counts would depend on when the server last looked
			if w.IsOpen(open) && strings.HasPrefix(open+"/", name+"/") {
				w.Close(open)
			}
		}
		w.Remove(name)
		w.tell(deleted, name)
	case choice <= 3:
		w.WriteFile(name, text)
		w.wrote(name, exists)
	case !w.IsOpen(name) && exists:
		w.Open(name)
	case !w.IsOpen(name):
		w.OpenText(name, text)
	case choice == 4:
		w.Close(name)
	case choice == 5:
		w.Save(name)
		w.wrote(name, exists)
	case choice <= 7:
		w.SetText(name, text)
	default:
		characters := []rune(w.Text(name))
		start := w.random.IntN(len(characters) + 1)
		end := min(len(characters), start+w.random.IntN(3))
		w.Splice(name, len(string(characters[:start])), len(string(characters[:end])), pick(w.random, walkFragments))
	}
}

// wrote gives each write a time of its own, which a test is too quick to get from the system.
func (w walk) wrote(name string, existed bool) {
	when := time.Unix(w.random.Int64N(1<<30), 0)
	if err := os.Chtimes(w.Path(name), when, when); err != nil {
		w.t.Fatal(err)
	}
	if existed {
		w.tell(changed, name)
	} else {
		w.tell(created, name)
	}
}

func (w walk) tell(change int, name string) {
	if w.watches {
		w.report(change, name)
	}
}

// coldCheck does what the check command does, in a copy of the folder with every buffer saved.
// It lists a line for each diagnostic to expect.
func (w walk) coldCheck() (lines []string) {
	saved := lsptest.NewEditor(w.Client, w.t.TempDir())
	for _, name := range walkFiles {
		if _, err := os.Stat(w.Path(name)); err == nil || w.IsOpen(name) {
			saved.WriteFile(name, w.Text(name))
		}
	}
	for _, dir := range []string{"child", "child/child", "other/child", "other"} { // an empty folder is not a missing one
		if _, err := os.Stat(w.Path(dir)); err == nil {
			saved.WriteFile(dir+"/.keep", "")
		}
	}
	snapshot := workspace.New(unit.Options{Folders: []string{saved.Dir}})
	index, err := snapshot.Index(w.t.Context())
	if err != nil {
		w.t.Fatal(err)
	}
	var findings []diag.Finding
	for _, id := range index.Roots() {
		result, err := snapshot.Analyze(w.t.Context(), id)
		if err != nil {
			w.t.Fatal(err)
		}
		findings = append(findings, result.Findings...)
	}
	findings = workspace.MergeEnvironments(findings)
	for _, finding := range findings {
		if finding.Sink != finding.Range && !finding.Sink.Overlaps(finding.Range) {
			finding.Range = finding.Sink
			findings = append(findings, finding)
		}
	}
	for _, group := range workspace.GroupByCause(workspace.SortFindings(findings)) {
		lead := group[0]
		file, err := snapshot.File(lead.Range.Filename)
		if err != nil {
			w.t.Fatal(err)
		}
		lines = append(lines, fmt.Sprint(
			saved.Name(string(hostPlatform.uri(file.Path))), " ",
			file.Position(lead.Range.Start.Byte, source.UTF16), file.Position(lead.Range.End.Byte, source.UTF16),
			5-int(lead.Severity), " ", lead.Code, " ", firstLine(lead.Message),
		))
	}
	slices.Sort(lines)
	return lines
}

func (w walk) shownLines() (lines []string) {
	for name, diagnostics := range w.Shown() {
		for _, d := range diagnostics {
			lines = append(lines, fmt.Sprint(name, " ", d.Range.Start, d.Range.End, d.Severity, " ", d.Code, " ", firstLine(d.Message)))
		}
	}
	slices.Sort(lines)
	return lines
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func TestDiagnosticsEqualAColdCheck(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := walk{random: rand.New(rand.NewPCG(seed, 0)), watches: seed%2 == 0}
			w.session = start(t, callerAndChild(), nil, func(s *server) {
				if s.typing.pause = 5 * time.Millisecond; w.watches {
					withoutPolling(s)
				}
			})
			var want []string
			defer func() {
				if t.Failed() {
					t.Logf("shown:\n%s\nwant:\n%s", strings.Join(w.shownLines(), "\n"), strings.Join(want, "\n"))
				}
			}()
			for range 8 {
				for range 1 + w.random.IntN(15) {
					w.step()
				}
				want = w.coldCheck()
				w.settle()
				w.Until("the diagnostics of a cold check", func() bool { return slices.Equal(w.shownLines(), want) })
			}
		})
	}
}

func TestMemoryIsFlatOverManyEdits(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	s.Open("child/main.tf")
	heapAfter := func(edits int) int64 {
		for i := range edits {
			s.SetText("child/main.tf", fmt.Sprintf("%slocals {\n  edit%d = %s\n}\n", childText, i, []string{"1", "("}[i%2]))
			if i%4 == 0 {
				s.Hover("child/main.tf", "count")
				s.Forget()
			}
		}
		s.settle()
		runtime.GC()
		runtime.GC() // pools take two collections to empty
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// Keeping as little as the text of each version would take more than 1 MiB.
	if warm := heapAfter(100); heapAfter(10_000)-warm > 256<<10 {
		t.Errorf("the heap grew by %d KiB", (heapAfter(0)-warm)>>10)
	}
}

func TestNoSecretIsEverSent(t *testing.T) {
	const text = `variable "token" {
  type      = string
  sensitive = true
}

resource "terraform_data" "stored" {
  input = "public"
}

locals {
  from_state = terraform_data.stored.id
  from_token = "prefix-${var.token}"
  both       = { (local.from_state) = local.from_token }
}

resource "terraform_data" "by_state" {
  for_each = toset([local.from_state])
}

resource "terraform_data" "by_token" {
  for_each = toset([local.from_token])
}

resource "terraform_data" "invalid_state" {
  count = local.from_state
}

resource "terraform_data" "invalid_token" {
  count = tonumber(var.token)
}

module "child" {
  source   = "./child"
  for_each = local.both
  name     = each.value
}

output "both" {
  value     = local.both
  sensitive = true
}
`
	const state = `{"version":4,"resources":[{"mode":"managed","type":"terraform_data","name":"stored",
"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"attributes":{"id":"s3cret-id",
"input":{"value":"public","type":"string"},"output":{"value":"public","type":"string"},"triggers_replace":null}}]}]}`
	tree := fileSet{"main.tf": text, "child/main.tf": childText + failingText, "terraform.tfstate": state, "terraform.tfvars": "token = \"s3cret-token\"\n"}
	s := start(t, tree, nil)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		s.Open(name)
		s.InlayHints(name)
		s.CodeActions(name, s.Find(name, s.Text(name)))
		s.Call("tfknown/status", s.Document(name), nil)
		for line, content := range strings.Split(s.Text(name), "\n") {
			for character := 0; character < len(content); character += 3 {
				params := s.Document(name)
				params["position"] = lsptest.Position{Line: line, Character: character}
				s.Call("textDocument/hover", params, nil)
				s.Call("tfknown/explain", params, nil)
			}
		}
	}
	s.expectError("tfknown/setState", object{"root": s.URI("."), "state": `{"version":"s3cret"}`}, requestFailed)
	s.expectError("tfknown/setState", object{"root": s.URI("."), "state": object{"s3cret": "s3cret"}}, invalidParams)

	if !slices.Contains(lsptest.Codes(s.Shown()["main.tf"]), "sensitive-for-each") || len(s.InlayHints("main.tf")) != 5 {
		t.Errorf("the secrets were not in use: %+v", s.Shown())
	}
	for _, message := range s.Received() {
		if said := fmt.Appendf(nil, "%s %s %v", message.Params, message.Result, message.Error); bytes.Contains(said, []byte("s3cret")) {
			t.Fatalf("leaked: %s", said)
		}
	}
}
