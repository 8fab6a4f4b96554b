package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
)

// definition leads from a call into its module, wherever that lies. Other servers know names within a module.
func (s *server) definition(params *protocol.DefinitionParams) (any, error) {
	return s.inquire(params.TextDocument, func(ctx context.Context, q *inquiry) (any, error) {
		locations := []protocol.Location{}
		for _, from := range q.outcomes[:min(len(q.outcomes), maxInspected)] {
			loaded, err := q.snapshots[from].Loader().Load(from.Root)
			if err != nil {
				continue // the root's diagnostics say why it cannot be read
			}
			for _, span := range loaded.Definitions(ctx, q.document.file.Path, q.document.offset(params.Position, q.encoding)) {
				if location := (protocol.Location{URI: hostPlatform.uri(span.Filename), Range: q.convert(span)}); !slices.Contains(locations, location) {
					locations = append(locations, location)
				}
			}
		}
		return locations, ctx.Err()
	})
}
