package unit

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
)

// Definitions finds in a module what is at a byte offset of a file that calls it. The source of a
// Terragrunt unit leads to its module, and an input to its variable.
func (u *Unit) Definitions(ctx context.Context, path string, offset int) []hcl.Range {
	found := analysis.Definitions(ctx, &u.Target, path, offset)
	isAtCursor := func(span hcl.Range) bool { return span.Filename == path && span.ContainsOffset(offset) }
	if u.code.terragrunt != nil && isAtCursor(u.code.terragrunt.Source().Range) {
		found = append(found, analysis.StartOf(u.Target.Module))
	}
	for name, where := range u.inputRanges {
		if isAtCursor(where) {
			found = append(found, u.Target.Module.Variables[name].Header)
		}
	}
	for i, span := range found {
		found[i] = u.origin(span)
	}
	return found
}
