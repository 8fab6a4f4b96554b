// Package provider says what providers know about their objects at plan time.
package provider

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Schema describes a resource type, a data source, or one of their nested blocks.
type Schema struct {
	// Names lists Attributes, sorted. Type is the object type that they make up.
	Names      []string
	Attributes map[string]*Attribute
	Type       cty.Type
	// Source names the releases that the facts come from. It is empty for nested blocks and for a schema that a user gave.
	Source string
	// Measured means that a real plan, not the schema alone, gave the Unset values.
	Measured bool
	// Legacy means that the type is built on the old plugin SDK, which confuses null with empty.
	Legacy bool
	// SwitchesOff means that the provider may drop the rest of this block when its BlockSwitch is false.
	SwitchesOff bool
	// Strict means that no service stands behind the type, so the state holds what was configured and
	// a difference is a change. Exact adds that even null differs from empty.
	Strict, Exact bool
	// InEngine means that the type is part of the engine. Its values never travel to a plugin, so they
	// keep their own types and their refinements.
	InEngine bool
}

// Attribute returns nil if there is no such attribute, or no schema.
func (s *Schema) Attribute(name string) *Attribute {
	if s == nil {
		return nil
	}
	return s.Attributes[name]
}

func newSchema(attributes map[string]*Attribute) *Schema {
	types := make(map[string]cty.Type, len(attributes))
	for name, attribute := range attributes {
		types[name] = attribute.Type
	}
	return &Schema{Names: slices.Sorted(maps.Keys(attributes)), Attributes: attributes, Type: cty.Object(types)}
}

// Attribute is an attribute or a nested block type.
type Attribute struct {
	Type cty.Type
	// Nested describes the elements of a block type or nested attribute. Type tells the nesting:
	// a list, set or map of objects, or one object. An argument that is a list or set of objects
	// has it too, because it may be written as blocks (ingress in aws_security_group).
	// Equal nested schemas are shared, and a few are vast when expanded: visit them on demand.
	Nested  *Schema
	IsBlock bool

	Configurable, Required, Computed, Sensitive, WriteOnly bool

	// Unset is what a plan to create the object holds when the configuration sets nothing.
	// For a data source it describes a deferred read.
	Unset Unset
	// Default is the value when Unset is Defaulted.
	Default cty.Value
	// KnownGiven names sibling arguments from which the provider works out an otherwise Unknown
	// attribute during the plan, provided that those that are set are known and one is set.
	KnownGiven []string
	// Doubt says with which releases an AssumedUnknown attribute is unknown, where that is the doubt.
	// DoubtGiven says with which it is unknown in spite of KnownGiven. Both begin with "with".
	Doubt, DoubtGiven string
	// KnownGivenSetting names an argument or block of the provider's own configuration that also
	// lets it work out an otherwise Unknown attribute: default_tags, for tags_all.
	KnownGivenSetting string
	// UnknownGiven names optional sibling arguments. If any part of one is unknown, so is this
	// attribute, whatever it would be otherwise: project, for a service account's email.
	UnknownGiven []string
	// NotNull means that the Unknown value is refined as not null, on engines that have refinements.
	NotNull bool
	// Rewritten means that the plan may hold another known value than the configured one,
	// such as normalised JSON, a hash, or lower case.
	Rewritten bool
	// FillsEmpty means that the plan holds a known value when the argument is "", and not an unknown one.
	FillsEmpty bool
	// Prediction is nil for all but a few computed attributes.
	Prediction Prediction

	// Change is what a new value of the argument does to an object that exists. For a list of
	// blocks it is what adding or removing one does; a set of blocks counts as one value.
	Change Change
	// Loss is nil unless an update in place can make this computed attribute unknown.
	Loss *Loss
	// Reworked means that an update in place can give this computed attribute another known value.
	Reworked bool
	// NotImported means that an import leaves the argument null, so that setting it is a change.
	NotImported bool
	// OnceStoredEmpty means that older releases stored "" where the argument was not set.
	OnceStoredEmpty bool
	// HasTwin means that the argument defaults to the value of another.
	HasTwin bool
}

// Change is the effect of an argument's new value.
type Change uint8

// The kinds of Change.
const (
	// Unmeasured also stands for an effect that depends on the values.
	Unmeasured Change = iota
	Updates
	Replaces
	// MayUpdate never replaces, and the provider passes over some differences.
	MayUpdate
)

// Overall is the effect of a change to any part of the argument. The attribute may be nil.
func (a *Attribute) Overall() Change {
	if a == nil {
		return Unmeasured
	}
	change := a.Change
	if a.Nested == nil || a.Type.IsSetType() {
		return change
	}
	for _, inner := range a.Nested.Attributes {
		if change != Unmeasured && inner.Configurable && !inner.WriteOnly {
			change = agreedChange(change, inner.Overall())
		}
	}
	return change
}

// InPlace reports whether the change certainly replaces nothing.
func (c Change) InPlace() bool { return c == Updates || c == MayUpdate }

// Loss names the arguments whose change in place makes an attribute unknown.
type Loss struct {
	With []string `json:"w,omitempty"`
	// While names an argument that must be true for that: publish, for the version of a function.
	While string `json:"i,omitempty"`
	// PerhapsWith has the arguments that did so in some plans only.
	PerhapsWith []string `json:"p,omitempty"`
}

// BlockSwitch is the argument with which some nested blocks are switched off.
const BlockSwitch = "enabled"

// Unset is the planned value of an attribute that the configuration does not set.
type Unset uint8

// The kinds of Unset.
const (
	// Null is null, or no blocks.
	Null Unset = iota
	// Defaulted is Attribute.Default.
	Defaulted
	// Filled is known to the plan but not to us: it depends on the provider's settings, or the
	// type could not be planned and may have a hidden default.
	Filled
	// Unknown is known only after apply.
	Unknown
	// AssumedUnknown is probably Unknown, but no plan has shown it.
	AssumedUnknown
)

// Mode tells resource types from data sources of the same name.
type Mode uint8

// The kinds of Mode.
const (
	Managed Mode = iota
	Data
	Ephemeral
)

// Catalog finds schemas. It is safe for concurrent use.
type Catalog interface {
	// Schema returns nil for a type that it does not know. The result is shared: do not change it.
	// The provider's address is in lower case and without its host: hashicorp/aws, or
	// builtin/terraform for the engine's own types.
	Schema(provider string, mode Mode, typeName string) *Schema
}
