// Package recipes proposes edits that may remove a finding, one kind of fix to a file. Package fix
// proves them.
//
// A proof sees only the arguments that the analyser judges. That an edit breaks no other expression is
// therefore up to the recipe that writes it, and a recipe that cannot tell proposes nothing.
package recipes

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/source"
)

// Recipe is one kind of fix.
type Recipe struct {
	ID string
	// Propose lists the ways to make the fix, best first.
	Propose func(*problem.Problem) []Candidate
	// Rounds is how often it may be applied to one site, for a failure with several like causes.
	Rounds int
}

// Candidate is a fix that is not yet proven. Its texts end lines with \n and need no alignment.
type Candidate struct {
	// Action says what is done, and Effects what that changes. A safe fix has none.
	Action  string
	Effects []string
	Edits   []source.Edit
	// Alone means that it is to be offered only if it needs no further step.
	Alone bool
}

// Safe reports whether the candidate changes no address, ordering, interface or earlier result.
func (c Candidate) Safe() bool { return len(c.Effects) == 0 }

// For lists the recipes for a code, best first: those that remove the cause, then those that stay
// within an expression, then those that change an interface, and last those that change addresses.
func For(code diag.Code) []*Recipe {
	switch code {
	case rules.UnknownCount, rules.UnknownForEach, rules.UnknownEnabled:
		return []*Recipe{
			AddMovedBlock, ShortCircuit, UseKnownValue, MoveDependsOn, RemoveDependsOn, ReadThroughLocal, UsePlanTimestamp,
			PassFlag, AssertNotNull, TryToLookup, AddFlagVariable, WrapInObject, StaticKeys,
		}
	case rules.UnknownImport, rules.UnknownProviderKey:
		return []*Recipe{AddMovedBlock, UseKnownValue, MoveDependsOn, RemoveDependsOn, ReadThroughLocal}
	case rules.NullCount, rules.NullForEach, rules.NullEnabled, rules.NullOperand, rules.NullDynamic:
		return []*Recipe{ShortCircuit, SetNullableFalse, GuardNull}
	case rules.NullImport, rules.NullProviderKey:
		return []*Recipe{SetNullableFalse}
	case rules.SensitiveForEach:
		return []*Recipe{NonsensitiveKeys}
	case rules.InvalidCount, rules.InvalidForEach:
		return []*Recipe{ConvertType, StaticKeys}
	case rules.FragileInput:
		return []*Recipe{AddFlagVariable, WrapInObject, StaticKeys, UseKnownValue}
	case rules.NullableInput:
		return []*Recipe{SetNullableFalse}
	}
	return nil
}

// Sequels has the recipes that may finish what another began, as when one value is both tested and
// used as a key.
var Sequels = map[*Recipe][]*Recipe{
	UseKnownValue:   {AddFlagVariable},
	MoveDependsOn:   {RemoveDependsOn},
	PassFlag:        {AssertNotNull, StaticKeys},
	AssertNotNull:   {PassFlag, StaticKeys},
	TryToLookup:     {AssertNotNull, AddFlagVariable, StaticKeys},
	AddFlagVariable: {PassFlag, StaticKeys},
	WrapInObject:    {StaticKeys},
	StaticKeys:      {AssertNotNull, AddFlagVariable},
}

// IDs lists the ids of the recipes.
func IDs() []string {
	var ids []string
	for _, code := range rules.Codes() {
		for _, r := range For(code) {
			ids = append(ids, r.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// propose returns a list of one candidate. Empty effects are left out.
func propose(edits []source.Edit, action string, effects ...string) []Candidate {
	effects = slices.DeleteFunc(slices.Clone(effects), func(effect string) bool { return effect == "" })
	return []Candidate{{Action: action, Effects: effects, Edits: slices.Clip(edits)}}
}

// unless returns an effect, or none for a fix that is safe.
func unless(safe bool, effect string) string {
	if safe {
		return ""
	}
	return effect
}
