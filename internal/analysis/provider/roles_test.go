package provider

import "testing"

func TestRolesNameWhatTheTablesHave(t *testing.T) {
	check := func(typeName, computed, configured string) {
		t.Helper()
		if attributeAt(t, typeName+"."+computed).Unset < Unknown {
			t.Errorf("%s.%s is not unknown in a new object", typeName, computed)
		}
		if configured != "" && !attributeAt(t, typeName+"."+configured).Configurable {
			t.Errorf("%s.%s cannot be set", typeName, configured)
		}
	}
	for _, echoes := range []map[string]Echo{MeasuredEchoes, answeredEchoes} {
		for typeName, echo := range echoes {
			check(typeName, echo.Computed, echo.Configured)
		}
	}
	for typeName, fixed := range fixedLengths {
		check(typeName, fixed.Attribute, fixed.Argument)
	}
}
