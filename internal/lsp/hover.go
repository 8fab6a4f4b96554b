package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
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
	callers       []string
}

func (s *server) hover(params *protocol.HoverParams) (any, error) {
	return s.inquire(params.TextDocument, func(ctx context.Context, q *inquiry) (any, error) {
		page := &markup{markdown: s.can.markdown}
		span, err := q.describe(ctx, page, q.document.offset(params.Position, q.encoding), maxAccounts)
		if err != nil || len(page.blocks) == 0 {
			return nil, err
		}
		return &protocol.Hover{Contents: page.content(), Range: new(q.convert(span))}, nil
	})
}

// describe writes the verdict on the count or for_each at an offset, and then what is known of the
// name there. It returns the span for which that holds.
func (q *inquiry) describe(ctx context.Context, page *markup, offset, limit int) (hcl.Range, error) {
	verdicts, span := q.verdictsAt(offset)
	q.writeAccounts(page, verdicts, limit)

	var insights []account
	for _, from := range q.outcomes[:min(len(q.outcomes), maxInspected)] {
		found, err := q.snapshots[from].Inspect(ctx, from.Root, q.document.file.Path, offset)
		if ctx.Err() != nil {
			return span, ctx.Err()
		} else if err != nil {
			continue // the root's diagnostics say why it cannot be read
		}
		for _, insight := range found {
			span = insight.Range
			caller := ""
			if insight.Root != "" {
				caller = q.callerName(from.Root, insight.Caller)
			}
			insights = addAccount(insights, account{subject: insight.Subject, text: insight.Text, trace: insight.Trace}, caller)
		}
	}
	q.writeAccounts(page, insights, limit)
	return span, nil
}

func (q *inquiry) verdictsAt(offset int) (accounts []account, span hcl.Range) {
	for _, site := range q.sites() {
		if site.Range.ContainsOffset(offset) {
			span = site.Range
			accounts = addAccount(accounts, account{subject: site.Argument, text: site.Detail, trace: site.Trace}, q.callerName(site.root, site.Caller))
		}
	}
	return accounts, span
}

type rootedSite struct {
	diag.Site
	root workspace.Root
}

// sites lists the document's sites, the worst verdicts first.
func (q *inquiry) sites() []rootedSite {
	var sites []rootedSite
	for _, from := range q.outcomes {
		for _, site := range from.Sites {
			if site.Range.Filename == q.document.file.Path {
				sites = append(sites, rootedSite{site, from.Root})
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b rootedSite) int { return cmp.Compare(b.Verdict, a.Verdict) })
	return sites
}

// callerName names the root only if several read the document.
func (q *inquiry) callerName(id workspace.Root, call string) string {
	if len(q.outcomes) == 1 {
		return call
	}
	name := rootName(q.snapshot.Options().Folders, id)
	if call == "" {
		return name
	}
	return call + " in " + name
}

// addAccount adds a caller to the account that says the same, if there is one.
func addAccount(accounts []account, next account, caller string) []account {
	i := slices.IndexFunc(accounts, func(known account) bool {
		return known.subject == next.subject && known.text == next.text && slices.Equal(known.trace, next.trace)
	})
	if i < 0 {
		i, accounts = len(accounts), append(accounts, next)
	}
	if caller != "" && !slices.Contains(accounts[i].callers, caller) {
		accounts[i].callers = append(accounts[i].callers, caller)
	}
	return accounts
}

func (q *inquiry) writeAccounts(page *markup, accounts []account, limit int) {
	if len(accounts) > 0 {
		page.separate()
	}
	for _, told := range accounts[:min(len(accounts), limit)] {
		title := told.subject
		if len(told.callers) > 0 {
			title += " for " + abridge(told.callers, maxNamed)
		}
		page.paragraph(title, told.text)
		q.writeTrace(page, told.trace)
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
