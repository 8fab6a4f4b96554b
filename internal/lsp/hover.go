package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
)

const (
	// maxAccounts is how many different accounts of one subject a hover gives.
	maxAccounts = 6
	// maxInspected is how many roots are asked about the name under the cursor.
	maxInspected = 8
)

// account is what holds of a subject for some of its module's callers.
type account struct {
	subject, text string
	trace         []diag.Step
	callers       []caller
}

func (s *server) hover(params *protocol.HoverParams) (any, error) {
	return s.inquire(params.TextDocument, func(ctx context.Context, q *inquiry) (any, error) {
		page, offset := &markup{markdown: s.can.markdown}, q.document.offset(params.Position, q.encoding)
		var shown []rootedFinding
		if s.startup.HoverHasDiagnostics {
			shown = q.leadsAt(params.Position)
		}
		span, err := q.describe(ctx, page, offset, maxAccounts, shown)
		if err != nil || len(page.blocks) == 0 {
			return nil, err
		}
		return &protocol.Hover{Contents: page.content(), Range: new(q.convert(span))}, nil
	})
}

// leadsAt lists the findings that the diagnostics at a position tell in full.
func (q *inquiry) leadsAt(at protocol.Position) (leads []rootedFinding) {
	offset := q.document.offset(at, q.encoding)
	for _, found := range q.marksOn(protocol.Range{Start: at, End: at}) {
		if q.document.offset(found.place.Start, q.encoding) <= offset && offset <= q.document.offset(found.place.End, q.encoding) {
			leads = append(leads, found.findings[0])
		}
	}
	return leads
}

// describe writes the verdict on the count or for_each at an offset, and then what is known of the
// name there, without what the findings that are shown say. It returns the span for which that holds.
func (q *inquiry) describe(ctx context.Context, page *markup, offset, limit int, shown []rootedFinding) (hcl.Range, error) {
	told := map[diag.Step]bool{}
	for _, finding := range shown {
		for _, step := range finding.Trace {
			told[step] = true
		}
	}
	verdicts, span := q.verdictsAt(offset, shown)
	q.writeAccounts(page, verdicts, limit, told)

	var insights []account
	inspected := q.outcomes[:min(len(q.outcomes), maxInspected)]
	for _, from := range inspected {
		found, err := q.snapshots[from].Inspect(ctx, from.Root, q.document.file.Path, offset)
		if ctx.Err() != nil {
			return span, ctx.Err()
		} else if err != nil {
			continue // the root's diagnostics say why it cannot be read
		}
		for _, insight := range found {
			next := account{subject: insight.Subject, text: insight.Text, trace: insight.Trace}
			if span = insight.Range; insight.Root != "" {
				next.callers = []caller{{from.Root, insight.Caller}}
			}
			insights = addAccount(insights, next)
		}
	}
	q.writeAccounts(page, insights, limit, told)
	if len(insights) > 0 && len(inspected) < len(q.outcomes) {
		page.paragraph("", fmt.Sprintf("Only the nearest %d of the %d plans that use this file were asked.", len(inspected), len(q.outcomes)))
	}
	return span, nil
}

func (q *inquiry) verdictsAt(offset int, shown []rootedFinding) (accounts []account, span hcl.Range) {
	for _, site := range q.sites() {
		if !site.Range.ContainsOffset(offset) {
			continue
		}
		next := account{subject: site.Argument, text: site.Detail, trace: site.Trace, callers: []caller{site.caller}}
		if rest, repeatsTitle := strings.CutPrefix(site.Detail, site.Argument+" "); repeatsTitle && site.Verdict <= diag.Opaque {
			next.text = "It " + rest
		}
		if slices.ContainsFunc(shown, func(finding rootedFinding) bool { return finding.Message == site.Detail }) {
			next.text = cmp.Or(site.Label, "fails")
		}
		span, accounts = site.Range, addAccount(accounts, next)
	}
	return accounts, span
}

type rootedSite struct {
	diag.Site
	caller caller
}

// sites lists the document's sites, the worst verdicts first.
func (q *inquiry) sites() []rootedSite {
	var sites []rootedSite
	for _, from := range q.outcomes {
		for _, site := range from.Sites {
			if site.Range.Filename == q.document.file.Path {
				sites = append(sites, rootedSite{site, caller{from.Root, site.Caller}})
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b rootedSite) int { return cmp.Compare(b.Verdict, a.Verdict) })
	return sites
}

// addAccount gives its callers to the account that says the same, if there is one.
func addAccount(accounts []account, next account) []account {
	i := slices.IndexFunc(accounts, func(known account) bool { return known.subject == next.subject && known.text == next.text })
	if i < 0 {
		return append(accounts, next)
	}
	accounts[i].callers = append(accounts[i].callers, next.callers...)
	return accounts
}

// writeAccounts leaves out of each trace the steps that were told, and adds its own to them.
func (q *inquiry) writeAccounts(page *markup, accounts []account, limit int, told map[diag.Step]bool) {
	if len(accounts) > 0 {
		page.separate()
	}
	var all []caller
	for _, next := range accounts {
		all = append(all, next.callers...)
	}
	names := newCallerNames(q.snapshot.Options().Folders, all)
	previous := ""
	for _, next := range accounts[:min(len(accounts), limit)] {
		title := next.subject
		if whose := names.list(next.callers, true); len(whose) > 0 {
			title += " for " + abridge(whose, maxNamed)
		}
		if title == previous {
			page.paragraph("", next.text)
		} else {
			page.paragraph(title, next.text)
		}
		previous = title
		q.writeTrace(page, slices.DeleteFunc(slices.Clone(next.trace), func(step diag.Step) bool { return told[step] }))
		for _, step := range next.trace {
			told[step] = true
		}
	}
	if len(accounts) > limit {
		page.paragraph("", fmt.Sprintf("And %d more, for other callers.", len(accounts)-limit))
	}
}

func (q *inquiry) writeTrace(page *markup, trace []diag.Step) {
	steps := make([]locatedText, len(trace))
	for i, step := range trace {
		if steps[i].text = step.Message; step.Range.Filename != "" {
			steps[i].label = placeName(q.snapshot.Options().Folders, step.Range)
			steps[i].target = fmt.Sprintf("%s#L%d", hostPlatform.uri(step.Range.Filename), step.Range.Start.Line)
		}
	}
	page.list(steps)
}
