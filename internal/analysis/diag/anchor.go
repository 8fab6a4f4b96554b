package diag

import (
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/value"
)

// Anchor returns the code that stands for a finding in a baseline. That is Range, but for a value inside
// a call argument it is the argument, or its name if it takes several lines, and for an argument that only
// switches the failure on it is the call. So an edit beside the value makes no finding new.
func (f *Finding) Anchor() hcl.Range {
	isOnTheWay := f.Range == f.Sink
	for _, hop := range f.Hops {
		if !hop.Range.Overlaps(f.Range) {
			continue
		}
		if at := hop.Range; hop.Kind == value.Argument {
			if at.End.Line != at.Start.Line {
				at.End = hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + len(hop.Name), Byte: at.Start.Byte + len(hop.Name)}
			}
			return at
		}
		isOnTheWay = true
	}
	for _, call := range f.Calls {
		if !isOnTheWay && call.Filename == f.Range.Filename && call.Start.Byte < f.Range.Start.Byte {
			return call
		}
	}
	return f.Range
}
