//go:build engines

package workspace

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

// TestFixesMakeEveryEnginePlan takes the best fix until no finding is left, as --unsafe-fixes does.
func TestFixesMakeEveryEnginePlan(t *testing.T) {
	for _, c := range must(casefile.Collect(fixCases)) {
		for _, engine := range c.Engines() {
			if outcomes, _ := c.Outcomes(engine); len(outcomes) == 0 || len(c.Header("fix")) == 0 {
				continue
			}
			t.Run(c.Name()+"/"+engine, func(t *testing.T) {
				t.Parallel()
				o := caseOffers(t, c, engine)
				var applied []string
				for len(o.findings()) > 0 {
					var fixes []diag.Fix
					for _, finding := range o.findings() {
						fixes = append(fixes, o.snapshot.WithFixes(t.Context(), o.root, finding).Fixes...)
					}
					best := slices.IndexFunc(fixes, func(fix diag.Fix) bool { return fix.ID != diag.Suppress })
					if best < 0 {
						t.Fatalf("nothing mends %s", o.findings()[0].Address)
					}
					applied, o.snapshot = append(applied, fixes[best].ID), must(o.snapshot.WithEdits(fixes[best].Edits))
				}
				for _, name := range c.Files.Names() {
					if strings.HasSuffix(name, ".tf") {
						o.write(name, o.text(name))
					}
				}
				if outcomes := must(engines.Plan(t.Context(), engine, o.dir)).Outcomes(); len(outcomes) > 0 {
					t.Errorf("after %v: %s", applied, casefile.Describe(outcomes))
				}
			})
		}
	}
}

func TestWorkaroundsGetPastTheRealPlan(t *testing.T) {
	for name, test := range workarounds {
		if test.command == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engine, dir := cmp.Or(test.engine, newest), newTree(t, test.files).path("app")
			if len(must(engines.Plan(t.Context(), engine, dir)).Outcomes()) == 0 {
				t.Fatal("the plan passes as it is")
			}
			applied := must(engines.Apply(t.Context(), engine, dir, strings.Fields(test.command)[2:]...))
			if outcomes := append(applied.Outcomes(), must(engines.Plan(t.Context(), engine, dir)).Outcomes()...); len(outcomes) > 0 {
				t.Errorf("with %s: %s", test.command, casefile.Describe(outcomes))
			}
		})
	}
}

// TestAdviceThatNamesAnEditGetsTheRealPlanFurther follows the advice for each public report: it makes the
// fix that the advice tells of, or the patch of a downloaded module.
func TestAdviceThatNamesAnEditGetsTheRealPlanFurther(t *testing.T) {
	for _, c := range must(casefile.Collect("../../testdata/cases/reports")) {
		before, _ := c.Outcomes(newest)
		if len(before) == 0 || c.IsChange() || c.Has("masked", "unit", "provider", "recorded-with") {
			continue
		}
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			o := caseOffers(t, c, newest)
			finding := o.snapshot.WithFixes(t.Context(), o.root, o.findings()[0])
			cures := slices.Concat(finding.Fixes, finding.UpstreamFixes)
			first := slices.IndexFunc(cures, func(fix diag.Fix) bool { return fix.ID != diag.Suppress })
			if first < 0 {
				if slices.ContainsFunc(recipes.All(), func(r *recipes.Recipe) bool { return r.Advice == finding.Advice }) {
					t.Errorf("there is no fix, and the advice is %q", finding.Advice)
				}
				return
			}
			o.snapshot = must(o.snapshot.WithEdits(cures[first].Edits))
			o.check(c.Files.Extract(o.dir))
			for _, edit := range cures[first].Edits {
				o.write(o.name(edit.Range.Filename), o.text(o.name(edit.Range.Filename)))
			}
			if after := must(engines.Plan(t.Context(), newest, o.dir)).Outcomes(); !casefile.Improves(before, after) {
				t.Errorf("after %q: %s", finding.Advice, casefile.Describe(after))
			}
		})
	}
}
