package funcs

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// limitNumeral refuses text that reads as a huge number.
func limitNumeral(text string) error {
	startsAsNumber := text != "" && strings.ContainsAny(text[:1], "+-.0123456789")
	isSmall := len(text) < maxExponent/4 && !strings.ContainsAny(text, "eEpP")
	if !startsAsNumber || isSmall {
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

// limitFormatted limits the text that a format makes when it is used rows times, as in format("%9999999s", x).
func limitFormatted(args []cty.Value, rows int) error {
	layout, _ := knownString(args[0])
	total, position := len(layout)*rows, 0
	for rest := layout; total <= maxBytes; {
		_, verb, _ := strings.Cut(rest, "%")
		if rest = strings.TrimLeft(verb, "#+- .[]0123456789"); rest == "" {
			break
		}
		letter := rest[:1]
		widths, named, explicit := strings.Cut(verb[:len(verb)-len(rest)], "[")
		if rest = rest[1:]; letter == "%" {
			continue
		}
		for digits := range strings.FieldsFuncSeq(widths, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.ParseInt(digits, 10, 32) // on overflow it is the largest width
			total += int(width) * rows
		}
		if position++; explicit {
			position, _ = strconv.Atoi(strings.TrimSuffix(named, "]"))
		}
		if position < 1 || position >= len(args) {
			break
		}
		arg := args[position]
		if strings.ContainsAny(letter, "bdoxXeEfgG") {
			if err := limitNumerals([]cty.Value{arg}); err != nil {
				return err
			}
		}
		each, err := measure(arg)
		if err != nil {
			return err
		}
		if count(arg) == 0 {
			each.bytes *= rows
		}
		total += each.bytes + each.elements
	}
	return limitBytes(total)
}
