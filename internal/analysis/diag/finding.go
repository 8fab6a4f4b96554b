// Package diag holds what an analysis tells the user: findings, their codes and fixes, and the
// verdict on each site.
package diag

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// Finding is one thing to tell the user. Its messages are plain text, and hold no sensitive value
// and no value from state.
type Finding struct {
	Code     Code
	Severity Severity
	// Message says what fails and why. Advice says in a sentence what to do about this cause.
	Message, Advice string
	// Headline is how Message starts. It is empty if a note is all headline. See Say.
	Headline string
	// Root is the folder that was analysed, Address the failing block as the engine names it.
	Root, Address string
	// Block is Address without instance keys, and Argument the path to what fails in it, such as
	// count or ingress.cidr_blocks. Occurrence tells apart what fails in one argument. See ID.
	Block, Argument, Occurrence string
	// Providers names those that a finding about the lock file is about, such as hashicorp/aws.
	Providers []string
	// Problem is the engine's reason to fail the plan. It is empty for a hint, a note or a lock file.
	Problem value.Problem
	// Environments names those of the root in which the plan fails, if it has any.
	Environments []string
	// Sink is the expression that the engine rejects. Range is where the user can act.
	Sink, Range hcl.Range
	// Trace runs from the origin to the sink.
	Trace []Step
	// Calls has the headers of the module calls that lead from the root to the sink, outermost first.
	Calls []hcl.Range
	// Site covers the argument that fails, name and all.
	Site hcl.Range
	// Hops is the whole way from the origin to the sink, for those who would mend it.
	Hops []Hop
	// NewEnvironment means that the next plan passes, thanks to the state in sight.
	NewEnvironment bool
	// NewSince names the base revision if the change since then brings the failure about.
	NewSince string
	// Fetchable means that what was not analysed is a module that fetch can download.
	Fetchable bool
	// Suggestion replaces a name by the one that was clearly meant. It is nil without one.
	Suggestion *source.Edit
	// Fixes is empty until package fix has proven some.
	Fixes []Fix
	// UpstreamFixes edit a downloaded module. They are shown as a patch for its authors, and never applied.
	UpstreamFixes []Fix
}

// Step is one located sentence of an explanation.
type Step struct {
	Range   hcl.Range
	Message string
	// Facts names the provider release that the step rests on, if any. It is shown as a footnote.
	Facts string
}

// FactsOf is the footnote of a trace, or "".
func FactsOf(trace []Step) string {
	var releases []string
	for _, step := range trace {
		if step.Facts != "" && !slices.Contains(releases, step.Facts) {
			releases = append(releases, step.Facts)
		}
	}
	if releases == nil {
		return ""
	}
	return "This rests on facts from " + strings.Join(releases, ", ") + "."
}

// Hop is one event on a value's way; value.StepKind lists them.
type Hop struct {
	Kind value.StepKind
	// Range covers the reference, argument, operation, clause, type or block header.
	Range hcl.Range
	// Name is the variable, output, function or address concerned.
	Name string
	// Module is the key, and Dir the folder, of the module that the hop is written in, or that an
	// argument enters.
	Module, Dir string
}

// Severity is a promise about the next plan; a greater one is graver.
type Severity uint8

// The severities.
const (
	// Hint marks a trap for a module's future callers.
	Hint Severity = iota + 1
	// Info is advice, something skipped, or a failure on an older engine only.
	Info
	// Warning fails under a condition that the message names.
	Warning
	// Error fails the next plan.
	Error
)

func (s Severity) String() string {
	return [...]string{"off", "hint", "info", "warning", "error"}[s]
}
