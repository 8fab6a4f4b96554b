package value

import "github.com/zclconf/go-cty/cty"

// A hint is a constant that an input is compared with, as "prod" is in var.env == "prod". Replays try it
// first. Hints travel among the Inputs of a value, so a site gets only those of the expressions that it reads.

// maxTested is the most inputs that get a hint from one comparison. With more, it says little of any of them.
const maxTested = 4

// Hinted adds a hint for each of the constants to each input that decides the value.
func (v *Value) Hinted(constants ...cty.Value) *Value {
	if len(constants) == 0 || v.Kind != Opaque && v.Kind != OneOf {
		return v
	}
	var hints Inputs
	tested := 0
	for _, input := range v.Inputs {
		if input.Kind > Reading {
			continue
		}
		if tested++; tested > maxTested {
			return v
		}
		for _, constant := range constants[:min(len(constants), maxHints)] {
			hints = append(hints, input.hintOf(constant))
		}
	}
	return v.WithInputs(hints)
}

func (in *Input) hintOf(constant cty.Value) *Input {
	var key any
	switch {
	case constant.IsNull():
	case constant.Type() == cty.String:
		key = constant.AsString()
	case constant.Type() == cty.Bool:
		key = constant == cty.True
	default:
		key, _ = constant.AsBigFloat().Float64()
	}
	if in.hints[key] == nil {
		if in.hints == nil {
			in.hints = map[any]*Input{}
		}
		in.hints[key] = &Input{Kind: hint, Parent: in, Default: constant}
	}
	return in.hints[key]
}

// HintsFor lists the constants that an input met.
func (s Inputs) HintsFor(input *Input) []cty.Value {
	var constants []cty.Value
	for _, member := range s {
		if member.Kind == hint && member.Parent == input {
			constants = append(constants, member.Default)
		}
	}
	return constants
}

// WithoutHints returns the members that are inputs.
func (s Inputs) WithoutHints() Inputs {
	return s.Only(Variable, Reading, Fixed, WorkingDir, FileContent)
}
