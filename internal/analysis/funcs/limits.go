package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The limits of one call. The engines have none of them, so passing one is ErrTooLarge and not a failure of the plan.
const (
	maxBytes       = 8 << 20   // of text in a result
	maxElements    = 100_000   // values in a result, at any depth
	maxDepth       = 100       // of nesting
	maxExponent    = 4096      // binary; a number is written out in full when it becomes text
	maxUnified     = 4000      // types, at any depth, that must find a common one
	maxCollisions  = 1000      // elements of a set that have one hash
	maxComparisons = 1_000_000 // of two values
	maxMatchSteps  = 1 << 25   // instructions of a pattern times bytes of text
)

// limit refuses arguments that would make a call too costly. They have the parameters' types,
// but may be marked, unknown or null. Any other fault is left for the function to find.
type limit func(args []cty.Value) error

func tooLarge(most int, what string) error {
	return LimitError{most, what}
}

// LimitError is an ErrTooLarge that names its limit: at most Most of What.
type LimitError struct {
	Most int
	What string
}

func (e LimitError) Error() string {
	return fmt.Sprintf("%v: the limit is %d %s", ErrTooLarge, e.Most, e.What)
}

func (e LimitError) Unwrap() error { return ErrTooLarge }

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

func limitUnification(types []cty.Type) error {
	pending := slices.Clone(types)
	for i := 0; i < len(pending); i++ {
		if pending = append(pending, memberTypes(pending[i])...); len(pending) > maxUnified {
			return tooLarge(maxUnified, "types that need a common one")
		}
	}
	return nil
}

func limitCoalesce(args []cty.Value) error {
	types := cty.TupleVal(args).Type().TupleElementTypes()
	if len(types) <= maxUnified && alike(types) {
		return nil
	}
	return limitUnification(types)
}

// limitCollisions is for a sequence that becomes a set. All unknowns have one hash, as do numbers
// that share their first ten digits, and the set compares each with all the others.
func limitCollisions(v cty.Value) error {
	if count(v) <= maxCollisions {
		return nil
	}
	v, _ = v.UnmarkDeep()
	sharing := map[int]int{}
	distinct := map[string]bool{}
	for _, element := range v.Elements() {
		if text := element.GoString(); element.IsWhollyKnown() {
			if distinct[text] {
				continue
			}
			distinct[text] = true
		}
		hash := element.Hash()
		if sharing[hash]++; sharing[hash] > maxCollisions {
			return tooLarge(maxCollisions, "unknown or nearly equal elements in a set")
		}
	}
	return nil
}

func limitDistinct(args []cty.Value) error {
	if !args[0].IsWhollyKnown() {
		return nil
	}
	return limitCollisions(args[0])
}

// limitTrim is needed because a cutset that is not ASCII is searched anew for each character.
func limitTrim(args []cty.Value) error {
	text, _ := knownString(args[0])
	if cutset, _ := knownString(args[1]); len(text)*len(cutset) > maxMatchSteps*16 {
		return tooLarge(maxMatchSteps*16, "bytes compared")
	}
	return nil
}

func limitProduct(args []cty.Value) error {
	rows := 1
	for _, arg := range args {
		if types := memberTypes(arg.Type()); len(types) > maxUnified || !alike(types) {
			if err := limitUnification(types); err != nil {
				return err
			}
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
	// A set of tuples is sorted, at great cost, each time that it is walked.
	const maxSetRows = 5000
	if rows > maxSetRows && slices.ContainsFunc(args, func(v cty.Value) bool { return v.Type().IsSetType() }) {
		return tooLarge(maxSetRows, "combinations in a set")
	}
	return total.check()
}
