package infer

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// The code may name only a part of a value. These stand for the rest, as in a file name pattern.
const (
	anyText      = "*"
	anyCharacter = "?"
)

// More values than these are a lookup table, such as of regions, and no list of environments.
const maxWorkspaces, maxValues = 64, 16

// Value is one that the code names.
type Value struct {
	// Name is the value, with * for what the code leaves open: "*-prod" for split("-", terraform.workspace)[1] == "prod".
	Name string
	// Text is the value to plan with. If IsPartial, it has a stand-in for what is left open.
	Text      string
	IsPartial bool
}

// subject is the workspace or a variable, with what the code says of it.
type subject struct {
	name string
	// whole is the subject itself.
	whole    *cut
	patterns map[string]bool
	// prefixes are those that the code cuts off it.
	prefixes []string
}

func newSubject(name string) *subject {
	s := &subject{name: name, patterns: map[string]bool{}}
	s.whole = &cut{subject: s, name: func(pattern string) {
		if strings.Trim(pattern, anyText+anyCharacter) != "" {
			s.patterns[pattern] = true
		}
	}}
	return s
}

func isPartial(pattern string) bool { return strings.ContainsAny(pattern, anyText+anyCharacter) }

func matches(pattern, text string) bool {
	isMatch, _ := path.Match(pattern, text) // a pattern that is malformed matches nothing
	return isMatch || pattern == text
}

func (s *subject) values() []Value {
	limit := maxValues
	if s.name == Workspace {
		limit = maxWorkspaces
	}
	var values []Value
	// Whole values come first, since a pattern that one of them fits names nothing new.
	patterns := slices.Sorted(maps.Keys(s.patterns))
	whole := slices.DeleteFunc(slices.Clone(patterns), isPartial)
	for _, text := range whole {
		values = append(values, Value{Name: text, Text: text})
	}
	for _, pattern := range patterns {
		if len(values) > limit {
			return nil
		}
		if slices.ContainsFunc(values, func(known Value) bool { return matches(pattern, known.Text) }) {
			continue
		}
		if completed, isPossible := s.complete(pattern); isPossible {
			values = append(values, completed)
		}
	}
	slices.SortFunc(values, func(a, b Value) int { return cmp.Compare(a.Name, b.Name) })
	return values
}

// complete fills in what a pattern leaves open. Where the code cuts a prefix off the subject, a value
// without that prefix is one that nobody has.
func (s *subject) complete(pattern string) (Value, bool) {
	name := strings.TrimRight(pattern, anyText)
	if strings.Trim(name[len(name)-1:], separators) == "" {
		name += anyText // "dev-*" has a further part, where "dev*" need not
	}
	rest := strings.TrimLeft(name, anyText+anyCharacter)
	standIn := strings.NewReplacer(anyText, "x", anyCharacter, "x")
	switch {
	case rest == name:
		return Value{Name: name, Text: standIn.Replace(name), IsPartial: true}, true
	case len(s.prefixes) == 0:
		return Value{Name: anyText + rest, Text: standIn.Replace(name), IsPartial: true}, true
	}
	for _, prefix := range slices.Sorted(slices.Values(s.prefixes)) {
		for _, text := range []string{strings.TrimRight(prefix, separators) + rest, prefix + rest} {
			if strings.HasPrefix(text, prefix) && matches(pattern, text) {
				return Value{Name: text, Text: standIn.Replace(text), IsPartial: isPartial(text)}, true
			}
		}
	}
	return Value{}, false
}
