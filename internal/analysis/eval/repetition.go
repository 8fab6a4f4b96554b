package eval

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
)

// repetition is the key of one instance, and its each.value unless it comes from count.
type repetition struct {
	key, element *value.Value
	// position is its place among the instances of its block.
	position int
	// written is its index, once that has been asked for.
	written string
}

func (r *repetition) symbol(root, name string) *value.Value {
	switch {
	case r == nil:
	case root == "count" && name == "index" && r.element == nil, root == "each" && name == "key" && r.element != nil:
		return r.key
	case root == "each" && name == "value":
		return r.element
	}
	return nil
}

// index is the key as an address has it. It may be secret; label is what can be shown.
func (r *repetition) index() string {
	switch {
	case r == nil:
		return ""
	case r.key.Kind != value.Known:
		return addrs.AnyIndex
	}
	if r.written == "" {
		r.written = addrs.IndexOf(r.key.Unmarked())
	}
	return r.written
}

func (r *repetition) label() string {
	if r != nil && r.key.Is(value.Private) {
		return addrs.AnyIndex
	}
	return r.index()
}

// countTo returns the repetitions of a count, which all blocks share.
func (w *World) countTo(n int) []*repetition {
	for i := len(w.indexes); i < n; i++ {
		w.indexes = append(w.indexes, &repetition{key: value.Of(cty.NumberIntVal(int64(i))), position: i})
	}
	return w.indexes[:n:n]
}

// Position returns the place of the scope's instance in its block.
func (s *Scope) Position() int {
	if s.each == nil {
		return 0
	}
	return s.each.position
}
