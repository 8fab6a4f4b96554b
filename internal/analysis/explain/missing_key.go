package explain

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// missingKey says what a collection lacks, and what it has instead.
func missingKey(f *plan.Failure) otherError {
	collection, key := f.Fault.Collection.Expand(), f.Fault.Key
	subject, wanted := indexed(f), showKey(key)
	e := otherError{steps: key.Trail.Steps()}
	isWritten := len(e.steps) == 0 && !hasReference(f)
	if isWritten {
		e.steps = collection.Trail.Steps()
	}
	block := f.Site.Node.Module.ByAddress[subject]
	isRepeated := block != nil && (block.Count != nil || block.ForEach != nil)
	names, listed := namesIn(collection)
	switch shape := collection.Shape(); {
	case isRepeated && collection.Kind == value.Composite && collection.Len() == 0:
		e.what, e.inPlace = subject+" has no instances, so it has no instance "+wanted, true
	case isRepeated && shape.Sequence() && key.Type() == cty.String:
		e.what, e.inPlace = subject+" has count, so it needs an index before "+wanted, true
	case block != nil && !isRepeated && key.Type() == cty.Number:
		e.what, e.inPlace, listed = subject+" has no count, so it takes no index", true, false
	case isRepeated && shape.Keyed():
		e.what = subject + " has no instance " + wanted
	case shape.Keyed() && strings.HasPrefix(subject, "module.") && strings.Count(subject, ".") == 1:
		e.what = subject + " has no output " + wanted
	default:
		e.what, e.inPlace = lacking(subject, collection, key), shape == value.Set
	}
	if listed && len(names) > 0 {
		e.details = append(e.details, "It has "+enumerate(names)+".")
		e.suggest(f, names, isWritten)
	}
	return e
}

// lacking says that a collection, whose text is subject, has no element with a key.
func lacking(subject string, collection, key *value.Value) string {
	switch shape, wanted := collection.Shape(), showKey(key); {
	case shape == value.Set:
		return subject + " is a set, whose elements have no index or key"
	case shape == value.Scalar || shape.Sequence() && key.Type() == cty.String:
		return subject + " is " + collection.TypeName() + ", so it has no element " + wanted
	case shape.Sequence() && collection.Kind == value.Composite && !collection.Is(value.Private):
		return subject + " has " + quantity(collection.Len(), "element") + ", so it has no index " + wanted
	case shape.Sequence():
		return subject + " has no index " + wanted
	default:
		return subject + " has no key " + wanted
	}
}

func showKey(key *value.Value) string {
	if isShowable(key) {
		return show(key.Unmarked())
	}
	return "that is asked for"
}

// namesIn lists the keys of a map or object, if they may be shown.
func namesIn(collection *value.Value) ([]string, bool) {
	switch {
	case collection.Is(value.Private) || !collection.Shape().Keyed():
		return nil, false
	case collection.Kind == value.Composite:
		return collection.Keys(), true
	case collection.Type().IsObjectType():
		return slices.Sorted(maps.Keys(collection.Type().AttributeTypes())), true
	}
	return nil, false
}

// indexed returns the text of the collection that the sink takes an element from.
func indexed(f *plan.Failure) string {
	expr := failingExpression(f)
	at := hcl.Range{Filename: f.Sink.Filename, Start: expr.Range().Start, End: f.Sink.Start}
	if lookup, ok := expr.(*hclsyntax.FunctionCallExpr); ok && len(lookup.Args) > 0 {
		at = lookup.Args[0].Range()
	}
	if file := plan.FileOf(f.Site.Node.Module, at.Filename); file != nil && at.Start.Byte < at.End.Byte && !config.IsJSON(at.Filename) {
		if text := strings.Join(strings.Fields(string(file.Slice(at))), " "); len(text) <= maxSubject {
			return text
		}
	}
	return "the value"
}

const maxSubject = 80

// hasReference reports whether the key at the sink is worked out, and not simply written there.
func hasReference(f *plan.Failure) bool {
	switch e := failingExpression(f).(type) {
	case *hclsyntax.IndexExpr:
		return len(graph.References(e.Key)) > 0
	case *hclsyntax.FunctionCallExpr:
		return len(e.Args) > 1 && len(graph.References(e.Args[1])) > 0
	}
	return false
}

// suggest names the nearest key. It offers an edit where the mistyped name is written out: in a var
// file or call argument that sets the key, or at the sink if no caller decides what the collection has.
func (e *otherError) suggest(f *plan.Failure, names []string, isWritten bool) {
	key := f.Fault.Key
	name, isClear := nearest(key.Text(), names)
	if name == "" || !isShowable(key) {
		return
	}
	e.details = append(e.details, "Did you mean "+strconv.Quote(name)+"?")
	switch {
	case !isClear:
	case isWritten && (f.Early || len(f.Fault.Collection.Inputs) == 0 && !hasOrigin(e.steps)):
		e.inPlace = true
		if file := plan.FileOf(f.Site.Node.Module, f.Sink.Filename); file != nil && hclsyntax.ValidIdentifier(name) {
			if text := string(file.Slice(f.Sink)); strings.Count(text, key.Text()) == 1 && len(text) <= len(key.Text())+len(`[""]`) {
				e.edit = &source.Edit{Range: f.Sink, Text: strings.Replace(text, key.Text(), name, 1)}
			}
		}
	case hasOrigin(e.steps[:min(1, len(e.steps))]):
		if literal := literalAt(e.steps[0]); literal != nil && !config.IsJSON(literal.SrcRange.Filename) {
			e.edit = &source.Edit{Range: literal.SrcRange, Text: show(cty.StringVal(name))}
		}
	}
}

// literalAt returns the string that a step sets a variable to, or nil if it is not written as one.
func literalAt(step value.Step) *hclsyntax.TemplateExpr {
	at := step.At
	if argument, ok := at.(*hclsyntax.Attribute); ok {
		at = argument.Expr
	}
	if literal, ok := at.(*hclsyntax.TemplateExpr); ok && literal.IsStringLiteral() {
		return literal
	}
	return nil
}

// nearest returns the name that a mistyped one most resembles, or "". It is clear if it differs by a
// slip of the hand, and no other is as near. Names that differ in a digit, as prod1 and prod2 do, never are.
func nearest(typed string, names []string) (best string, isClear bool) {
	least, ties := len(typed)/3+2, 0
	for _, name := range names {
		switch distance := levenshtein.Distance(strings.ToLower(typed), strings.ToLower(name), nil); {
		case distance < least || distance == least && best != "" && name < best:
			if distance < least {
				ties = 0
			}
			best, least, ties = name, distance, ties+1
		case distance == least:
			ties++
		}
	}
	if best == "" || least >= len(typed)-1 && least > 0 {
		return "", false
	}
	digits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return r
			}
			return -1
		}, text)
	}
	return best, ties == 1 && least <= 2 && len(typed) >= 4 && digits(typed) == digits(best)
}
