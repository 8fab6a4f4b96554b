// Package analysis maps a root module to findings. It does no I/O.
package analysis

import "context"

// Result is all that an analysis found. It keeps no syntax tree alive.
type Result struct {
	Findings []Finding
	Sites    []Site
}

// Analyze predicts the plan of a target. It fails only when ctx ends.
func Analyze(ctx context.Context, target *Target) (*Result, error) {
	return &Result{}, ctx.Err()
}

// Inspect describes the declaration, reference or module argument at a byte offset of a file.
func Inspect(ctx context.Context, target *Target, path string, offset int) ([]Insight, error) {
	return nil, ctx.Err()
}
