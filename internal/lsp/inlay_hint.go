package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"

	"go.lsp.dev/protocol"
)

// maxLabels is how many callers' differing verdicts one hint shows.
const maxLabels = 3

func (s *server) inlayHint(params *protocol.InlayHintParams) (any, error) {
	hints := []protocol.InlayHint{}
	if !s.settings.InlayHints {
		return hints, nil
	}
	return s.inquire(params.TextDocument, func(_ context.Context, q *inquiry) (any, error) {
		first, last := q.document.offset(params.Range.Start, q.encoding), q.document.offset(params.Range.End, q.encoding)
		labels := map[int][]string{} // by the offset where the expression ends
		// dependent has the hints that name an input already; hover names those of the other callers.
		dependent := map[int]bool{}
		for _, site := range q.sites() {
			end, label := site.Expr.End.Byte, oneLine(site.Label)
			// That one caller has no instances is noise beside another's verdict, which came first.
			isNoise := site.Verdict == diag.Unreached && len(labels[end]) > 0
			if site.Verdict == diag.Opaque {
				isNoise, dependent[end] = dependent[end], true
			}
			if first <= end && end <= last && label != "" && !isNoise && !slices.Contains(labels[end], label) {
				labels[end] = append(labels[end], label)
			}
		}
		for _, end := range slices.Sorted(maps.Keys(labels)) {
			shown := labels[end]
			if len(shown) > maxLabels {
				shown = append(shown[:maxLabels], "…")
			}
			hints = append(hints, protocol.InlayHint{
				Position:    q.document.position(end, q.encoding),
				Label:       protocol.String(strings.Join(shown, " | ")),
				PaddingLeft: new(true),
			})
		}
		return hints, nil
	})
}
