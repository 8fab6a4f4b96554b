package diag

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxHeadline is the most characters in a headline, so that a narrow panel shows all of it.
const MaxHeadline = 100

// FitsHeadline reports whether Say would keep a clause whole.
func FitsHeadline(verdict, clause string) bool {
	return utf8.RuneCountInString(verdict+": "+clause) < MaxHeadline
}

// Say words a finding. The headline is the verdict, such as "Plan fails", and the first of some
// clauses that fits. If none does, the last is cut. Details are whole sentences, and may be empty.
func (f *Finding) Say(verdict string, clauses []string, details ...string) {
	for _, clause := range clauses {
		if f.Headline = verdict + ": " + clause; FitsHeadline(verdict, clause) {
			f.Message = joinSentences(f.Headline+".", details)
			return
		}
	}
	f.Headline = string([]rune(f.Headline)[:MaxHeadline-1]) + "…"
	f.Message = joinSentences(f.Headline, details)
}

// Details returns what the message says after its headline.
func (f *Finding) Details() string {
	if f.Headline == "" {
		return ""
	}
	return strings.TrimLeft(f.Message[len(f.Headline):], ". ")
}

func joinSentences(first string, rest []string) string {
	return strings.Join(slices.DeleteFunc(append([]string{first}, rest...), func(s string) bool { return s == "" }), " ")
}
