package casefile

import (
	"fmt"
	"slices"
	"strings"
)

// FixEngine is the engine on which fixes, and cases that record no plan, are scored.
const FixEngine = "terraform-1.15.5"

// Kind is the respect in which a report falls short.
type Kind string

// The kinds of miss.
const (
	Verdicts Kind = "verdicts" // a failure is missed, or a false one reported
	Traces   Kind = "traces"   // the explanation skips a line or some words
	Fixes    Kind = "fixes"    // a fix is not offered
	Rules    Kind = "rules"    // a finds or lacks header is not met
)

// Miss is one way in which a report falls short of a case.
type Miss struct {
	Kind Kind
	Text string
}

func (m Miss) String() string { return string(m.Kind) + ": " + m.Text }

// Offer is a fix, with the finding that offers it.
type Offer struct {
	Diagnostic Diagnostic
	Fix        Fix
}

// Score compares what check found, given the case's visible files and an engine, with the case.
func (c *Case) Score(engine string, found []Diagnostic) []Miss {
	var misses []Miss
	add := func(kind Kind, texts []string) {
		for _, text := range texts {
			misses = append(misses, Miss{kind, text})
		}
	}
	want, recorded := c.Outcomes(engine)
	if !recorded {
		add(Rules, c.ruleMisses(found))
		return misses
	}
	found = failures(found)
	add(Verdicts, c.verdictMisses(want, found))
	if len(want) == 0 {
		add(Verdicts, c.warningMisses(found))
		return misses
	}
	if c.Has("trace", "says", "range") {
		add(Traces, c.traceMisses(found))
	}
	if engine == FixEngine {
		add(Fixes, c.fixMisses(c.Offers(engine, found)))
	}
	return misses
}

// Offers lists the fixes, other than suppress, of the findings that the engine's plan confirms.
func (c *Case) Offers(engine string, found []Diagnostic) []Offer {
	want, _ := c.Outcomes(engine)
	var offers []Offer
	for _, d := range failures(found) {
		if !serious(d) || !slices.ContainsFunc(want, func(o Outcome) bool { return o.Place == d.Sink.Place() }) {
			continue
		}
		for _, fix := range d.Fixes {
			if fix.ID != "suppress" {
				offers = append(offers, Offer{d, fix})
			}
		}
	}
	return offers
}

// Improves reports whether a plan after a fix has fewer errors than before, and no more of any code.
func Improves(before, after []Outcome) bool {
	left := map[string]int{}
	for _, outcome := range before {
		left[outcome.Code]++
	}
	for _, outcome := range after {
		if left[outcome.Code]--; left[outcome.Code] < 0 {
			return false
		}
	}
	return len(after) == 0 || len(after) < len(before)
}

// failures keeps the findings that predict a failed plan.
func failures(found []Diagnostic) []Diagnostic {
	return slices.DeleteFunc(slices.Clone(found), func(d Diagnostic) bool { return !IsPlanCode(d.Code) })
}

func (c *Case) ruleMisses(found []Diagnostic) []string {
	var misses []string
	label := func(d Diagnostic) string { return d.Code + " " + d.Range.Place() + " " + d.Severity }
	for _, wanted := range c.Header("finds") {
		if !slices.ContainsFunc(found, func(d Diagnostic) bool { return strings.HasPrefix(label(d)+" ", wanted+" ") }) {
			misses = append(misses, "missed "+wanted)
		}
	}
	for _, d := range found {
		lacks := c.Header("lacks")
		if slices.Contains(lacks, d.Code) || slices.Contains(lacks, d.Code+" "+d.Severity) {
			misses = append(misses, "false "+label(d))
		}
	}
	return misses
}

func (c *Case) verdictMisses(want []Outcome, found []Diagnostic) []string {
	severities := c.Header("severity")
	if len(severities) == 0 {
		severities = []string{"error"}
	}
	var misses []string
	answered := map[string]bool{} // by place, as an engine may give one line two errors and either will do
	for _, d := range found {
		sink := c.recordedPlace(want, d.Sink.Place())
		confirms := func(o Outcome) bool { return o.Place == sink && (o.Code == d.Code || o.Code == Other) }
		switch {
		case slices.Contains(severities, d.Severity) && slices.ContainsFunc(want, confirms):
			answered[sink] = true
		case d.Severity == "error" && !slices.Contains(c.Header("masked"), sink):
			misses = append(misses, fmt.Sprintf("false error %s %s", d.Code, sink))
		}
	}
	for _, outcome := range want {
		if !answered[outcome.Place] {
			misses = append(misses, fmt.Sprintf("missed %s as %s", outcome, strings.Join(severities, " or ")))
		}
	}
	return misses
}

// recordedPlace translates a finding's place to the one in want, where a plan has a single error of the
// kind Other that has no line, or that another engine puts at the finding's line.
func (c *Case) recordedPlace(want []Outcome, place string) string {
	if !slices.ContainsFunc(want, func(o Outcome) bool { return o.Code == Other }) {
		return place
	}
	matches := want[0].Place == NoPlace
	for _, record := range c.Want {
		for _, outcome := range record.Outcomes {
			if outcome.Place != record.Outcomes[0].Place {
				return place // with several errors, we cannot tell which is which
			}
			matches = matches || outcome.Place == place
		}
	}
	if matches {
		return want[0].Place
	}
	return place
}

func (c *Case) warningMisses(found []Diagnostic) []string {
	var misses, warnings []string
	for _, d := range found {
		if d.Severity != "warning" {
			continue
		}
		warnings = append(warnings, d.Code)
		if c.Has("quiet") {
			misses = append(misses, fmt.Sprintf("needless warning %s %s", d.Code, d.Sink.Place()))
		}
	}
	return append(misses, absent("no %s warning", c.Header("warns"), warnings)...)
}

func (c *Case) traceMisses(found []Diagnostic) []string {
	var misses, visited, squiggles, messages []string
	for _, d := range found {
		if !serious(d) {
			continue
		}
		squiggles = append(squiggles, d.Range.Place())
		visited = append(visited, d.Range.Place(), d.Sink.Place())
		messages = append(messages, d.Message)
		for _, step := range d.Trace {
			visited = append(visited, step.Range.Place())
			messages = append(messages, step.Message)
		}
		if downloaded(d.Range.Filename) {
			misses = append(misses, "the squiggle is in a downloaded module, at "+d.Range.Place())
		}
	}
	for _, words := range c.Header("says") {
		if !strings.Contains(strings.Join(messages, " "), words) {
			misses = append(misses, fmt.Sprintf("does not say %q", words))
		}
	}
	return slices.Concat(misses,
		absent("the trace skips %s", c.Header("trace"), visited),
		absent("no squiggle at %s", c.Header("range"), squiggles))
}

func (c *Case) fixMisses(offers []Offer) []string {
	var ids []string
	for _, offer := range offers {
		ids = append(ids, offer.Fix.ID)
	}
	return absent("does not offer %s", c.Header("fix"), ids)
}

func serious(d Diagnostic) bool { return d.Severity == "error" || d.Severity == "warning" }

// absent formats each wanted item that is not among got.
func absent(format string, wanted, got []string) []string {
	var misses []string
	for _, item := range wanted {
		if !slices.Contains(got, item) {
			misses = append(misses, fmt.Sprintf(format, item))
		}
	}
	return misses
}
