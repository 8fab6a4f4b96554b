package explain

import (
	"cmp"
	"fmt"

	"tfknown-ls/internal/analysis/remark"
	"tfknown-ls/internal/analysis/value"
)

// Remark puts a remark into words.
func Remark(r remark.Remark) string {
	if r == nil {
		return ""
	}
	kind, arguments := r.Parts()
	worded := make([]any, len(arguments))
	for i, argument := range arguments {
		if inner, ok := argument.(remark.Remark); ok {
			argument = Remark(inner)
		}
		worded[i] = argument
	}
	return fmt.Sprintf(cmp.Or(phrases[kind], gaps[kind].detail), worded...)
}

// reasonOf is the few words by which gaps are grouped.
func reasonOf(gap *value.Gap) string {
	kind, _ := gap.Why.Parts()
	return gaps[kind].reason
}

var gaps = map[remark.Kind]struct{ reason, detail string }{
	remark.IndexOfVague:       {"unknown type", "It indexes a collection whose type is not known."},
	remark.VagueArgument:      {"unknown type", "The type of an argument of %s is not known."},
	remark.VagueValue:         {"unknown type", "The type of a value is not known."},
	remark.VagueComparison:    {"unknown type", "It compares values whose types are not known."},
	remark.RandomComparison:   {"result varies between plans", "It compares objects that differ in one attribute and are unknown in another. The result is false in some plans and unknown in others."},
	remark.ListOrSet:          {"unknown type", "It may be a list or a set, and may hold unknown elements."},
	remark.NoSuchFunction:     {"unknown function", "%s %s has no function %s."},
	remark.ExpandedArgument:   {"unknown function", "%s is called with an expanded argument."},
	remark.Blocked:            {"hidden by another failure", "It depends on %s, whose own %s fails."},
	remark.Cycle:              {"reference cycle", "It depends on a value that refers to itself."},
	remark.Cancelled:          {"cancelled", "The analysis was cancelled."},
	remark.Broken:             {"syntax error", "It depends on %s, which has a syntax error."},
	remark.PerhapsDeclared:    {"syntax error", "It refers to %s, which may be declared in a file that could not be read."},
	remark.BrokenTemplate:     {"syntax error", "The template cannot be parsed, or its variables are not a map."},
	remark.Undeclared:         {"undeclared name", "It refers to %s, which is not declared."},
	remark.AllAttributes:      {"no provider schema", "It needs all the attributes of a resource whose provider's schema is not known."},
	remark.NestedBlocks:       {"no provider schema", "It reads nested blocks of a resource whose provider's schema is not known."},
	remark.Unmeasured:         {"provider behaviour", "What the provider predicts from %s that are unknown was not measured."},
	remark.ModuleMissing:      {"module not available", "%s was not analysed: %s."},
	remark.ModuleCycle:        {"module cycle", "%s was not analysed: it calls a module that it is itself part of. Break the cycle."},
	remark.UnreadableTemplate: {"file out of reach", "The template file cannot be read."},
	remark.RequiredVariable:   {"another error", "The call does not set the required var.%s."},
	remark.OtherError:         {"another error", "It depends on an expression that fails: %s."},
	remark.Validated:          {"another error", "A validation block refuses an input first, so the plan does not get this far."},
	remark.Malformed:          {"malformed document", "%s, so the plan fails and what reads it is not analysed: correct it."},
	remark.TooManyForms:       {"too many alternatives", "It has more possible forms than the analyser follows."},
	remark.NotReproduced:      {"no failure could be reproduced", "It may be unknown for some inputs. The search for values that make the plan fail gave up."},
	remark.SketchTooWide:      {"too many instances", "It is written for more instances than are looked at."},
	remark.SketchOfUnknown:    {"unknown type", "It is an element of a collection that is not known."},
	remark.Unreadable:         {"syntax error", "%s"},
	remark.OverLimit:          {"over a limit", "Not analysed: %s, which is the analyser's limit."},
}
