package eval

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Binding is an assumption about an input.
type Binding struct {
	Input *value.Input
	Form  Form
	// Constant belongs to Equals, Value to Given, and the rest to Sized. Key, if not empty, is
	// the first key of a map or the first element of a set.
	Constant cty.Value
	Shape    value.Shape
	Len      int
	Key      string
	Value    *value.Value
}

func (b Binding) equal(other Binding) bool {
	return b.Input == other.Input && b.Form == other.Form && b.Shape == other.Shape && b.Len == other.Len && b.Key == other.Key &&
		b.Value == other.Value && (b.Form != Equals || value.Identical(b.Constant, other.Constant))
}

// Form is the kind of a Binding.
type Form uint8

// The forms.
const (
	// Equals gives the input a constant.
	Equals Form = iota
	// Present says only that it is not null.
	Present
	// Absent says that the key is not in its map or object.
	Absent
	// Sized makes it a collection, whose elements are inputs in their turn.
	Sized
	// Given gives it any value, such as one that a caller computes.
	Given
)

// VariableInput returns the input that a root variable is when it has no value in sight.
func (w *World) VariableInput(variable *config.Variable) *value.Input {
	return w.input("var."+variable.Name, func(input *value.Input) {
		input.Kind, input.Range = value.Variable, variable.Header
		input.Type, input.Defaults = variable.ValueType, variable.TypeDefaults
		input.NeverNull, input.Sensitive = !variable.Nullable, variable.Sensitive || variable.Ephemeral
		if variable.Default != nil {
			if constant, diagnostics := variable.Default.Value(nil); !diagnostics.HasErrors() {
				input.Default = constant
			}
		}
	})
}

// input returns the one input of a name, which describe fills in the first time.
func (w *World) input(name string, describe func(*value.Input)) *value.Input {
	input, ok := w.inputs[name]
	if !ok {
		input = &value.Input{Name: name, Type: cty.DynamicPseudoType}
		describe(input)
		w.inputs[name] = input
	}
	return input
}

// Outside is the value of something that is not a variable and that only the plan will know.
func (e *Evaluator) Outside(kind value.InputKind, name string, at hcl.Range, ty cty.Type) *value.Value {
	return e.valueOf(e.World.input(name, func(input *value.Input) {
		input.Kind, input.Range, input.Type = kind, at, ty
	}))
}

// builtIn is Outside for terraform.workspace, or the result of a function.
func (e *Evaluator) builtIn(kind value.InputKind, name string, at value.Located, ty cty.Type) *value.Value {
	e.depends |= onRoot
	return e.valueOf(e.World.input(name, func(input *value.Input) {
		input.Kind, input.Range, input.Type, input.BuiltIn = kind, at.Range(), ty, true
	}))
}

// unread returns the input that stands for the files that a call reads from a path out of sight.
// Its Arguments are the inputs that make the path.
func (c *call) unread(expr *hclsyntax.FunctionCallExpr) value.Inputs {
	input := c.scope.ev.World.input(c.scope.in.Node.Key+"@"+expr.Range().String(), func(input *value.Input) {
		input.Name, input.Kind, input.Range, input.Unread = "a file's content", value.Fixed, expr.Range(), true
	})
	input.Arguments = input.Arguments.Union(value.Examine(c.args...).Inputs.Only(value.Variable, value.Reading))
	return value.Inputs{input}
}

// PartOf returns the input that is an attribute or element of another.
func (w *World) PartOf(parent *value.Input, key cty.Value) *value.Input {
	var name, defaultsKey string
	switch {
	case key.Type() != cty.String:
		name = fmt.Sprintf("%s[%s]", parent.Name, key.AsBigFloat().Text('f', -1))
	case parent.Type.IsMapType():
		name = fmt.Sprintf("%s[%q]", parent.Name, key.AsString())
	default:
		name, defaultsKey = parent.Name+"."+key.AsString(), key.AsString()
	}
	return w.input(name, func(input *value.Input) {
		input.Kind, input.Range, input.Parent, input.Sensitive = parent.Kind, parent.Range, parent, parent.Sensitive
		input.Type, input.MayBeAbsent = partType(parent.Type, key), !parent.Type.IsObjectType()
		if parent.Defaults != nil {
			input.Defaults = parent.Defaults.Children[defaultsKey]
			if constant, ok := parent.Defaults.DefaultValues[defaultsKey]; ok {
				input.Default, input.NeverNull = constant, !constant.IsNull()
			}
		}
	})
}

