package lsp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
)

const (
	// maxExplained is how many plans an explanation evaluates the expression at the cursor in.
	maxExplained = 100
	// maxCodeLine is the longest line of code that an explanation quotes whole.
	maxCodeLine = 160
)

// explanation is a page. A link to fix:N in it stands for Actions[N].
type explanation struct {
	Markdown string                `json:"markdown"`
	Actions  []protocol.CodeAction `json:"actions"`
}

// explainer writes an explanation.
type explainer struct {
	*view
	client  *client
	page    *markup
	actions []protocol.CodeAction
	// current is the file that the user is in, or empty.
	current string
}

func newExplainer(v *view, client *client, current string) *explainer {
	return &explainer{view: v, client: client, page: &markup{markdown: true}, actions: []protocol.CodeAction{}, current: current}
}

func (e *explainer) result() explanation { return explanation{e.page.String(), e.actions} }

// explain tells in full of the findings on a line, or else what hover would.
func (a *answers) explain(params *protocol.TextDocumentPositionParams) (any, error) {
	return a.inquire(params.TextDocument, firstReaders, func(ctx context.Context, q *inquiry) (any, error) {
		e := newExplainer(q.view, a.client, q.path)
		for _, found := range q.marksOn(protocol.Range{Start: params.Position, End: params.Position}) {
			lead := q.withFixes(ctx, found.findings[0])
			lead.Message = found.findings[0].text
			group := []diag.Finding{lead}
			for _, other := range found.findings[1:] {
				group = append(group, *other.Finding)
			}
			e.page.separate()
			e.writeCause(ctx, found.findings[0].outcome.Root, group)
		}
		if len(e.page.blocks) == 0 {
			q.describe(params.Position, e.page, math.MaxInt, maxExplained).write(ctx)
		}
		if len(e.page.blocks) == 0 {
			return nil, ctx.Err()
		}
		return e.result(), ctx.Err()
	})
}

// writeCause tells of the findings that have one cause: what fails, the cure, and then why.
// The first leads, and has its fixes.
func (e *explainer) writeCause(ctx context.Context, root unit.Root, group []diag.Finding) {
	lead := group[0]
	headline, rest := cmp.Or(lead.Headline, lead.Message), lead.Details()
	e.page.heading(2, headline)
	e.page.paragraph("", rest)
	e.writeCures(lead)

	if len(lead.Trace) > 0 {
		e.page.heading(3, "Why")
		e.writeChain(ctx, root, lead.Trace)
	}
	var others []listItem
	for _, other := range group[1:min(len(group), 1+maxLinked)] {
		text := fmt.Sprintf("%s in %s", cmp.Or(other.Address, string(other.Code)), e.shortName(other.Root))
		others = append(others, listItem{text: text, place: e.place(ctx, root, other.Sink)})
	}
	if len(others) > 0 {
		e.page.heading(3, "The same cause also affects")
		e.page.list(others)
	}
	if more := len(group) - 1 - len(others); more > 0 {
		e.page.paragraph("", fmt.Sprintf("And %d more.", more))
	}

	note := fmt.Sprintf("is reported as %s when planning %s.", lead.Severity, e.shortName(lead.Root))
	if base := e.snapshot.Loader().Base(lead.Root); lead.NewSince != "" && base != nil {
		note += " Your files are compared with " + base.String() + "."
	}
	if facts := diag.FactsOf(lead.Trace); facts != "" {
		note += " " + facts
	}
	if page := e.client.pages.uri(lead.Code); page != "" {
		e.page.linked(link{string(lead.Code), string(page)}, note)
	} else {
		e.page.paragraph("", string(lead.Code)+" "+note)
	}
}

func (e *explainer) writeCures(finding diag.Finding) {
	fixes := slices.DeleteFunc(slices.Clone(finding.Fixes), func(fix diag.Fix) bool { return fix.ID == diag.Suppress })
	canFetch := finding.Fetchable && !e.client.options.Untrusted
	if finding.Advice == "" && len(fixes)+len(finding.UpstreamFixes) == 0 && !canFetch {
		return
	}
	e.page.heading(3, "What to do")
	e.page.paragraph("", finding.Advice)
	if canFetch {
		e.writeButton("Fetch", newFetchAction())
	}
	for _, fix := range fixes {
		label := "Apply and review"
		if fix.Safe {
			label = "Apply safe fix"
		}
		if action, possible := e.client.fixAction(e.view, fix, e.current); possible {
			e.writeButton(label, action)
		}
	}
	for _, fix := range finding.UpstreamFixes {
		e.page.paragraph("For the module's authors", fix.Title)
		e.page.code("diff", fix.Patch)
		e.page.code("text", fix.Report)
	}
}

func (e *explainer) writeButton(label string, action protocol.CodeAction) {
	e.page.linked(link{label, fmt.Sprintf("fix:%d", len(e.actions))}, action.Title)
	e.actions = append(e.actions, action)
}

// writeChain lists the steps of a trace, each with its line of code unless the step before it has the same.
func (e *explainer) writeChain(ctx context.Context, root unit.Root, trace []diag.Step) {
	var items []listItem
	for i, step := range trace {
		item := e.stepItem(ctx, root, step)
		if i == 0 || item.place != items[i-1].place {
			item.code = e.lineOfCode(step.Range)
		}
		items = append(items, item)
	}
	e.page.list(items)
}

// lineOfCode quotes only .tf and .tofu files. A var file, a state or a line of JSON may hold a secret.
func (v *view) lineOfCode(span hcl.Range) string {
	if !config.IsConfigFile(span.Filename) || filepath.Ext(span.Filename) == ".json" {
		return ""
	}
	line := []rune(strings.TrimSpace(string(v.text(span.Filename).file.Line(span.Start.Line))))
	if len(line) > maxCodeLine {
		return string(line[:maxCodeLine]) + "…"
	}
	return string(line)
}
