package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
)

// definition leads from a call into its module, wherever that lies. Other servers know names within a module.
func (a *answers) definition(params *protocol.DefinitionParams) (any, error) {
	return a.inquire(params.TextDocument, firstReaders, func(ctx context.Context, q *inquiry) (any, error) {
		locations := []protocol.Location{}
		for _, from := range q.outcomes[:min(len(q.outcomes), maxInspected)] {
			loaded, err := q.snapshotFor(from.Root.Dir).Loader().Load(from.Root)
			if err != nil {
				continue // the root's diagnostics say why it cannot be read
			}
			for _, span := range loaded.Definitions(ctx, q.path, q.document.offset(params.Position, q.encoding)) {
				if location := q.location(span); !slices.Contains(locations, location) {
					locations = append(locations, location)
				}
			}
		}
		return locations, ctx.Err()
	})
}
