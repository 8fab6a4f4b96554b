package analysis

import (
	"context"
	"strings"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
)

// RemoteSources maps the folder of each downloaded module of a target to the source that its call gives.
func RemoteSources(ctx context.Context, target *Target) map[string]string {
	sources := map[string]string{}
	plan.New(ctx, target).World.Root.Walk(func(node *graph.Node) {
		if node.Call != nil && node.Module != nil && node.Call.Source != "" && !strings.HasPrefix(node.Call.Source, ".") {
			sources[node.Module.Dir] = node.Call.Source
		}
	})
	return sources
}
