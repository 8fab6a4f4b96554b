// Package prior says what exists before a plan: nothing, what a state holds, or what a base
// revision declares. An Inventory lays that over the configuration that is planned.
package prior

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// Prior is what exists, at the addresses that the last apply left it at.
type Prior interface {
	// Resources lists the addresses, without indexes, that may have objects.
	Resources() []addrs.Address
	// Objects lists the objects of one of the Resources.
	Objects(resource addrs.Address) []Object
}

// Nothing is the Prior of a first apply.
type Nothing struct{}

// Resources implements Prior.
func (Nothing) Resources() []addrs.Address { return nil }

// Objects implements Prior.
func (Nothing) Objects(addrs.Address) []Object { return nil }

// Object is an instance of a managed resource that exists.
type Object struct {
	// Contents is nil for a module that cannot be read, which stands for any objects in it.
	Contents
	Address addrs.Address
	Tainted bool
	// SecretKeys means that the string keys in Address may not be shown.
	SecretKeys bool
	// repetitions has each count or for_each on the way to the object whose instances cannot be
	// listed. With any, the object stands for any number of them.
	repetitions []*value.Value
}

// Certain reports whether this is one object that exists for certain.
func (o *Object) Certain() bool { return o.Contents != nil && len(o.repetitions) == 0 }

// Contents is what an object holds.
type Contents interface {
	// Attribute returns the value that a plan takes over if it keeps the object, or nil if there
	// is none of that type.
	Attribute(name string, ty cty.Type) *value.Value
	// Argument returns the value that a plan compares an argument with, or nil if there is none.
	Argument(name string) *value.Value
	// Ignored lists the paths inside an argument, an empty one for the whole, at which ignore_changes
	// may have kept an older value than Argument has.
	Ignored(name string) [][]cty.Value
	// Sensitive reports whether a state marks an attribute so.
	Sensitive(name string) bool
	// Compare compares a value that the plan knows with an Argument, an Attribute or a part of one.
	Compare(given, held *value.Value, like provider.Likeness) Comparison
}

// Comparison is the result of comparing two values. A greater one is nearer to a change.
type Comparison uint8

// The results.
const (
	Same Comparison = iota
	Undecided
	Different
)
