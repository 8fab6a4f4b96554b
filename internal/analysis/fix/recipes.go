package fix

import "tfknown-ls/internal/analysis"

var (
	assertNotNull   = recipe{"assert-not-null", (*problem).assertNotNull, 6}
	addFlagVariable = recipe{"add-flag-variable", (*problem).addFlagVariable, 4}
)

func recipesFor(code analysis.Code) []recipe {
	switch code {
	case analysis.UnknownCount, analysis.UnknownForEach, analysis.UnknownEnabled:
		return []recipe{assertNotNull, addFlagVariable}
	case analysis.FragileInput:
		return []recipe{addFlagVariable}
	}
	return nil
}
