package diag

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/source"
)

// Mover copies findings and verdicts with their ranges moved, as after an edit elsewhere.
type Mover struct {
	// Move returns where the text of a range is now, and whether it is still there.
	Move func(hcl.Range) (hcl.Range, bool)
	// Moved is set once a range has changed, and Lost once the text of one is gone.
	Moved, Lost bool
}

// Finding moves a finding that has no fixes yet.
func (m *Mover) Finding(f Finding) Finding {
	f.Sink, f.Range, f.Site = m.span(f.Sink), m.span(f.Range), m.span(f.Site)
	if f.Suggestion != nil {
		f.Suggestion = &source.Edit{Range: m.span(f.Suggestion.Range), Text: f.Suggestion.Text}
	}
	f.Trace = moveAll(m, f.Trace, func(step *Step) *hcl.Range { return &step.Range })
	f.Hops = moveAll(m, f.Hops, func(hop *Hop) *hcl.Range { return &hop.Range })
	f.Calls = moveAll(m, f.Calls, func(call *hcl.Range) *hcl.Range { return call })
	return f
}

// Site moves a verdict.
func (m *Mover) Site(s Site) Site {
	s.Range, s.Expr = m.span(s.Range), m.span(s.Expr)
	s.Trace = moveAll(m, s.Trace, func(step *Step) *hcl.Range { return &step.Range })
	return s
}

func (m *Mover) span(was hcl.Range) hcl.Range {
	now, found := m.Move(was)
	m.Moved, m.Lost = m.Moved || now != was, m.Lost || !found
	return now
}

// moveAll copies the items only if one of them has moved.
func moveAll[T any](m *Mover, items []T, rangeOf func(*T) *hcl.Range) []T {
	copied := false
	for i := range items {
		if now := m.span(*rangeOf(&items[i])); now != *rangeOf(&items[i]) {
			if !copied {
				items, copied = slices.Clone(items), true
			}
			*rangeOf(&items[i]) = now
		}
	}
	return items
}
