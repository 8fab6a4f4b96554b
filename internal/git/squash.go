package git

import (
	"slices"
	"strconv"
	"strings"
)

// maxSquashedCommits is how many of a branch's last commits are looked for in the default branch.
const maxSquashedCommits = 30

// squashedInto returns the last commit of HEAD's branch whose work the commit tip has too, or "". A squash or
// rebase merge leaves no trace in the history, so only the files can tell.
func (r *repository) squashedInto(tip, mergeBase string) string {
	commits, _ := r.run("rev-list", "--first-parent", "--max-count="+strconv.Itoa(maxSquashedCommits), "HEAD", "^"+mergeBase)
	if len(commits) == 0 {
		return ""
	}
	theirs, _ := r.differing(mergeBase, tip)
	slices.Sort(theirs)
	isUntouched := func(path string) bool {
		_, found := slices.BinarySearch(theirs, path)
		return !found
	}
	for _, commit := range commits {
		ours, _ := r.differing(mergeBase, commit)
		lacksEdit := func(path string) bool { return !r.hasEdit(path, mergeBase, commit, tip) }
		if len(ours) > 0 && !slices.ContainsFunc(ours, isUntouched) && !slices.ContainsFunc(ours, lacksEdit) {
			return commit
		}
	}
	return ""
}

// hasEdit reports whether theirs adds and removes each line of a file that ours does, both counted from
// the commit before. It may have other edits besides.
func (r *repository) hasEdit(path, before, ours, theirs string) bool {
	beforeID, beforeText, _ := r.object(before + ":" + path)
	ourID, ourText, _ := r.object(ours + ":" + path)
	theirID, theirText, _ := r.object(theirs + ":" + path)
	if ourID == theirID || ourID == beforeID {
		return ourID == theirID
	}
	ourEdit, theirEdit := lineCounts(beforeText, ourText), lineCounts(beforeText, theirText)
	isEdited := false
	for line, n := range ourEdit {
		if n > 0 && theirEdit[line] < n || n < 0 && theirEdit[line] > n {
			return false
		}
		isEdited = isEdited || n != 0
	}
	return isEdited // lines that only moved cannot be recognised
}

// lineCounts says how many more times each line occurs after an edit than before it.
func lineCounts(before, after []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(after)) {
		counts[line]++
	}
	for line := range strings.Lines(string(before)) {
		counts[line]--
	}
	return counts
}
