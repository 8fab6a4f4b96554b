package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/tools/difftest/probe"
)

// verdict is what the engine and the analyser said of one probe.
type verdict struct {
	engine    string
	probe     *probe.Probe
	outcomes  []casefile.Outcome
	found     []casefile.Diagnostic
	early     bool   // validation refused the probe
	discarded bool   // the engine gave no answer that names the probe
	crash     string // why the analyser gave no report
}

// class is how a verdict counts. The disagreements come first, the gravest at the top.
type class int

const (
	crashed      class = iota
	falseError         // the probe plans, and the analyser reports an error
	missed             // the engine refuses a value, and the analyser does not report that
	caught             // the engine refuses one, and the analyser reports that
	passed             // the probe plans, and the analyser reports no error
	otherFailure       // the engine fails in some other way, about which the analyser may say anything
	discarded
	classes
)

// predicted has the summaries of the errors outside count and for_each that the analyser must find.
// Others, such as "Invalid function argument", are not always about a null.
var predicted = []string{
	"Invalid template interpolation value", "Attempt to get attribute from null value", "Attempt to index null value", "Null condition",
	"Iteration over null value", "Null value as key", "Required variable not set", "Invalid dynamic for_each value",
	"Invalid import id argument", "Import block 'to' address contains an invalid key", "Invalid provider instance key",
}

// placedDifferently has the summaries of the errors that one engine puts at the argument and another at the variable.
var placedDifferently = []string{"Invalid value for input variable", "Invalid value for variable", "Required variable not set"}

func (c class) disagrees() bool { return c <= missed }

func (c class) String() string {
	return [classes]string{"crash", "false error", "missed", "found", "passed", "other failure", "discarded"}[c]
}

func (v verdict) class() class {
	isError := func(d casefile.Diagnostic) bool { return d.Severity == "error" }
	isOther := func(o casefile.Outcome) bool {
		return o.Code == casefile.Other && (v.early || !slices.Contains(predicted, o.Summary))
	}
	switch {
	case v.crash != "":
		return crashed
	case v.discarded:
		return discarded
	case len(v.outcomes) == 0 && slices.ContainsFunc(v.found, isError):
		return falseError
	case len(v.outcomes) == 0:
		return passed
	case !v.probe.IsOfErrors() && slices.ContainsFunc(v.outcomes, isOther):
		return otherFailure
	case !slices.ContainsFunc(v.outcomes, v.lacks):
		return caught
	case v.probe.IsOfErrors() && v.probe.Conditional(): // such errors are reported only where they are certain
		return otherFailure
	}
	return missed
}

// lacks tells whether the analyser has, at the place of an error, none of the codes that the engine has there.
func (v verdict) lacks(wanted casefile.Outcome) bool {
	isAnywhere := wanted.Place == casefile.NoPlace || slices.Contains(placedDifferently, wanted.Summary)
	return !slices.ContainsFunc(v.found, func(d casefile.Diagnostic) bool {
		isSerious := d.Severity == "error" || d.Severity == "warning" && (v.probe.Conditional() || v.probe.ReadsSecret())
		isPlaced := isAnywhere || d.Sink.Place() == wanted.Place
		return isSerious && isPlaced && slices.ContainsFunc(v.outcomes, func(o casefile.Outcome) bool {
			// The product has no sensitive-enabled: that refusal is one of those of invalid-enabled.
			code := strings.Replace(o.Code, "sensitive-enabled", "invalid-enabled", 1)
			return o.Place == wanted.Place && (code == casefile.Other || code == d.Code)
		})
	})
}

// wanted is the engine's verdict, without places.
func (v verdict) wanted() string {
	var codes []string
	for _, outcome := range v.outcomes {
		codes = append(codes, cmp.Or(outcome.Summary, outcome.Code))
	}
	if len(codes) == 0 {
		return "ok"
	}
	return strings.Join(slices.Compact(codes), ", ")
}

func (v verdict) headline() string {
	if v.crash != "" {
		return fmt.Sprintf("%s with %s: %s", crashed, v.engine, v.crash)
	}
	var got []string
	for _, d := range v.found {
		got = append(got, d.Code+" "+d.Severity)
	}
	if len(got) == 0 {
		got = []string{"nothing"}
	}
	return fmt.Sprintf("%s with %s: wanted %s, got %s", v.class(), v.engine, v.wanted(), strings.Join(slices.Compact(got), ", "))
}

// describe is the headline, the analyser's messages and the probe's own lines.
func (v verdict) describe() string {
	text := v.headline() + "\n"
	for _, d := range v.found {
		text += "  says: " + d.Message + "\n"
	}
	applied, planned := v.probe.Files("p", probe.Applied), v.probe.Files("p", probe.Planned)
	for _, name := range planned.Names() {
		if before := applied[name]; before != planned[name] {
			text += "  " + name + ", as applied\n" + indent(before)
		}
		text += "  " + name + "\n" + indent(planned[name])
	}
	return text
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString("    " + line)
	}
	return indented.String()
}

// tally counts verdicts by class.
type tally [classes]int

func (t tally) failures() int { return t[caught] + t[missed] }

func (t tally) foundShare() float64 {
	if t.failures() == 0 {
		return 100
	}
	return 100 * float64(t[caught]) / float64(t.failures())
}

// summarise adds up the verdicts, and makes a table with a row for each engine that had any.
func summarise(engines []string, verdicts []verdict, checked bool) (total tally, table string) {
	byEngine := map[string]tally{}
	for _, v := range verdicts {
		t, c := byEngine[v.engine], v.class()
		t[c]++
		total[c]++
		byEngine[v.engine] = t
	}
	byEngine["all"] = total
	rows := "engine\tprobes\tpass\tfail\tother failures\tdiscarded"
	if checked {
		rows += "\tcrashes\tfalse errors\tmissed\tfound"
	}
	for _, engine := range slices.Concat(engines, []string{"all"}) {
		t, probes := byEngine[engine], 0
		for _, count := range t {
			probes += count
		}
		if probes == 0 {
			continue
		}
		rows += fmt.Sprintf("\n%s\t%d\t%d\t%d\t%d\t%d", engine, probes, t[passed]+t[falseError], t.failures(), t[otherFailure], t[discarded])
		if checked {
			rows += fmt.Sprintf("\t%d\t%d\t%d\t%.2f%%", t[crashed], t[falseError], t[missed], t.foundShare())
		}
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, rows) // writing to memory cannot fail
	_ = columns.Flush()
	return total, aligned.String()
}
