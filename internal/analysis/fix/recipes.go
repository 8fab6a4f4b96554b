package fix

import (
	"slices"

	"tfknown-ls/internal/analysis"
)

var (
	addMovedBlock    = recipe{"add-moved-block", (*problem).addMovedBlock, 6}
	shortCircuit     = recipe{"short-circuit", (*problem).shortCircuit, 2}
	useKnownValue    = recipe{"use-known-value", (*problem).useKnownValue, 6}
	removeDependsOn  = recipe{"remove-depends-on", (*problem).removeDependsOn, 12}
	readThroughLocal = recipe{"read-through-local", (*problem).readThroughLocal, 3}
	usePlanTimestamp = recipe{"use-plan-timestamp", (*problem).usePlanTimestamp, 4}
	assertNotNull    = recipe{"assert-not-null", (*problem).assertNotNull, 8}
	tryToLookup      = recipe{"try-to-lookup", (*problem).tryToLookup, 4}
	addFlagVariable  = recipe{"add-flag-variable", (*problem).addFlagVariable, 4}
	wrapInObject     = recipe{"wrap-in-object", (*problem).wrapInObject, 4}
	staticKeys       = recipe{"static-keys", (*problem).staticKeys, 1}
	setNullableFalse = recipe{"set-nullable-false", (*problem).setNullableFalse, 2}
	guardNull        = recipe{"guard-null", (*problem).guardNull, 4}
	nonsensitiveKeys = recipe{"nonsensitive-keys", (*problem).nonsensitiveKeys, 3}
	convertType      = recipe{"convert-type", (*problem).convertType, 1}
)

// recipesFor lists the recipes for a code, best first: those that remove the cause, then those that
// stay within an expression, then those that change an interface, and last those that change addresses.
func recipesFor(code analysis.Code) []recipe {
	switch code {
	case analysis.UnknownCount, analysis.UnknownForEach, analysis.UnknownEnabled:
		return []recipe{
			addMovedBlock, shortCircuit, useKnownValue, removeDependsOn, readThroughLocal, usePlanTimestamp,
			assertNotNull, tryToLookup, addFlagVariable, wrapInObject, staticKeys,
		}
	case analysis.NullCount, analysis.NullForEach, analysis.NullEnabled:
		return []recipe{shortCircuit, setNullableFalse, guardNull}
	case analysis.SensitiveForEach:
		return []recipe{nonsensitiveKeys}
	case analysis.InvalidCount, analysis.InvalidForEach:
		return []recipe{convertType, staticKeys}
	case analysis.FragileInput:
		return []recipe{addFlagVariable, wrapInObject, staticKeys, useKnownValue}
	case analysis.NullableInput:
		return []recipe{setNullableFalse}
	}
	return nil
}

// IDs lists the ids of the fixes for plan failures and hints, without Suppress.
func IDs() []string {
	var ids []string
	for _, code := range analysis.Codes {
		for _, r := range recipesFor(code) {
			ids = append(ids, r.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
