package probe

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/testing/casefile"
)

var newest = dialect.Newest(dialect.OpenTofu)

func expectSyntax(t *testing.T, probes []*Probe) {
	t.Helper()
	for _, phase := range []Phase{Applied, Planned} {
		for name, text := range Configure(probes, phase).Files {
			if strings.HasPrefix(name, "fixtures/") {
				continue
			}
			if _, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos); diagnostics.HasErrors() {
				t.Fatalf("%v in\n%s", diagnostics, text)
			}
		}
	}
}

func TestProbesAndTheirSimplerFormsParse(t *testing.T) {
	for _, family := range []Family{FirstApply, PriorState, Change, Arguments, Errors} {
		probes := Generate(family, newest, 1, 0, 300)
		expectSyntax(t, probes)
		for _, p := range probes[:10] {
			expectSyntax(t, p.Simpler())
		}
	}
}

func TestEveryProductionCanBeGenerated(t *testing.T) {
	used := map[*production]bool{}
	for _, family := range []Family{FirstApply, PriorState, Change, Arguments, Errors} {
		for _, p := range Generate(family, newest, 1, 0, 20000) {
			p.walk(func(node *Probe) { used[node.production] = true })
		}
	}
	for k, r := range grammar {
		for _, p := range slices.Concat(r.known, r.unknown, r.withheld, r.rare, r.forms, r.inputs, carriers) {
			if !used[p] {
				t.Errorf("%s is never made by %+v", k, *p)
			}
		}
	}
}

func TestTheSeedDecidesTheProbes(t *testing.T) {
	files := func(seed uint64, count int) casefile.Files {
		return Configure(Generate(FirstApply, newest, seed, 0, count)[:20], Planned).Files
	}
	if !maps.Equal(files(1, 20), files(1, 50)) {
		t.Error("one seed gave two sets of probes")
	}
	if maps.Equal(files(1, 20), files(2, 20)) {
		t.Error("two seeds gave the same probes")
	}
}

func TestOnlyConditionalProbesUseWithheldInputs(t *testing.T) {
	withheld := 0
	for _, p := range Generate(FirstApply, newest, 1, 0, 300) {
		files := Configure([]*Probe{p}, Planned).Files
		if files[casefile.Withheld] == "" {
			continue
		}
		if withheld++; !p.Conditional() || strings.Contains(files["terraform.tfvars"], "unseen") {
			t.Errorf("the probe is not conditional, or shows its input:\n%v", files)
		}
	}
	if withheld == 0 {
		t.Error("no probe has a withheld input")
	}
}
