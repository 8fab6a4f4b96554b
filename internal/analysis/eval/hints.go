package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// hinted gives the opaque operands of a test, as in var.env == "prod", the known ones as hints.
func hinted(operands ...*value.Value) []*value.Value {
	if !slices.ContainsFunc(operands, func(v *value.Value) bool { return v.Kind == value.Opaque || v.Kind == value.OneOf }) {
		return operands
	}
	var constants []cty.Value
	for _, operand := range operands {
		constants = append(constants, constantsIn(operand)...)
	}
	told := make([]*value.Value, len(operands))
	for i, operand := range operands {
		told[i] = operand.Hinted(constants...)
	}
	return told
}

// asFlag gives true and false as hints to an input without a type that is used as a condition.
func asFlag(v *value.Value) *value.Value {
	if self := v.Self(); self != nil && self.Type == cty.DynamicPseudoType {
		return v.Hinted(cty.True)
	}
	return v
}

// hintedKey gives the opaque key in local.sizes[var.env] the map's keys as hints, first those whose elements
// could fail a plan.
func hintedKey(key, collection *value.Value) *value.Value {
	var failing, passing []cty.Value
	for i := range collection.Len() {
		if constants := constantsIn(collection.KeyAt(i)); !collection.Part(i).HasOnly(value.AcceptedParts) {
			failing = append(failing, constants...)
		} else {
			passing = append(passing, constants...)
		}
	}
	return key.Hinted(append(failing, passing...)...)
}

// constantsIn returns a known scalar or null, or those in a known list.
func constantsIn(v *value.Value) []cty.Value {
	switch {
	case v.MayHave(value.PrivatePart | value.MarkedPart):
		return nil
	case v.IsNull():
		return []cty.Value{value.UntypedNull.Unmarked()}
	case v.Kind == value.Known && v.Type().IsPrimitiveType():
		return []cty.Value{v.Unmarked()}
	case !v.HasOnly(value.PartFromInput) || !v.Shape().Sequence():
		return nil
	}
	// The elements of one list lead the same way, so a few stand for all.
	const few = 4
	var constants []cty.Value
	list := v.Expand()
	for i := range min(list.Len(), few) {
		if element := list.Part(i); element.Shape() == value.Scalar {
			constants = append(constants, constantsIn(element)...)
		}
	}
	return constants
}

// Allowed returns the constants that the validation blocks of a root variable test a string or number in it against.
func (e *Evaluator) Allowed(input *value.Input) []cty.Value {
	variable := e.Root.Node.Module.Variables[strings.TrimPrefix(input.Root().Name, "var.")]
	if variable == nil || !input.Type.IsPrimitiveType() && input.Type != cty.DynamicPseudoType || input.Type == cty.Bool {
		return nil
	}
	tested, known := e.tested[variable]
	if !known {
		for _, validation := range variable.Validations {
			tested = tested.Union(e.Root.Evaluate(validation.Test).Inputs)
		}
		if e.tested == nil {
			e.tested = map[*config.Variable]value.Inputs{}
		}
		e.tested[variable] = tested
	}
	return tested.HintsFor(input)
}
