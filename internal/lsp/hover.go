package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
)

const (
	// maxAccounts is how many different accounts of one subject a hover gives.
	maxAccounts = 12
	// maxInspected is how many plans a hover evaluates the expression under the cursor in.
	maxInspected = 12
)

// account is what holds of a subject for some of its module's callers.
type account struct {
	subject, text string
	trace         []diag.Step
	root          unit.Root
	callers       []caller
}

// description writes what is known at one offset of a document.
type description struct {
	*inquiry
	page   *markup
	offset int
	// maxAccounts and maxInspected are as the constants for a hover, and larger for an explanation.
	maxAccounts, maxInspected int
	// shown has the findings that the editor shows beside the hover, and toldSteps all steps that the user has seen.
	shown     []rootedFinding
	toldSteps map[diag.Step]bool
	// span is the text for which the description holds.
	span hcl.Range
}

func (a *answers) hover(params *protocol.HoverParams) (any, error) {
	return a.inquire(params.TextDocument, firstReaders, func(ctx context.Context, q *inquiry) (any, error) {
		d := q.describe(params.Position, &markup{markdown: a.client.can.markdown}, maxAccounts, maxInspected)
		for _, found := range q.marksOn(protocol.Range{Start: params.Position, End: params.Position}) {
			d.addMark(ctx, found)
		}
		if d.write(ctx); len(d.page.blocks) == 0 || ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return &protocol.Hover{Contents: d.page.content(), Range: new(q.convert(d.span))}, nil
	})
}

func (q *inquiry) describe(at protocol.Position, page *markup, maxAccounts, maxInspected int) *description {
	return &description{
		inquiry: q, page: page, offset: q.document.offset(at, q.encoding),
		maxAccounts: maxAccounts, maxInspected: maxInspected, toldSteps: map[diag.Step]bool{},
	}
}

// addMark takes note of a diagnostic under the cursor. VS Code draws one of severity hint as three
// dots, and shows its message only over those, so elsewhere on it the hover must.
func (d *description) addMark(ctx context.Context, found mark) {
	const dots = 2
	if !d.client.options.HoverHasDiagnostics || d.offset < found.span.Start.Byte || d.offset > found.span.End.Byte {
		return
	}
	lead := found.findings[0]
	if found.severity == diag.Hint && d.offset > found.span.Start.Byte+dots {
		d.page.paragraph(string(lead.Code), strings.TrimSpace(lead.text+" "+lead.Advice))
		d.writeTrace(ctx, lead.outcome.Root, lead.Trace)
		d.span = found.span
	}
	d.shown = append(d.shown, lead)
	for _, step := range lead.Trace {
		d.toldSteps[step] = true
	}
}

// write gives the verdict on the count or for_each at the offset, and then the value of the expression there.
func (d *description) write(ctx context.Context) {
	d.writeAccounts(ctx, d.verdicts())
	asked := d.outcomes[:min(len(d.outcomes), d.maxInspected)]
	values := d.values(ctx, asked)
	d.writeAccounts(ctx, values)
	if len(values) > 0 && len(asked) < len(d.outcomes) {
		d.page.paragraph("", fmt.Sprintf("These are the nearest %d of the %d plans that use this file. Pick an environment to see another.",
			len(asked), len(d.outcomes)))
	}
	if len(d.page.blocks) > 0 && d.waiting > 0 {
		d.page.paragraph("", fmt.Sprintf("%d more plans that use this file are still being analysed.", d.waiting))
	}
}

func (d *description) verdicts() (accounts []account) {
	sites := slices.DeleteFunc(d.sites(), func(site rootedSite) bool { return !site.Range.ContainsOffset(d.offset) })
	for _, site := range sites {
		// That one of many environments has no instance says nothing of the others.
		if site.Verdict == diag.Unreached && sites[0].Verdict != diag.Unreached && d.environments[site.Root] > len(d.outcomes) {
			continue
		}
		next := account{site.Argument, site.Detail, site.Trace, site.outcome.Root, []caller{site.caller()}}
		i := slices.IndexFunc(d.shown, func(finding rootedFinding) bool {
			return site.Verdict == diag.Failing && finding.Site == site.Range && finding.Block == site.Address
		})
		if i >= 0 {
			next.text = failsBriefly(site, d.shown[i].Severity)
		}
		d.span, accounts = site.Range, addAccount(accounts, next)
	}
	return accounts
}

// failsBriefly stands for a message that the editor shows already.
func failsBriefly(site rootedSite, severity diag.Severity) string {
	if severity == diag.Error {
		return "The plan fails here (" + site.Label + ")."
	}
	return "The plan may fail here (" + site.Label + ")."
}

func (d *description) values(ctx context.Context, asked []*outcome) (accounts []account) {
	insights := make([][]diag.Insight, len(asked))
	for _, from := range asked {
		d.snapshotFor(from.Root.Dir) // so that the calls below only read the view
	}
	parallel.For(len(asked), func(i int) {
		// If the root cannot be read, its diagnostics say why.
		insights[i], _ = d.snapshotFor(asked[i].Root.Dir).Inspect(ctx, asked[i].Root, d.path, d.offset)
	})
	for i, from := range asked {
		for _, insight := range insights[i] {
			next := account{subject: insight.Subject, text: insight.Text, trace: insight.Trace, root: from.Root}
			if insight.Root != "" {
				next.callers = []caller{{from.Root, insight.Caller}}
			}
			d.span, accounts = insight.Range, addAccount(accounts, next)
		}
	}
	return accounts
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

func (d *description) writeAccounts(ctx context.Context, accounts []account) {
	if len(accounts) > 0 {
		d.page.separate()
	}
	var all []caller
	for _, next := range accounts {
		all = append(all, next.callers...)
	}
	names := newCallerNames(d.snapshot.Options().Folders, all)
	names.countAll(d.environments)
	previous := ""
	for _, next := range accounts[:min(len(accounts), d.maxAccounts)] {
		title := next.subject
		if whose := names.list(next.callers, true); len(whose) > 0 {
			title += " for " + abridge(whose, maxNamed)
		}
		if title == previous {
			d.page.paragraph("", next.text)
		} else {
			d.page.paragraph(title, next.text)
		}
		previous = title
		d.writeTrace(ctx, next.root, next.trace)
	}
	if len(accounts) > d.maxAccounts {
		d.page.paragraph("", fmt.Sprintf("And %d more, for other callers.", len(accounts)-d.maxAccounts))
	}
}

// writeTrace leaves out the steps that the user has seen.
func (d *description) writeTrace(ctx context.Context, root unit.Root, trace []diag.Step) {
	var items []listItem
	for _, step := range trace {
		if !d.toldSteps[step] {
			d.toldSteps[step], items = true, append(items, d.stepItem(ctx, root, step))
		}
	}
	d.page.list(items)
}

func (v *view) stepItem(ctx context.Context, root unit.Root, step diag.Step) listItem {
	item := listItem{text: step.Message}
	if step.Range.Filename != "" {
		item.place = v.place(ctx, root, step.Range)
	}
	return item
}
