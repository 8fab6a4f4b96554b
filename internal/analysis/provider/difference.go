package provider

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Cloud providers pass over many differences: a name against its link, 8.0 against 8.0.32, JSON
// that the service has filled in. Which ones depends on the values, so no table can list them.

// PlainlyDiffers reports whether given cannot be another spelling of held. Both are unmarked.
// What given leaves out is never a plain difference, since the service may have added it.
func (a *Attribute) PlainlyDiffers(given, held cty.Value) bool {
	switch t := given.Type(); {
	case !given.IsKnown() || !held.IsKnown() || given.IsNull():
		return false
	case a != nil && a.Nested != nil && isKeyed(t) && isKeyed(held.Type()) && !held.IsNull():
		return a.Nested.plainlyDiffers(given.AsValueMap(), held.AsValueMap())
	case NothingMore.TakesForNull(held):
		return !NothingMore.TakesForNull(given) && !mayBeADefault(given)
	case t == cty.String && held.Type() == cty.String:
		return textPlainlyDiffers(given.AsString(), held.AsString())
	case t.IsPrimitiveType():
		return !Roughly.Equivalent(given, held) && !NothingMore.TakesForNull(given) || t == cty.Bool && held.Type() == t && !given.RawEquals(held)
	case isKeyed(t) && isKeyed(held.Type()):
		heldByKey := held.AsValueMap()
		for key, element := range given.AsValueMap() {
			if other, ok := heldByKey[key]; ok && a.PlainlyDiffers(element, other) || !ok && !NothingMore.TakesForNull(element) {
				return true
			}
		}
	case isSequence(t) && isSequence(held.Type()):
		others := held.AsValueSlice()
		return len(others)*given.LengthInt() <= maxPairs && slices.ContainsFunc(given.AsValueSlice(), func(element cty.Value) bool {
			return !slices.ContainsFunc(others, func(other cty.Value) bool { return !a.PlainlyDiffers(element, other) })
		})
	}
	return false
}

// plainlyDiffers compares two blocks. An argument that held lacks may have been filled in with what given sets.
func (s *Schema) plainlyDiffers(given, held map[string]cty.Value) bool {
	for name, element := range given {
		attribute := s.Attributes[name]
		other, ok := held[name]
		if !ok {
			other = cty.NullVal(cty.DynamicPseudoType)
		}
		if attribute != nil && (!other.IsNull() || attribute.Unset == Null || attribute.Required) && attribute.PlainlyDiffers(element, other) {
			return true
		}
	}
	return false
}

// maxPairs limits the comparison of each element of a list with each of another.
const maxPairs = 10_000

var (
	constantName = regexp.MustCompile(`^([A-Z0-9_]+|(?i:default|none|auto|disabled|standard))$`)
	quantity     = regexp.MustCompile(`^(-?[\d.]+ ?[A-Za-z]*)+$|^P[\dT][\dA-Z]+$|^\d{4}-\d\d-\d\d`)
	digest       = regexp.MustCompile(`^[0-9a-f]{32,}$`)
	separators   = regexp.MustCompile(`[/:]+`)
)

// mayBeADefault reports whether a service may leave the value out of its answers.
func mayBeADefault(v cty.Value) bool {
	return v.Type() == cty.Number || v.Type() == cty.String && constantName.MatchString(v.AsString())
}

func textPlainlyDiffers(given, held string) bool {
	if givenLeaves, heldLeaves := leavesOf(given), leavesOf(held); givenLeaves != nil && heldLeaves != nil {
		for leaf := range givenLeaves {
			if !heldLeaves[leaf] {
				return true
			}
		}
		return false
	}
	if quantity.MatchString(given) || quantity.MatchString(held) {
		// 60s is 1m0s and protocol 6 is tcp, but 256 is not 512.
		if strings.Trim(given, "0123456789.") != strings.Trim(held, "0123456789.") {
			return false
		}
	}
	given, held = fold(given), fold(held)
	givenParts, heldParts := separators.Split(given, -1), separators.Split(held, -1)
	last := len(givenParts) - 1
	switch {
	case given == "" || strings.HasPrefix(held+".", given+".") || strings.HasPrefix(given, held+"."):
		return false // a version or a host name, in short and in full
	case digest.MatchString(held) != digest.MatchString(given), len(givenParts) != len(heldParts):
		return false
	}
	// Links to one thing may go by different ways, such as a project's name or its number.
	return givenParts[last] != heldParts[last] || strings.Trim(givenParts[last], "0123456789") == ""
}

// fold drops case, spaces, hyphens, underscores and final dots.
func fold(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r <= ' ' || r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(text)), ".")
}

// leavesOf returns the scalars of a JSON object or array that a service would not drop, or nil for other text.
func leavesOf(text string) map[string]bool {
	var document any
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || json.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	leaves := map[string]bool{}
	var visit func(any)
	visit = func(node any) {
		switch node := node.(type) {
		case map[string]any:
			for _, inner := range node {
				visit(inner)
			}
		case []any:
			for _, inner := range node {
				visit(inner)
			}
		case string, float64:
			// A policy's principal may be an account's number or the ARN of its root.
			leaf := fmt.Sprint(node)
			if account := accountRoot.FindStringSubmatch(leaf); account != nil {
				leaf = account[1]
			}
			if leaf != "" && leaf != "0" && leaf != "tcp" {
				leaves[fold(leaf)] = true
			}
		}
	}
	visit(document)
	return leaves
}

var accountRoot = regexp.MustCompile(`^arn:[\w-]+:iam::(\d+):root$`)
