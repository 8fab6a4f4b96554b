package funcs

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The limits of one call. The engines have none of them, so passing one is ErrTooLarge and not a failure of the plan.
const (
	maxBytes       = 8 << 20   // of text in a result
	maxElements    = 100_000   // values in a result, at any depth
	maxDepth       = 100       // of nesting
	maxExponent    = 4096      // binary; a number is written out in full when it becomes text
	maxUnified     = 2000      // elements of different types that must find a common one
	maxComparisons = 1_000_000 // of two values
	maxMatchSteps  = 1 << 26   // instructions of a pattern times bytes of text
)

// limit refuses arguments that would make a call too costly. They have the parameters' types,
// but may be marked, unknown or null. Any other fault is left for the function to find.
type limit func(args []cty.Value) error

func tooLarge(most int, what string) error {
	return fmt.Errorf("%w: the limit is %d %s", ErrTooLarge, most, what)
}

// argumentError blames an argument, except for ErrTooLarge, which function.ArgError would hide from errors.Is.
func argumentError(position int, err error) error {
	if err == nil || errors.Is(err, ErrTooLarge) {
		return err
	}
	return function.NewArgError(position, err)
}

func limitBytes(count int) error { return size{bytes: count}.check() }

// size is what a value costs to write out.
type size struct{ elements, bytes int }

func (s size) check() error {
	switch {
	case s.elements > maxElements:
		return tooLarge(maxElements, "elements")
	case s.bytes > maxBytes:
		return tooLarge(maxBytes, "bytes")
	}
	return nil
}

// add counts v, and stops as soon as a limit is passed.
func (s *size) add(v cty.Value, depth int) error {
	s.elements++
	switch v = bare(v); {
	case depth > maxDepth:
		return tooLarge(maxDepth, "levels of nesting")
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		s.bytes += len(v.AsString())
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		if exponent = max(exponent, -exponent); exponent > maxExponent {
			return tooLarge(maxExponent, "binary digits")
		}
		s.bytes += exponent / 3
	case v.CanIterateElements():
		keyed := !isSequence(v.Type())
		for key, element := range v.Elements() {
			if keyed {
				s.bytes += len(key.AsString())
			}
			if err := s.add(element, depth+1); err != nil {
				return err
			}
		}
	}
	return s.check()
}

func measure(values ...cty.Value) (size, error) {
	var total size
	for _, v := range values {
		if err := total.add(v, 0); err != nil {
			return total, err
		}
	}
	return total, nil
}

// limitSize is for a function whose result is about as large as its arguments.
func limitSize(args []cty.Value) error {
	_, err := measure(args...)
	return err
}

// count is the number of elements of a known sequence, and zero for anything else.
func count(v cty.Value) int {
	if !isSequence(v.Type()) || !v.IsKnown() || v.IsNull() {
		return 0
	}
	return bare(v).LengthInt()
}

func limitLengths(args []cty.Value) error {
	if len(args) > maxUnified {
		return tooLarge(maxUnified, "arguments")
	}
	var total size
	for _, arg := range args {
		total.elements += count(arg)
	}
	return total.check()
}

func limitProduct(args []cty.Value) error {
	rows := 1
	for _, arg := range args {
		if arg.Type().IsTupleType() && arg.Type().Length() > maxUnified {
			return tooLarge(maxUnified, "elements in a tuple")
		}
		rows = min(rows*count(arg), maxElements+1)
	}
	if rows == 0 {
		return nil
	}
	var total size
	for _, arg := range args {
		each, err := measure(arg)
		if err != nil {
			return err
		}
		total.elements += each.elements * rows / count(arg)
		total.bytes += each.bytes * rows / count(arg)
	}
	return total.check()
}

// limitNumeral refuses text that reads as a huge number.
func limitNumeral(text string) error {
	if text == "" || !strings.Contains("+-.0123456789", text[:1]) || len(text) < maxExponent/4 && !strings.ContainsAny(text, "eEpP") {
		return nil
	}
	if len(text) > maxExponent {
		if strings.Trim(text, "+-.0123456789eEpP") == "" {
			return tooLarge(maxExponent, "digits")
		}
		return nil
	}
	if number, err := cty.ParseNumberVal(text); err == nil {
		return limitSize([]cty.Value{number})
	}
	return nil
}

