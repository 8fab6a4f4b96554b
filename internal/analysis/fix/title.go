package fix

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/source"
)

// describe makes one fix of a job's steps. Its title tells what is done, then any other files that
// change, and after a colon the effects, the gravest first.
func (j *job) describe(edits []source.Edit, losses []Loss) diag.Fix {
	steps := j.steps
	fix := diag.Fix{ID: steps[0].recipe.ID, Advice: cmp.Or(steps[0].Advice, steps[0].recipe.Advice), Edits: edits,
		Destroys: len(losses) > 0}
	fix.Manual = fix.Destroys
	// The id must tell of a new input.
	flag := slices.IndexFunc(steps, func(s step) bool { return s.recipe == recipes.AddFlagVariable })
	if flag >= 0 {
		fix.ID, fix.Advice = recipes.AddFlagVariable.ID, recipes.AddFlagVariable.Advice
	}
	var actions, effects []string
	if len(losses) > 0 {
		effects = append(effects, tellLosses(losses))
	}
	passedDown := false
	for i, s := range steps {
		fix.Manual = fix.Manual || s.Guess
		action := strings.ToLower(s.Action[:1]) + s.Action[1:]
		// Such steps lead to a test that the flag then replaces, so nobody sees the code that they name.
		if i < flag && s.recipe == recipes.UseKnownValue {
			action = "rewrite the test"
		}
		// A flag that the next module up gets too is told once, for the outermost call.
		if i+1 < len(steps) && s.recipe == recipes.AddFlagVariable && steps[i+1].recipe == s.recipe &&
			folderOf(steps[i+1]) != folderOf(s) {
			passedDown = true
		} else if !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
		for _, effect := range s.Effects {
			if !slices.Contains(effects, effect) {
				effects = append(effects, effect)
			}
		}
	}
	if passedDown {
		actions = append(actions, "pass it on to the modules below")
	}
	actions[0] = strings.ToUpper(actions[0][:1]) + actions[0][1:]
	fix.Action, fix.Effects, fix.Safe = strings.Join(firstFew(actions, "steps"), "; "), effects, len(effects) == 0
	fix.Title = fix.TitleWith(otherFiles(j.cause[0], edits))
	if steps[0].problem.Upstream {
		fix.Title = fix.TitleWith("") // its patch names the files
	}
	return fix
}

// folderOf returns the folder of the module that a step's first edit is in.
func folderOf(s step) string { return filepath.Dir(s.Edits[0].Range.Filename) }

// otherFiles names the edited files besides the one that the finding is in, by the part of each path
// that it does not share with the root.
func otherFiles(finding diag.Finding, edits []source.Edit) string {
	var names []string
	lead := " (edits "
	for _, edit := range edits {
		if path := edit.Range.Filename; path == finding.Range.Filename {
			lead = " (also edits "
		} else {
			name := nameIn(finding.Root, path)
			for strings.HasPrefix(name, "../") {
				name = name[len("../"):]
			}
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return lead + strings.Join(firstFew(slices.Compact(slices.Sorted(slices.Values(names))), "files"), ", ") + ")"
}

func firstFew(items []string, plural string) []string {
	const few = 4
	if len(items) <= few+1 {
		return items
	}
	return append(items[:few:few], fmt.Sprintf("%d more %s", len(items)-few, plural))
}
