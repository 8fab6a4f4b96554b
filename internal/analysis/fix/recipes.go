package fix

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
)

var (
	addMovedBlock    = recipe{id: "add-moved-block", propose: (*problem).addMovedBlock, rounds: 6}
	shortCircuit     = recipe{id: "short-circuit", propose: (*problem).shortCircuit, rounds: 2}
	useKnownValue    = recipe{id: "use-known-value", propose: (*problem).useKnownValue, rounds: 6}
	removeDependsOn  = recipe{id: "remove-depends-on", propose: (*problem).removeDependsOn, rounds: 12}
	readThroughLocal = recipe{id: "read-through-local", propose: (*problem).readThroughLocal, rounds: 3}
	usePlanTimestamp = recipe{id: "use-plan-timestamp", propose: (*problem).usePlanTimestamp, rounds: 4}
	assertNotNull    = recipe{id: "assert-not-null", propose: (*problem).assertNotNull, rounds: 8}
	tryToLookup      = recipe{id: "try-to-lookup", propose: (*problem).tryToLookup, rounds: 4}
	addFlagVariable  = recipe{id: "add-flag-variable", propose: (*problem).addFlagVariable, rounds: 4}
	wrapInObject     = recipe{id: "wrap-in-object", propose: (*problem).wrapInObject, rounds: 4}
	staticKeys       = recipe{id: "static-keys", propose: (*problem).staticKeys, rounds: 1}
	setNullableFalse = recipe{id: "set-nullable-false", propose: (*problem).setNullableFalse, rounds: 2}
	guardNull        = recipe{id: "guard-null", propose: (*problem).guardNull, rounds: 4}
	nonsensitiveKeys = recipe{id: "nonsensitive-keys", propose: (*problem).nonsensitiveKeys, rounds: 3}
	convertType      = recipe{id: "convert-type", propose: (*problem).convertType, rounds: 1}
)

// sequels has the recipes that may finish what another began, as when one value is both tested and
// used as a key. The fix takes the id of a sequel that changes an interface.
var sequels = map[string][]recipe{
	useKnownValue.id:   {addFlagVariable},
	assertNotNull.id:   {staticKeys},
	tryToLookup.id:     {assertNotNull, addFlagVariable, staticKeys},
	addFlagVariable.id: {staticKeys},
	wrapInObject.id:    {staticKeys},
	staticKeys.id:      {assertNotNull, addFlagVariable},
}

// recipesFor lists the recipes for a code, best first: those that remove the cause, then those that
// stay within an expression, then those that change an interface, and last those that change addresses.
func recipesFor(code diag.Code) []recipe {
	switch code {
	case diag.UnknownCount, diag.UnknownForEach, diag.UnknownEnabled:
		return []recipe{
			addMovedBlock, shortCircuit, useKnownValue, removeDependsOn, readThroughLocal, usePlanTimestamp,
			assertNotNull, tryToLookup, addFlagVariable, wrapInObject, staticKeys,
		}
	case diag.NullCount, diag.NullForEach, diag.NullEnabled:
		return []recipe{shortCircuit, setNullableFalse, guardNull}
	case diag.SensitiveForEach:
		return []recipe{nonsensitiveKeys}
	case diag.InvalidCount, diag.InvalidForEach:
		return []recipe{convertType, staticKeys}
	case diag.FragileInput:
		return []recipe{addFlagVariable, wrapInObject, staticKeys, useKnownValue}
	case diag.NullableInput:
		return []recipe{setNullableFalse}
	}
	return nil
}

// IDs lists the ids of the fixes for plan failures and hints, without Suppress.
func IDs() []string {
	var ids []string
	for _, code := range diag.Codes {
		for _, r := range recipesFor(code) {
			ids = append(ids, r.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
