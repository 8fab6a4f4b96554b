package workspace

import (
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
)

func init() { parallel.CrashesAreFatal = true }

type panickingCatalog struct{}

func (panickingCatalog) Schema(string, provider.Mode, string) *provider.Schema { panic("hunter2") }

func TestAPanicCostsOneRootAndFailsTests(t *testing.T) {
	files := newTree(t, `
-- main.tf --
resource "acme_thing" "a" {}
resource "acme_thing" "b" { count = length(acme_thing.a.ids) }
`)
	snapshot := New(unit.Options{Schemas: []provider.Catalog{panickingCatalog{}}})
	func() {
		defer func() { equal(t, "fatal in tests", recover() != nil, true) }()
		files.analyze(snapshot, ".")
	}()

	parallel.CrashesAreFatal = false
	defer func() { parallel.CrashesAreFatal = true }()
	result := files.analyze(snapshot, ".")
	if len(result.Findings) != 1 || result.Findings[0].Code != diag.NotAnalysed || result.Findings[0].Severity != diag.Warning ||
		result.Findings[0].Range.Filename != files.path("main.tf") {
		t.Fatalf("findings: %+v", result.Findings)
	}
	if !strings.Contains(result.Crash, "panickingCatalog") || strings.Contains(result.Crash, "hunter2") {
		t.Errorf("the crash must have the stack and not the value:\n%s", result.Crash)
	}
}
