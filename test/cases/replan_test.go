//go:build engines

package cases_test

import (
	"cmp"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/casefile"
	"tfknown-ls/internal/oracle"
)

var (
	engines     *oracle.Oracle
	replanLimit = flag.Int("replans", 3, "how many offers of each fix id to plan for real; 0 for all")
)

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

type offer struct {
	casefile.Offer
	to *casefile.Case
}

func TestFixesCureTheRealPlan(t *testing.T) {
	t.Parallel()
	byID := offersByID(t)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		offers := byID[id]
		if len(offers) == 0 {
			t.Errorf("a case asks for %s, and none that can be replanned is offered it", id)
		}
		if *replanLimit > 0 {
			slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(cost(a.to), cost(b.to)) })
			offers = offers[:min(*replanLimit, len(offers))]
		}
		for _, o := range offers {
			t.Run(id+"/"+o.to.Name(), func(t *testing.T) {
				t.Parallel()
				replan(t, o)
			})
		}
	}
}

// offersByID has an entry for each fix that a case asks for or is offered.
func offersByID(t *testing.T) map[string][]offer {
	t.Helper()
	byID := map[string][]offer{}
	for _, c := range recordedCases(t) {
		// Curing one failure uncovers those that it masks, so the number of errors would say nothing.
		if want, _ := c.Outcomes(casefile.FixEngine); len(want) == 0 || len(c.Header("masked")) > 0 {
			continue
		}
		for _, id := range c.Header("fix") {
			if byID[id] == nil {
				byID[id] = []offer{}
			}
		}
		found := check(t, casefile.FixEngine, extract(t, c.Files.Visible()))
		for _, o := range c.Offers(casefile.FixEngine, found) {
			byID[o.Fix.ID] = append(byID[o.Fix.ID], offer{o, c})
		}
	}
	return byID
}

// cost puts last the cases that need a cloud provider, whose plans take ten times as long.
func cost(c *casefile.Case) int {
	text := string(c.Format())
	if strings.Contains(text, `"aws_`) || strings.Contains(text, `"google_`) {
		return 1
	}
	return 0
}

func replan(t *testing.T, o offer) {
	t.Helper()
	fixed, err := o.to.Files.Apply(o.Fix)
	if err != nil {
		t.Fatal(err)
	}
	result, err := engines.Plan(t.Context(), casefile.FixEngine, extract(t, fixed))
	if err != nil {
		t.Fatal(err)
	}
	if before, _ := o.to.Outcomes(casefile.FixEngine); !casefile.Improves(before, result.Outcomes()) {
		t.Errorf("%q at %s\nbefore: %s\nafter:  %s",
			o.Fix.Title, o.Diagnostic.Range.Place(), casefile.Describe(before), casefile.Describe(result.Outcomes()))
	}
}
