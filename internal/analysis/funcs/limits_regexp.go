package funcs

import (
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

func limitRegex(args []cty.Value) error {
	source, _ := knownString(args[0])
	text, _ := knownString(args[1])
	_, err := affordableMatches(source, text)
	return err
}

func limitRegexAll(args []cty.Value) error {
	source, known := knownString(args[0])
	if !known {
		return nil
	}
	text, _ := knownString(args[1])
	_, err := boundedMatches(source, text)
	return err
}

// boundedMatches finds where the pattern matches, unless that is too costly. An invalid pattern matches nowhere.
func boundedMatches(source, text string) ([][]int, error) {
	most, err := affordableMatches(source, text)
	if most == 0 {
		return nil, err
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	matches := pattern.FindAllStringIndex(text, most+1)
	if len(matches) > most {
		return nil, tooLarge(most, "matches for this pattern and text")
	}
	return matches, nil
}

// affordableMatches is how many matches may be searched for. It is zero for an invalid pattern.
func affordableMatches(source, text string) (int, error) {
	const maxPatternBytes = 64 << 10
	if len(source) > maxPatternBytes {
		return 0, tooLarge(maxPatternBytes, "bytes of pattern")
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return 0, nil //nolint:nilerr // The function itself reports an invalid pattern.
	}
	length := instructions(tree)
	steps := length * (len(text) + 1) * (1 + tree.MaxCap()/16)
	if length > maxElements || steps > maxMatchSteps {
		return 0, tooLarge(maxMatchSteps, "steps of pattern matching")
	}
	most := maxElements / (1 + tree.MaxCap())
	if mayScanToEnd(tree, false) {
		most = min(most, 4*maxMatchSteps/max(steps, 1))
	}
	return most, nil
}

// mayScanToEnd reports whether each search may run to the end of the text and then settle for a
// short match, as a*b|a does. That takes an endless repeat inside a part that is a choice.
func mayScanToEnd(tree *syntax.Regexp, inChoice bool) bool {
	endless := tree.Op == syntax.OpStar || tree.Op == syntax.OpPlus || tree.Op == syntax.OpRepeat && tree.Max < 0
	if endless && inChoice {
		return true
	}
	inChoice = inChoice || tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture
	return slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return mayScanToEnd(sub, inChoice) })
}

func instructions(tree *syntax.Regexp) int {
	total := 1
	if tree.Op == syntax.OpLiteral {
		total = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		total += instructions(sub)
	}
	return total * max(1, tree.Min, tree.Max)
}
