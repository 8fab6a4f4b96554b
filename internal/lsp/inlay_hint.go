package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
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
		byEnd := map[int][]rootedSite{}
		for _, site := range q.sites() {
			if end := site.Expr.End.Byte; first <= end && end <= last && site.Label != "" {
				byEnd[end] = append(byEnd[end], site)
			}
		}
		for _, end := range slices.Sorted(maps.Keys(byEnd)) {
			hints = append(hints, protocol.InlayHint{
				Position:    q.document.position(end, q.encoding),
				Label:       protocol.String(oneLine(q.label(byEnd[end]))),
				PaddingLeft: new(true),
			})
		}
		return hints, nil
	})
}

// label sums up the verdicts on one expression, given the worst first. Where callers differ, it
// says whose each is.
func (q *inquiry) label(sites []rootedSite) string {
	var labels []string
	var all []caller
	callers := map[string][]caller{}
	for _, site := range sites {
		// That one caller has no instances is noise beside another's verdict.
		if site.Verdict == diag.Unreached && sites[0].Verdict != diag.Unreached {
			continue
		}
		if callers[site.Label] == nil {
			labels = append(labels, site.Label)
		}
		callers[site.Label], all = append(callers[site.Label], site.caller), append(all, site.caller)
	}
	if len(labels) == 1 {
		return labels[0]
	}
	names := newCallerNames(q.snapshot.Options().Folders, all)
	var parts []string
	for _, label := range labels[:min(len(labels), maxLabels)] {
		if whose := names.list(callers[label], false); len(whose) > 0 {
			label += " for " + abridge(whose, 1)
		}
		parts = append(parts, label)
	}
	if len(labels) > maxLabels {
		parts = append(parts, "…")
	}
	return strings.Join(parts, " | ")
}