// limitNumerals is for a function that reads its arguments, or their elements, as numbers.
func limitNumerals(args []cty.Value) error {
	for _, arg := range args {
		parts := []cty.Value{arg}
		if count(arg) > 0 {
			parts = bare(arg).AsValueSlice()
		}
		for _, part := range parts {
			text, _ := knownString(part)
			if err := limitNumeral(text); err != nil {
				return err
			}
		}
	}
	return limitSize(args)
}

func limitDigits(args []cty.Value) error {
	if text, _ := knownString(args[0]); len(text) > maxExponent {
		return tooLarge(maxExponent, "digits")
	}
	return nil
}

func limitIndent(args []cty.Value) error {
	text, _ := knownString(args[1])
	if !args[0].IsKnown() || args[0].IsNull() {
		return nil
	}
	spaces, _ := bare(args[0]).AsBigFloat().Int64()
	return limitBytes(len(text) + int(min(max(spaces, 0), maxBytes+1))*max(1, strings.Count(text, "\n")))
}

func limitJoin(args []cty.Value) error {
	separator, _ := knownString(args[0])
	total, err := measure(args[1:]...)
	if err != nil {
		return err
	}
	return limitBytes(total.bytes + total.elements*len(separator))
}

func limitSplit(args []cty.Value) error {
	separator, known := knownString(args[0])
	if text, _ := knownString(args[1]); known {
		return size{elements: strings.Count(text, separator)}.check()
	}
	return nil
}

func limitFormat(args []cty.Value) error { return limitFormatted(args, 1) }

func limitFormatList(args []cty.Value) error {
	rows := 1
	for _, arg := range args[1:] {
		rows = max(rows, count(arg))
	}
	return limitFormatted(args, rows)
}

// limitFormatted bounds rows uses of a format: its widths and precisions, and each argument as often as a verb can name it.
func limitFormatted(args []cty.Value, rows int) error {
	layout, _ := knownString(args[0])
	perRow, uses, numeric := len(layout), 1+strings.Count(layout, "]"), false
	for rest := layout; ; {
		_, verb, found := strings.Cut(rest, "%")
		if !found {
			break
		}
		rest = strings.TrimLeft(verb, "#+- .[]0123456789")
		for digits := range strings.FieldsFuncSeq(verb[:len(verb)-len(rest)], func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.ParseInt(digits, 10, 32) // on overflow it is the largest width
			perRow = min(perRow+int(width), maxBytes+1)
		}
		numeric = numeric || rest != "" && strings.Contains("bdoxXeEfgG", rest[:1])
		rest = strings.TrimPrefix(rest, "%")
	}
	if numeric {
		if err := limitNumerals(args[1:]); err != nil {
			return err
		}
	}
	total := perRow * rows
	for _, arg := range args[1:] {
		each, err := measure(arg)
		if err != nil {
			return err
		}
		if count(arg) == 0 {
			each.bytes *= rows
		}
		total += min(each.bytes+each.elements, maxBytes+1) * uses
	}
	return limitBytes(total)
}

func limitRegex(args []cty.Value) error {
	source, _ := knownString(args[0])
	text, _ := knownString(args[1])
	_, err := matchSteps(source, text)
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

// matchSteps bounds the work of one search. It is zero for an invalid pattern.
func matchSteps(source, text string) (int, error) {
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
	return steps, nil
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

// boundedMatches finds where the pattern matches, unless that is too costly. An invalid pattern matches nowhere.
func boundedMatches(source, text string) ([][]int, error) {
	steps, err := matchSteps(source, text)
	if steps == 0 {
		return nil, err
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	// Each search can run to the end of the text before it settles for a short match, as a*b|a does.
	most := min(maxElements/(1+pattern.NumSubexp()), max(1, 4*maxMatchSteps/steps))
	matches := pattern.FindAllStringIndex(text, most+1)
	if len(matches) > most {
		return nil, tooLarge(most, "matches for this pattern and text")
	}
	return matches, nil
}
