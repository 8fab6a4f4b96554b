package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/tools/difftest/probe"
)

// In the made-up engine of these tests, a word in a line decides what happens to it.
const (
	failsValidation = "merge("
	failsPlan       = "random_id.new.hex"
	crashesEngine   = "lookup("
)

func linesWith(word string, files casefile.Files) []casefile.Range {
	var ranges []casefile.Range
	for _, name := range files.Names() {
		for i, line := range strings.Split(files[name], "\n") {
			if strings.Contains(line, word) {
				ranges = append(ranges, casefile.Range{Filename: name, Start: casefile.Position{Line: i + 1}})
			}
		}
	}
	return ranges
}

// madeUpPlan masks errors as the real engines do.
func madeUpPlan(_ context.Context, _ string, _ []*probe.Probe, files casefile.Files) (answer, error) {
	var said answer
	fail := func(code, word string) bool {
		for _, r := range linesWith(word, files) {
			said.Outcomes = append(said.Outcomes, casefile.Outcome{Code: code, Place: r.Place()})
		}
		return len(said.Outcomes) > 0
	}
	if len(linesWith(crashesEngine, files)) > 0 {
		said.Outcomes = []casefile.Outcome{{Code: casefile.Other, Place: "-"}}
	} else if !fail("invalid-count", failsValidation) {
		fail("unknown-count", failsPlan)
		fail("unknown-count", `"canary"`)
	}
	return said, nil
}

// madeUpCheck is right about the plan's failures, and blind to validation's.
func madeUpCheck(_ context.Context, _ string, files casefile.Files) ([]casefile.Diagnostic, error) {
	var found []casefile.Diagnostic
	for _, r := range linesWith(failsPlan, files) {
		found = append(found, casefile.Diagnostic{Code: "unknown-count", Severity: "error", Sink: r})
	}
	return found, nil
}

func someProbes() []*probe.Probe {
	return probe.Generate(probe.FirstApply, dialect.Newest(dialect.Terraform), 1, 0, 150)
}

func TestEachProbeGetsItsOwnVerdictDespiteMasking(t *testing.T) {
	probes := someProbes()
	verdicts, err := judge{madeUpPlan, madeUpCheck}.judge(t.Context(), "made-up", probes)
	if err != nil || len(verdicts) != len(probes) {
		t.Fatalf("%d verdicts on %d probes: %v", len(verdicts), len(probes), err)
	}
	for _, v := range verdicts {
		text, want := fmt.Sprint(v.probe.Files("p", probe.Planned)), passed
		switch {
		case strings.Contains(text, crashesEngine):
			want = discarded
		case strings.Contains(text, failsValidation):
			want = missed
		case strings.Contains(text, failsPlan):
			want = caught
		}
		if v.class() != want {
			t.Errorf("want %s:\n%s", want, v.describe())
		}
	}
	total, _ := summarise([]string{"made-up"}, verdicts, true)
	if slices.Contains([]int{total[passed], total[discarded], total[missed], total[caught]}, 0) {
		t.Errorf("the probes leave a class untested: %v", total)
	}
}

func TestShrinkingKeepsTheDisagreementAndSavesACase(t *testing.T) {
	j := judge{madeUpPlan, madeUpCheck}
	verdicts, err := j.judge(t.Context(), casefile.FixEngine, someProbes())
	if err != nil {
		t.Fatal(err)
	}
	verdicts = slices.DeleteFunc(verdicts, func(v verdict) bool { return v.class() != missed })
	largest := slices.MaxFunc(verdicts, func(a, b verdict) int { return size(a.probe) - size(b.probe) })
	shrunk, err := j.shrink(t.Context(), largest)
	if err != nil || shrunk.class() != missed || size(shrunk.probe) > size(largest.probe)/2 {
		t.Fatalf("%s\nshrank to\n%s\n%v", largest.describe(), shrunk.describe(), err)
	}
	path, err := j.save(t.Context(), shrunk, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	saved, err := casefile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if misses := saved.Score(casefile.FixEngine, nil); len(misses) == 0 {
		t.Errorf("the case does not record the failure:\n%s", saved.Format())
	}
}

func TestClasses(t *testing.T) {
	probes := someProbes()
	conditional := probes[slices.IndexFunc(probes, (*probe.Probe).Conditional)]
	certain := slices.DeleteFunc(probes, func(p *probe.Probe) bool { return p.Conditional() || p.ReadsSecret() })[0]
	fails := func(code string) []casefile.Outcome { return []casefile.Outcome{{Code: code, Place: "main.tf:1"}} }
	says := func(code, severity string, line int) []casefile.Diagnostic {
		sink := casefile.Range{Filename: "main.tf", Start: casefile.Position{Line: line}}
		return []casefile.Diagnostic{{Code: code, Severity: severity, Sink: sink}}
	}
	for name, test := range map[string]struct {
		verdict
		want class
	}{
		"error where it plans":   {verdict{probe: conditional, found: says("null-count", "error", 1)}, falseError},
		"warning where it plans": {verdict{probe: certain, found: says("null-count", "warning", 1)}, passed},
		"wrong code":             {verdict{probe: certain, outcomes: fails("unknown-count"), found: says("null-count", "error", 1)}, missed},
		"wrong sink":             {verdict{probe: certain, outcomes: fails("null-count"), found: says("null-count", "error", 2)}, missed},
		"too mild":               {verdict{probe: certain, outcomes: fails("null-count"), found: says("null-count", "warning", 1)}, missed},
		"mild with reason":       {verdict{probe: conditional, outcomes: fails("null-count"), found: says("null-count", "warning", 1)}, caught},
		"another kind of error":  {verdict{probe: certain, outcomes: fails(casefile.Other)}, otherFailure},
	} {
		if got := test.class(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestTaintMarksOnlyTheNamedResources(t *testing.T) {
	got, err := taint([]byte(`{"resources":[{"instances":[{"id":12345678901234567890}],"name":"a"},{"instances":[{}],"name":"b_tainted"}]}`))
	want := `{"resources":[{"instances":[{"id":12345678901234567890}],"name":"a"},{"instances":[{"status":"tainted"}],"name":"b_tainted"}]}` + "\n"
	if err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
