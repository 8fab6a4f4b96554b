package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// builder gathers the entries of an object constructor or a for expression, where a key or a
// filter that is not known decides what can be said of the whole.
type builder struct {
	keyed, grouped bool
	list           []*value.Value
	byKey          map[string][]*value.Value

	// shaping has the marks and inputs of everything that decided the keys.
	shaping *value.Value
	// open means that opaque keys or filters were met; list then has every possible element.
	open bool
	// always has the elements with an unknown in them that a sequence has whatever the inputs are.
	always []*value.Value
	// The first of each that a key or filter was; doubts has the arms of those that are choices.
	failed, unknown, unsure *value.Value
	doubts                  []*value.Value
}

var unmarked = value.Of(cty.True)

func newBuilder(keyed, grouped bool) *builder {
	return &builder{keyed: keyed, grouped: grouped, shaping: unmarked}
}

// decide takes note of a key or filter, and reports whether it is known.
func (b *builder) decide(v *value.Value, step value.Step) bool {
	if v.IsMarked() {
		b.shaping = b.shaping.SelectedBy(v.Via(step))
	} else {
		b.shaping = b.shaping.SelectedBy(v)
	}
	switch v.Kind {
	case value.Known:
		return true
	case value.Failed:
		b.fail(v)
	case value.Unknown:
		if b.unknown == nil || v.Trail.Outweighs(b.unknown.Trail) {
			b.unknown = value.NewUnknown(cty.DynamicVal, v.Trail.Then(step))
		}
	case value.Unsure:
		b.unsure = v
	default:
		b.open = true
		for _, arm := range v.Arms() {
			switch arm.Kind {
			case value.Unknown:
				b.doubts = append(b.doubts, value.NewUnknown(cty.DynamicVal, arm.Trail.Then(step)))
			case value.Failed, value.Unsure:
				b.doubts = append(b.doubts, arm)
			case value.Known, value.Opaque:
				if arm.Is(value.Sensitive) {
					b.doubts = append(b.doubts, value.NewOpaque(cty.DynamicPseudoType, nil).SelectedBy(arm))
				}
			}
		}
	}
	return false
}

func (b *builder) fail(v *value.Value) {
	if b.failed == nil {
		b.failed = v.WithView(cty.DynamicVal)
	}
}

// add takes an entry; the key is nil in a sequence. With unique, a repeated key is an error.
func (b *builder) add(key, element *value.Value, step value.Step, unique bool) {
	if key == nil && element.MayHave(value.UnknownPart|value.UnknownInChoice) {
		b.always = append(b.always, element)
	}
	if key == nil || !b.decide(key, step) {
		b.list = append(b.list, element)
		return
	}
	if b.byKey == nil {
		b.byKey = map[string][]*value.Value{}
	}
	name := key.Unmarked().AsString()
	switch {
	case b.grouped:
		b.byKey[name] = append(b.byKey[name], element)
	case unique && b.byKey[name] != nil:
		fault := &value.Fault{
			Problem: value.DuplicateKey, Range: step.At.Range(), Heading: "Duplicate object key",
			Why: "two items have the same key", Key: key,
		}
		b.fail(value.NewFailed(fault, key.Trail))
	default:
		b.byKey[name] = []*value.Value{element}
	}
}

// perhaps adds entries that exist only for some inputs, as those behind `if var.on` do.
func (b *builder) perhaps(other *builder, inputs value.Inputs) {
	b.open = true
	b.shaping = b.shaping.WithInputs(inputs).WithInputs(other.shaping.Inputs).WithMarks(other.shaping.Marks & value.Private)
	b.doubts = append(b.doubts, other.doubts...)
	if other.shaping.Is(value.Sensitive) {
		b.doubts = append(b.doubts, value.NewOpaque(cty.DynamicPseudoType, nil).SelectedBy(other.shaping))
	}
	for _, doubt := range []*value.Value{other.failed, other.unknown, other.unsure} {
		if doubt != nil {
			b.doubts = append(b.doubts, doubt)
		}
	}
	for _, element := range other.elements() {
		if element.Kind == value.Failed {
			b.doubts = append(b.doubts, element)
			element = value.NewOpaque(cty.DynamicPseudoType, element.Inputs)
		}
		b.list = append(b.list, element)
	}
}

func (b *builder) elements() []*value.Value {
	if len(b.byKey) == 0 {
		return b.list
	}
	all := slices.Clone(b.list)
	for _, key := range slices.Sorted(maps.Keys(b.byKey)) {
		all = append(all, b.byKey[key]...)
	}
	return all
}

func (b *builder) result() *value.Value {
	var all []*value.Value
	if b.failed == nil && (b.unknown != nil || b.unsure != nil || b.open) {
		all = b.elements()
	}
	for _, element := range all {
		if element.Kind == value.Failed {
			b.fail(element)
		}
	}
	switch {
	case b.failed != nil:
		return b.failed
	case b.unknown != nil:
		return b.unknown.SelectedBy(b.shaping)
	case b.unsure != nil:
		return b.unsure.WithView(cty.DynamicVal)
	case b.open:
		return b.openResult(all)
	case !b.keyed:
		return collect(value.Tuple, nil, b.list).SelectedBy(b.shaping)
	}
	keys := slices.AppendSeq(make([]string, 0, len(b.byKey)), maps.Keys(b.byKey))
	slices.Sort(keys)
	elements := make([]*value.Value, len(keys))
	for i, key := range keys {
		elements[i] = b.byKey[key][0]
		if b.grouped {
			elements[i] = collect(value.Tuple, nil, b.byKey[key])
		}
	}
	return collect(value.Object, keys, elements).SelectedBy(b.shaping)
}

func (b *builder) openResult(elements []*value.Value) *value.Value {
	inputs := b.shaping.Inputs
	element := value.AnyOf(inputs, elements)
	if b.grouped {
		element = value.NewOpen(value.Tuple, element, inputs)
	}
	shape := value.Tuple
	if b.keyed {
		shape = value.Object
	}
	v := value.NewOpen(shape, element, inputs)
	if len(b.always) > 0 {
		v = containing(v, b.always...)
	}
	if len(b.doubts) > 0 {
		v = value.Join(inputs, append(b.doubts, v)...)
	}
	return v.SelectedBy(b.shaping)
}
