package casefile

import (
	"os"
	"slices"
	"testing"
)

func TestRecordedCasesSurviveRewriting(t *testing.T) {
	cases, err := Collect("../../../testdata/cases")
	if err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		if text, _ := os.ReadFile(c.Path); string(text) != string(c.Format()) {
			t.Errorf("%s changes when it is written back", c.Name())
		}
	}
}

func finding(code, severity string, line int, fixes ...Fix) Diagnostic {
	at := Range{Filename: "main.tf", Start: Position{Line: line}}
	return Diagnostic{Code: code, Severity: severity, Message: "is new", Sink: at, Range: at, Fixes: fixes}
}

func TestScore(t *testing.T) {
	const (
		passes = "-- want --\n" + FixEngine + " ok\n"
		fails  = "-- want --\n" + FixEngine + " unknown-count main.tf:1\n"
		other  = "-- want --\n" + FixEngine + " other main.tf:1 Null condition\n"
	)
	right := []Diagnostic{finding("unknown-count", "error", 1, Fix{ID: "guard-null"})}
	warning := []Diagnostic{finding("unknown-count", "warning", 1)}
	second := append(slices.Clone(right), finding("null-count", "error", 2))
	lock := []Diagnostic{finding("lock-mismatch", "error", 1)}
	for name, test := range map[string]struct {
		text  string
		found []Diagnostic
		want  []Kind
	}{
		"found":              {fails, right, nil},
		"missed":             {fails, nil, []Kind{Verdicts}},
		"wrong code":         {fails, []Diagnostic{finding("null-count", "error", 1)}, []Kind{Verdicts, Verdicts}},
		"any code for other": {other, right, nil},
		"new plan code":      {other, []Diagnostic{finding("missing-key", "error", 1)}, nil},
		"false new code":     {passes, []Diagnostic{finding("missing-key", "error", 1)}, []Kind{Verdicts}},
		"no line":            {"-- want --\n" + FixEngine + " other - Cycle\n", []Diagnostic{finding("cycle", "error", 7)}, nil},
		"another's line":     {other + "opentofu-1.11.5 other main.tf:2 Null condition\n", second[1:], nil},
		"nobody's line":      {other, second[1:], []Kind{Verdicts, Verdicts}},
		"lacks a level":      {"lacks: lock-mismatch error\n", lock, []Kind{Rules}},
		"has another level":  {"lacks: lock-mismatch warning\n", lock, nil},
		"too mild":           {fails, warning, []Kind{Verdicts}},
		"mild as asked":      {"severity: warning\n" + fails, warning, nil},
		"too severe":         {"severity: warning\n" + fails, right, []Kind{Verdicts, Verdicts}},
		"false error":        {fails, second, []Kind{Verdicts}},
		"masked":             {"masked: main.tf:2\n" + fails, second, nil},
		"not a plan code":    {passes, lock, nil},
		"tolerated warning":  {passes, warning, nil},
		"needless warning":   {"quiet: yes\n" + passes, warning, []Kind{Verdicts}},
		"absent warning":     {"warns: unknown-count\n" + passes, nil, []Kind{Verdicts}},
		"explained":          {"trace: main.tf:1\nrange: main.tf:1\nsays: new\nfix: guard-null\n" + fails, right, nil},
		"unexplained":        {"trace: main.tf:3\nrange: main.tf:3\nsays: old\n" + fails, right, []Kind{Traces, Traces, Traces}},
		"no fix":             {"fix: static-keys\n" + fails, right, []Kind{Fixes}},
		"rule met":           {"finds: lock-mismatch main.tf:1\n", lock, nil},
		"rules broken":       {"finds: lock-mismatch main.tf:1 info\nlacks: lock-mismatch\n", lock, []Kind{Rules, Rules}},
	} {
		c, err := Parse(name, []byte(test.text))
		if err != nil {
			t.Fatal(err)
		}
		misses := c.Score(FixEngine, test.found)
		if !slices.EqualFunc(misses, test.want, func(m Miss, kind Kind) bool { return m.Kind == kind }) {
			t.Errorf("%s: got %v, want %v", name, misses, test.want)
		}
	}
}

func TestApply(t *testing.T) {
	edit := func(name string, start, end int, text string) Edit {
		return Edit{Range{name, Position{Byte: start}, Position{Byte: end}}, text}
	}
	files := Files{"main.tf": "a = b"}
	fixed, err := files.Apply(Fix{Edits: []Edit{edit("main.tf", 4, 4, "f("), edit("main.tf", 5, 5, ")"), edit("new.tf", 0, 0, "x")}})
	if err != nil || fixed["main.tf"] != "a = f(b)" || fixed["new.tf"] != "x" || files["main.tf"] != "a = b" {
		t.Errorf("got %v from %v: %v", fixed, files, err)
	}
	for name, edits := range map[string][]Edit{
		"overlap":      {edit("main.tf", 0, 3, ""), edit("main.tf", 2, 4, "")},
		"past the end": {edit("main.tf", 0, 9, "")},
		"downloaded":   {edit(".terraform/modules/a/main.tf", 0, 0, "")},
	} {
		if _, err := files.Apply(Fix{Edits: edits}); err == nil {
			t.Errorf("%s: the edits were accepted", name)
		}
	}
}

func TestImproves(t *testing.T) {
	unknown, null := Outcome{Code: "unknown-count"}, Outcome{Code: "null-count"}
	before := []Outcome{unknown, unknown}
	if !Improves(before, nil) || !Improves(before, before[:1]) {
		t.Error("fewer errors are an improvement")
	}
	if Improves(before, before) || Improves(before, []Outcome{null}) {
		t.Error("the same errors, or one of a new kind, are no improvement")
	}
}