func partType(whole cty.Type, key cty.Value) cty.Type {
	switch {
	case whole.IsCollectionType():
		return whole.ElementType()
	case whole.IsObjectType() && key.Type() == cty.String && whole.HasAttribute(key.AsString()):
		return whole.AttributeType(key.AsString())
	}
	return cty.DynamicPseudoType
}

// BindingOf returns what this evaluation assumes of an input, or nil.
func (e *Evaluator) BindingOf(input *value.Input) *Binding {
	for i := range e.Bindings {
		if e.Bindings[i].Input == input {
			return &e.Bindings[i]
		}
	}
	return nil
}

// valueOf returns an input's value in this scenario.
func (e *Evaluator) valueOf(input *value.Input) *value.Value {
	b := e.BindingOf(input)
	if b != nil && b.Form == Present && input.Type.IsObjectType() {
		attributes := map[string]*value.Value{}
		for name := range input.Type.AttributeTypes() {
			attributes[name] = e.valueOf(e.World.PartOf(input, cty.StringVal(name))).AsUnsure()
		}
		return value.NewObject(attributes)
	}
	if b == nil || b.Form == Present {
		v := value.OfInput(input)
		if (b != nil || input.NeverNull) && input.Type != cty.DynamicPseudoType {
			return v.WithView(value.NotNull(input.Type))
		}
		return v
	}
	assumed := value.Step{Kind: value.Assumed, At: value.Span(input.Range), Name: input.Name}
	var v *value.Value
	switch b.Form {
	case Absent:
		return possible(assumed.At)
	case Sized:
		v = e.sized(b)
	case Given:
		v = b.Value
	default:
		v = value.Of(b.Constant)
	}
	return e.Root.convert(v.Via(assumed), conversion{input.Type, input.Defaults, value.Step{Kind: value.Type, At: assumed.At, Name: input.Name}, input.Type})
}

func (e *Evaluator) sized(b *Binding) *value.Value {
	var keys []string
	elements := make([]*value.Value, b.Len)
	for i := range elements {
		key := cty.NumberIntVal(int64(i))
		if b.Shape.Keyed() {
			keys = append(keys, b.Key+string(rune('a'+i)))
			if i == 0 && b.Key != "" {
				keys[0] = b.Key
			}
			key = cty.StringVal(keys[i])
		}
		part := e.World.PartOf(b.Input, key)
		elements[i] = e.valueOf(part)
		if b.Shape == value.Set && part.Type == cty.String {
			elements[i] = value.Of(cty.StringVal("key" + strconv.Itoa(i))) // a set's elements must differ
			if i == 0 && b.Key != "" {
				elements[i] = value.Of(cty.StringVal(b.Key))
			}
		}
	}
	if b.Shape.Keyed() {
		return value.NewKeyed(value.Object, keys, elements)
	}
	return value.NewSequence(value.Tuple, elements)
}

// UnmeasuredInput stands for every unset attribute of the providers that have no facts. A binding of it
// tries what would happen if these were not computed.
func (w *World) UnmeasuredInput() *value.Input {
	return w.input("an unset attribute", func(input *value.Input) { input.Kind = value.Fixed })
}

// CallerInput stands for a depends_on on the call of a reusable module. Bound to an unknown, it has a
// change pending.
func (w *World) CallerInput() *value.Input {
	return w.input("the call's depends_on", func(input *value.Input) { input.Kind = value.Fixed })
}
