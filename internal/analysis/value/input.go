package value

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// InputKind says where an input comes from.
type InputKind uint8

// The kinds of input.
const (
	// Variable is a root variable with no value in sight, or a part of one.
	Variable InputKind = iota
	// Reading is a result of a data source that is read during the plan, or the workspace's name.
	Reading
	// Fixed is decided by the provider or the machine, so that no replay may choose it.
	Fixed
	// WorkingDir is known, but differs with where the engine runs.
	WorkingDir
	// FileContent is known, and is that of the file at Path, or the names of those that match it.
	FileContent
	// hint is no input, but says that Parent was tested against the constant in Default.
	hint
)

// Workspace is the Name of the input that the selected workspace is.
const Workspace = "terraform.workspace"

// Input is something outside the configuration that decides a value. One analysis has one Input
// for each Name, so inputs compare by pointer.
type Input struct {
	Name  string
	Kind  InputKind
	Range hcl.Range
	Type  cty.Type
	// Parent is the input that this one is an attribute or element of.
	Parent *Input
	// Default is cty.NilVal without one. Defaults covers optional attributes further down.
	Default  cty.Value
	Defaults *typeexpr.Defaults
	// NeverNull and MayBeAbsent bound the values that a replay may try.
	NeverNull, MayBeAbsent bool
	Sensitive              bool
	Path                   string
	// BuiltIn means that nothing declares it, as with plantimestamp(). Its Range is just one of its uses.
	BuiltIn bool
	// Unread marks the Fixed input that stands for files whose path is opaque.
	Unread bool

	// Arguments are the variables that a data source is read with.
	Arguments Inputs

	// opaque is its value, once OfInput has been asked.
	opaque *Value
	// hints has the one hint for each constant that the input has met.
	hints map[any]*Input
}

// IsOpaque reports whether we lack the input's value. A file's content and the working folder are known.
func (in *Input) IsOpaque() bool { return in.Kind <= Fixed }

// Root is the variable or data source that the input is a part of.
func (in *Input) Root() *Input {
	for in.Parent != nil {
		in = in.Parent
	}
	return in
}

// Inputs is a small immutable set, in the order in which its members were met.
type Inputs []*Input

// A set holds as many hints as a search can try.
const maxInputs, maxHints = 32, 64

// Full reports whether the set has no room left, so that it may lack inputs that decide a value.
func (s Inputs) Full() bool { return len(s) >= maxInputs && len(s.WithoutHints()) >= maxInputs }

// Union returns the members of both sets, as far as there is room.
func (s Inputs) Union(other Inputs) Inputs {
	if s.startsWith(other) {
		return s
	}
	if other.startsWith(s) {
		return other
	}
	// Mostly other adds nothing, and has its members in the order of s.
	for i := 0; i < len(s) && len(other) > 0; i++ {
		if s[i] == other[0] {
			other = other[1:]
		}
	}
	if len(other) == 0 {
		return s
	}
	inputs, hints := maxInputs, maxHints
	room := func(member *Input) *int {
		if member.Kind == hint {
			return &hints
		}
		return &inputs
	}
	for _, member := range s {
		*room(member)--
	}
	added := make(Inputs, 0, maxInputs+maxHints)
	for _, member := range other {
		if left := room(member); *left > 0 && !slices.Contains(s, member) {
			added = append(added, member)
			*left--
		}
	}
	if len(added) == 0 {
		return s
	}
	return slices.Concat(s, added)
}

func (s Inputs) startsWith(other Inputs) bool {
	return len(other) == 0 || len(other) <= len(s) && (&s[0] == &other[0] || slices.Equal(s[:len(other)], other))
}

// WithArguments adds the variables that the members are read with.
func (s Inputs) WithArguments() Inputs {
	all := s
	for _, input := range s {
		all = all.Union(input.Root().Arguments)
	}
	return all
}

// Only returns the members of the given kinds.
func (s Inputs) Only(kinds ...InputKind) Inputs {
	var kept Inputs
	for _, input := range s {
		if slices.Contains(kinds, input.Kind) {
			kept = append(kept, input)
		}
	}
	return kept
}
