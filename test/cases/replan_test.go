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

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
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
		// The oracle does not run Terragrunt or other provider releases, and a change would have to be applied first.
		if want, _ := c.Outcomes(casefile.FixEngine); len(want) == 0 || len(c.Header("masked"))+len(c.Header("unit"))+len(c.Header("since"))+len(c.Header("provider")) > 0 {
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

// applyForEveryCaller applies a fix, and then the same kind wherever another call fails at the same
// line: a plan names that line once, however many calls lead to it.
func applyForEveryCaller(t *testing.T, o offer) casefile.Files {
	t.Helper()
	files, mended := o.to.Files, map[string]bool{}
	for next := &o.Offer; next != nil; {
		var err error
		if files, err = files.Apply(next.Fix); err != nil {
			t.Fatal(err)
		}
		mended[next.Diagnostic.Address], next = true, nil
		for _, d := range check(t, casefile.FixEngine, extract(t, files.Visible())) {
			i := slices.IndexFunc(d.Fixes, func(fix casefile.Fix) bool { return fix.ID == o.Fix.ID })
			if i >= 0 && d.Severity == "error" && sameBlock(d.Address, o.Diagnostic.Address) && !mended[d.Address] {
				next = &casefile.Offer{Diagnostic: d, Fix: d.Fixes[i]}
			}
		}
	}
	return files
}

func replan(t *testing.T, o offer) {
	t.Helper()
	fixed := applyForEveryCaller(t, o)
	result, err := engines.Plan(t.Context(), casefile.FixEngine, extract(t, fixed))
	if err != nil {
		t.Fatal(err)
	}
	if before, _ := o.to.Outcomes(casefile.FixEngine); !casefile.Improves(before, result.Outcomes()) {
		t.Errorf("%q at %s\nbefore: %s\nafter:  %s",
			o.Fix.Title, o.Diagnostic.Range.Place(), casefile.Describe(before), casefile.Describe(result.Outcomes()))
	}
}

// sameBlock reports whether two addresses end in the same type and name, whatever calls lead there.
func sameBlock(a, b string) bool {
	last := func(address string) []string {
		names := strings.Split(address, ".")
		return names[max(0, len(names)-2):]
	}
	return slices.Equal(last(a), last(b))
}

// TestFixesKeepWhatTheRealEngineApplied fixes each change twice: with the base in sight, and with the state.
func TestFixesKeepWhatTheRealEngineApplied(t *testing.T) {
	t.Parallel()
	for _, c := range keepsCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			_, after := c.Files.Split()
			state := appliedState(t, c)
			withState := extract(t, after)
			if err := state.Extract(withState); err != nil {
				t.Fatal(err)
			}
			for dir, arguments := range map[string][]string{
				shown(t, c): c.CheckArgs(casefile.FixEngine), withState: casefile.CheckArgs(casefile.FixEngine),
			} {
				first := run(t, dir, arguments, nil)[0].Fixes[0]
				if c.Has("keeps") {
					fixed, err := after.Apply(first)
					if err != nil {
						t.Fatal(err)
					}
					plansAndKeeps(t, first.Title, fixed, state)
				}
				run(t, dir, append(arguments, "--unsafe-fixes"), nil)
				if fixed := reread(t, dir, after); !maps.Equal(fixed, after) {
					plansAndKeeps(t, "--unsafe-fixes", fixed, state)
				}
			}
		})
	}
}

// appliedState applies what a change starts from, and returns the state file.
func appliedState(t *testing.T, c *casefile.Case) casefile.Files {
	t.Helper()
	before, _ := c.Files.Split()
	dir := extract(t, before)
	var targets []string
	for _, address := range strings.Fields(strings.Join(c.Header("apply-first"), " ")) {
		targets = append(targets, "-target="+address)
	}
	for _, arguments := range [][]string{targets, nil} {
		if result, err := engines.Apply(t.Context(), casefile.FixEngine, dir, arguments...); err != nil || result.ExitCode != 0 {
			t.Fatalf("cannot apply the base: %v %s", err, casefile.Describe(result.Outcomes()))
		}
	}
	return reread(t, dir, casefile.Files{"terraform.tfstate": ""})
}

func plansAndKeeps(t *testing.T, what string, files, state casefile.Files) {
	t.Helper()
	files = maps.Clone(files)
	maps.Copy(files, state)
	result, err := engines.Plan(t.Context(), casefile.FixEngine, extract(t, files))
	if err != nil || result.ExitCode != 0 || len(result.Destroyed) > 0 {
		t.Errorf("after %s: %v, %s, destroyed %v", what, err, casefile.Describe(result.Outcomes()), result.Destroyed)
	}
}
