// Package recipes proposes edits that may remove a finding, one kind of fix to a file. Package fix
// proves them.
//
// A proof sees the errors of a plan with the inputs in sight. That an edit keeps the meaning for other
// inputs is up to the recipe that writes it, and a recipe that cannot tell proposes nothing.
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
	// Codes are those of the findings that it may cure. Without any, it is tried for every failure of a plan.
	Codes []diag.Code
	// Advice tells the idea in a sentence. Without one, the finding's own advice stands.
	Advice string
	// Propose lists the ways to make the fix, best first.
	Propose func(*problem.Problem) []Candidate
	// Rounds is how often it may be applied to one site, for a failure with several like causes.
	Rounds int
	// Sequels has the ids of the recipes that may finish what this one began, as when one value is both
	// tested for null and used as a key.
	Sequels []string
	// LastResort means that it is offered only if nothing else is.
	LastResort bool
}

// Candidate is a fix that is not yet proven. Its texts end lines with \n and need no alignment.
type Candidate struct {
	// Action says what is done, and Effects what that changes. A safe fix has none.
	Action  string
	Effects []string
	Edits   []source.Edit
	// Advice, if set, replaces that of the recipe.
	Advice string
	// Alone means that it is to be offered only if it needs no further step.
	Alone bool
	// Rekeys means that instances which exist may get other keys. KeepsKeys means that they keep keys
	// which a new environment will not know.
	Rekeys, KeepsKeys bool
	// Guess means that only a person can tell whether it is what was meant.
	Guess bool
}

// Safe reports whether the candidate changes no address, ordering, interface or earlier result.
func (c Candidate) Safe() bool { return len(c.Effects) == 0 }

// All lists the recipes, best first: those that remove the cause, then those that stay within an
// expression, then those that change an interface, and last those that change addresses.
func All() []*Recipe {
	return []*Recipe{
		AddMovedBlock, CorrectName, MarkOutputSensitive,
		ShortCircuit, UseKnownValue, MoveDependsOn, RemoveDependsOn, ReadThroughLocal, UsePlanTimestamp,
		PassFlag, AssertNotNull, TryToLookup, SetNullableFalse, GuardNull, RemoveSensitive, NonsensitiveKeys, ConvertType,
		AddFlagVariable, WrapInObject, StaticKeys, UpgradeModule, WriteLength,
	}
}

// For lists the recipes for a finding, best first.
func For(finding *diag.Finding) []*Recipe {
	return slices.DeleteFunc(All(), func(r *Recipe) bool {
		return !slices.Contains(r.Codes, finding.Code) && (r.Codes != nil || !finding.FailsPlan())
	})
}

// Continuations lists the recipe itself, and then its Sequels.
func (r *Recipe) Continuations() []*Recipe {
	all, next := All(), []*Recipe{r}
	for _, id := range r.Sequels {
		next = append(next, all[slices.IndexFunc(all, func(other *Recipe) bool { return other.ID == id })])
	}
	return next
}

func unknownRepetition() []diag.Code {
	return []diag.Code{rules.UnknownCount, rules.UnknownForEach, rules.UnknownEnabled}
}

func unknownValues() []diag.Code {
	return append(unknownRepetition(), rules.UnknownImport, rules.UnknownProviderKey)
}

func nullValues() []diag.Code {
	return []diag.Code{rules.NullCount, rules.NullForEach, rules.NullEnabled, rules.NullOperand, rules.NullDynamic}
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
