package fix

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/source"
)

// describe makes one fix of some steps. Its title tells what is done, then any other files that
// change, and after a colon the effects.
func describe(finding diag.Finding, steps []step, edits []source.Edit) diag.Fix {
	fix := diag.Fix{ID: steps[0].recipe.ID, Edits: edits}
	var actions, effects []string
	for i, s := range steps {
		// The id must tell of a new input.
		if s.recipe == recipes.AddFlagVariable {
			fix.ID = s.recipe.ID
		}
		if !slices.ContainsFunc(steps[:i], func(earlier step) bool { return earlier.Action == s.Action }) {
			actions = append(actions, strings.ToLower(s.Action[:1])+s.Action[1:])
		}
		for _, effect := range s.Effects {
			if !slices.Contains(effects, effect) {
				effects = append(effects, effect)
			}
		}
	}
	actions[0] = steps[0].Action
	fix.Title, fix.Safe = strings.Join(firstFew(actions, "steps"), "; ")+otherFiles(finding, edits), len(effects) == 0
	if !fix.Safe {
		fix.Title += ": " + strings.Join(effects, "; ")
	}
	return fix
}

// otherFiles names the edited files besides the one that the finding is in, by their paths from the root.
func otherFiles(finding diag.Finding, edits []source.Edit) string {
	var names []string
	lead := " (edits "
	for _, edit := range edits {
		if path := edit.Range.Filename; path == finding.Range.Filename {
			lead = " (also edits "
		} else if name, err := filepath.Rel(finding.Root, path); err == nil {
			names = append(names, filepath.ToSlash(name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return lead + strings.Join(firstFew(slices.Compact(names), "files"), ", ") + ")"
}

func firstFew(items []string, plural string) []string {
	const few = 4
	if len(items) <= few+1 {
		return items
	}
	return append(items[:few:few], fmt.Sprintf("%d more %s", len(items)-few, plural))
}
