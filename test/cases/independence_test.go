package cases_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

func TestAnUnrelatedBlockChangesNoVerdict(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, c)
			before := e.analyze()
			// Files are read in the order of their names.
			e.write(pick(e.random, []string{"a_unrelated.tf", "z_unrelated.tf"}), unrelatedBlocks(e.random, e.files["main.tf"]))
			after := e.analyze()
			if diff := cmp.Diff(withoutUnrelated(before), withoutUnrelated(after), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-alone +beside the other blocks):\n%s", diff)
			}
		})
	}
}

var declaredValue = regexp.MustCompile(`\b(var|local)\.\w+`)

// unrelatedBlocks returns blocks that nothing refers to. They read the module's values first, test
// them against other constants, and fail or start searches of their own.
func unrelatedBlocks(random *rand.Rand, module string) string {
	values := append(declaredValue.FindAllString(module, -1), "terraform.workspace")
	forms := []string{
		`count = @ == "other#" ? length(uuid()) : 0`,
		`count = contains(["p#", "q#", "r#", "s#"], @) ? null : 1`,
		`count = @ == null ? 0 : length(@)`,
		`count = try(@.attribute#, 0) > # ? 1 : 0`,
		`for_each = { for k, v in @ : k => v if v != uuid() }`,
	}
	var text strings.Builder
	for i := range 12 {
		argument := strings.NewReplacer("@", pick(random, values), "#", fmt.Sprint(i+2)).Replace(pick(random, forms))
		fmt.Fprintf(&text, "resource \"terraform_data\" \"unrelated%d\" {\n  %s\n}\n", i, argument)
	}
	return text.String()
}

// withoutUnrelated returns the verdicts on the other sites, each with its message and trace.
func withoutUnrelated(a *workspace.Analysis) []diag.Site {
	return slices.DeleteFunc(slices.Clone(a.Sites), func(s diag.Site) bool { return strings.Contains(s.Address, "unrelated") })
}
