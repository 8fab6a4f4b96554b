package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
)

func (a *answers) inlayHint(params *protocol.InlayHintParams) (any, error) {
	hints := []protocol.InlayHint{}
	if !a.settings.InlayHints {
		return hints, nil
	}
	return a.inquire(params.TextDocument, everyReader, func(_ context.Context, q *inquiry) (any, error) {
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

// label sums up the verdicts on one expression, given the worst first. Where callers differ it says
// whose each is, if that fits. Otherwise it gives as many verdicts as fit, and counts the rest.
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
		callers[site.Label], all = append(callers[site.Label], site.caller()), append(all, site.caller())
	}
	if len(labels) == 1 {
		return labels[0]
	}

	names := newCallerNames(q.snapshot.Options().Folders, all)
	named := slices.Clone(labels)
	for i, label := range labels {
		if whose := names.list(callers[label], false); len(whose) > 0 {
			named[i] += " for " + abridge(whose, 1)
		}
	}
	candidates := []string{strings.Join(named, " | "), strings.Join(labels, " | ")}
	for shown := min(len(labels)-1, explain.MaxLabel); shown > 0; shown-- {
		candidates = append(candidates, fmt.Sprintf("%s | %d more", strings.Join(labels[:shown], " | "), len(labels)-shown))
	}
	return explain.Fitting(append(candidates, fmt.Sprintf("%d different results", len(labels)))...)
}
