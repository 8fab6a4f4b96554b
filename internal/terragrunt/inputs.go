package terragrunt

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Input is the value that a unit gives a variable.
type Input struct {
	// Range covers the name and, if it is on the same line, the value; or else the expression that yields it.
	Range hcl.Range
	// Value has an unknown for each part that is out of sight.
	Value cty.Value
	// Private means that the value comes from the environment, and must not be shown.
	Private bool
}

// Inputs are those of a unit, merged with those of its includes.
type Inputs struct {
	ByName map[string]Input
	// HasOthers means that it may have further ones, which are out of sight.
	HasOthers bool
}

// Inputs evaluates the inputs argument.
func (u *Unit) Inputs() Inputs { return inputsOf(u.top.merged()) }

func inputsOf(layers []*include) Inputs {
	// Terragrunt lays what it has so far over each include, from the last to the first.
	var merged Inputs
	for i, layer := range slices.Backward(layers) {
		own := Inputs{ByName: map[string]Input{}}
		if attribute := layer.body.Attributes["inputs"]; attribute != nil {
			layer.addInputs(&own, attribute.Expr, map[*config.Local]bool{})
		}
		if i < len(layers)-1 {
			own.overlay(merged, layer.strategy == "deep")
		}
		merged = own
	}
	return merged
}

// addInputs follows merge and locals by their syntax, so that each input keeps its place, and one
// that is out of sight hides no other. It follows each local once.
func (f *file) addInputs(inputs *Inputs, expr hclsyntax.Expression, followed map[*config.Local]bool) {
	switch e := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			name, inSight := text(f.evaluate(item.KeyExpr))
			if !inSight {
				inputs.overlay(Inputs{HasOthers: true}, false)
				continue
			}
			where := hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
			if where.Start.Line != where.End.Line {
				where = item.KeyExpr.Range()
			}
			inputs.set(name, where, f.evaluate(item.ValueExpr))
		}
		return
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "merge" && !e.ExpandFinal {
			for _, argument := range e.Args {
				f.addInputs(inputs, argument, followed)
			}
			return
		}
	}
	if local := f.localOf(expr); local != nil && !followed[local] {
		followed[local] = true
		f.addInputs(inputs, local.Expr, followed)
		return
	}
	v := f.evaluate(expr)
	if all := keyed(v); all != nil {
		for i, name := range all.Keys() {
			inputs.set(name, expr.Range(), all.Element(i))
		}
	} else if !v.IsNull() {
		inputs.overlay(Inputs{HasOthers: true}, false)
	}
}

func (in *Inputs) set(name string, where hcl.Range, v *value.Value) {
	view, isPrivate := export(v)
	in.ByName[name] = Input{where, view, isPrivate}
}

// overlay lays stronger inputs over these.
func (in *Inputs) overlay(stronger Inputs, isDeep bool) {
	for name, input := range in.ByName {
		if _, isSet := stronger.ByName[name]; stronger.HasOthers && !isSet {
			in.ByName[name] = Input{Range: input.Range, Value: cty.DynamicVal}
		}
	}
	for name, input := range stronger.ByName {
		if weaker, isSet := in.ByName[name]; isDeep && isSet {
			input.Value, input.Private = mergeDeeply(weaker.Value, input.Value), input.Private || weaker.Private
		} else if isDeep && in.HasOthers {
			input.Value = mergeDeeply(cty.DynamicVal, input.Value)
		}
		in.ByName[name] = input
	}
	in.HasOthers = in.HasOthers || stronger.HasOthers
}

// mergeDeeply joins maps by key and lists end to end. Anything else is replaced.
func mergeDeeply(weaker, stronger cty.Value) cty.Value {
	shape, weakerShape := value.ShapeOf(stronger.Type()), value.ShapeOf(weaker.Type())
	switch {
	case shape == value.Scalar || stronger.IsNull() || weaker.IsNull():
		return stronger
	case !weaker.IsKnown():
		return cty.DynamicVal
	case shape.Sequence() && weakerShape.Sequence():
		return cty.TupleVal(slices.Concat(weaker.AsValueSlice(), stronger.AsValueSlice()))
	case shape.Keyed() && weakerShape.Keyed():
		merged := map[string]cty.Value{}
		maps.Copy(merged, weaker.AsValueMap())
		for key, element := range stronger.AsValueMap() {
			if other, isSet := merged[key]; isSet {
				element = mergeDeeply(other, element)
			}
			merged[key] = element
		}
		return cty.ObjectVal(merged)
	}
	return stronger
}

// value is the inputs as another file reads them.
func (in Inputs) value() *value.Value {
	names := slices.Sorted(maps.Keys(in.ByName))
	input := func(name string) *value.Value { return in.ByName[name].value() }
	if in.HasOthers {
		return openObject(names, input)
	}
	return object(names, input)
}

func (i Input) value() *value.Value {
	v := value.FromView(i.Value, false, func(cty.Value) *value.Value { return opaque })
	if i.Private {
		return v.WithMarks(value.Private)
	}
	return v
}

// Text is a value that is wholly in sight as TF_VAR_ carries it: a string as it is, anything else as JSON.
func (i Input) Text() string {
	if i.Value.Type() == cty.String {
		return i.Value.AsString()
	}
	// Only an infinite number has no JSON, and the engine would refuse what Terragrunt made of it too.
	encoded, _ := ctyjson.SimpleJSONValue{Value: i.Value}.MarshalJSON()
	return strings.ReplaceAll(string(encoded), "${", "$${")
}
