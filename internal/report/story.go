package report

import (
	"cmp"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

// maxSeparateNotes is how many notes of one kind are told one by one, rather than summed up.
const maxSeparateNotes = 3

// story is what a person reads once: a cause, in all the places where it recurs. Each element is
// one place, with the findings that workspace.GroupByCause gathers there.
type story [][]diag.Finding

// lead is the finding that is told in full.
func (s story) lead() diag.Finding { return s[0][0] }

// stories arranges the findings for reading, the least grave first.
func (r *Report) stories() []story {
	places := workspace.GroupByCause(r.Counted())
	var stories []story
	if r.Verbose {
		stories = story(places).apart()
	} else {
		stories = r.Files.gatherAlike(places)
	}
	slices.SortStableFunc(stories, func(a, b story) int { return cmp.Compare(a.lead().Severity, b.lead().Severity) })
	return stories
}

// apart makes a story of each place.
func (s story) apart() []story { return slices.Collect(slices.Chunk(s, 1)) }

// likeness is what the places of one story have in common.
type likeness struct {
	code         diag.Code
	severity     diag.Severity
	isNew        bool
	advice, what string
	// nth keeps apart the places in one root, each of which needs its own edit.
	nth int
}

func (f *Files) gatherAlike(places [][]diag.Finding) []story {
	type inRoot struct {
		likeness
		root string
	}
	var gathered []story
	positions, earlier := map[likeness]int{}, map[inRoot]int{}
	for _, place := range places {
		key := f.likeness(place[0])
		if own := (inRoot{key, place[0].Root}); !isNote(place[0]) {
			key.nth = earlier[own]
			earlier[own]++
		}
		position, found := positions[key]
		if !found {
			position, positions[key] = len(gathered), len(gathered)
			gathered = append(gathered, nil)
		}
		gathered[position] = append(gathered[position], place)
	}
	var stories []story
	for _, alike := range gathered {
		if isNote(alike.lead()) && len(alike) <= maxSeparateNotes {
			stories = append(stories, alike.apart()...)
		} else {
			stories = append(stories, alike)
		}
	}
	return stories
}

// isNote reports whether a finding is about the check or the repository, and predicts no failure.
func isNote(finding diag.Finding) bool {
	return finding.Code == diag.NotAnalysed || finding.Code == diag.LockNotShared
}

func (f *Files) likeness(finding diag.Finding) likeness {
	key := likeness{code: finding.Code, severity: finding.Severity, isNew: finding.NewSince != "", advice: finding.Advice}
	switch {
	// These differ only in the name of the root or of the module call.
	case finding.Code == diag.LockNotShared, finding.Fetchable && finding.Severity == diag.Info:
	case finding.FailsPlan():
		// Roots share a block by calling one module, by each installing it, or by copying its text.
		key.what = blockName(finding.Block) + " " + withoutLayout(f.slice(finding.Sink))
	default:
		key.what = finding.Message
	}
	return key
}

// blockName is the address of a block without the calls that lead to it.
func blockName(block string) string {
	parts := strings.Split(block, ".")
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}
