// Package remark names what the evaluator has to say of a value: an error, a gap, a step or a doubt.
// A remark is data. Package explain has the words for each kind, which show what its arguments are.
package remark

import (
	"fmt"
	"reflect"
)

// Remark is a Kind alone, or a Kind with arguments. Nil says nothing.
type Remark interface {
	// Parts returns the kind and the arguments, which are names, numbers or other remarks.
	Parts() (Kind, []any)
}

// Kind is what a remark says.
type Kind uint8

// Parts implements Remark.
func (k Kind) Parts() (Kind, []any) { return k, nil }

// Of gives a kind its arguments. None may be a secret or a value from a state.
func (k Kind) Of(arguments ...any) Remark { return &elaborated{k, arguments} }

type elaborated struct {
	kind      Kind
	arguments []any
}

func (e *elaborated) Parts() (Kind, []any) { return e.kind, e.arguments }

// Is reports whether a remark is of a kind.
func Is(r Remark, kind Kind) bool {
	if r == nil {
		return false
	}
	actual, _ := r.Parts()
	return actual == kind
}

// Key is the same for two remarks just if they say the same. It is no text to show.
func Key(r Remark) string { return fmt.Sprintf("%#v", r) }

// GoString lets Key look through a remark that is an argument.
func (e *elaborated) GoString() string { return fmt.Sprintf("%d%#v", e.kind, e.arguments) }

// Equal reports whether two remarks say the same.
func Equal(a, b Remark) bool { return reflect.DeepEqual(a, b) }
