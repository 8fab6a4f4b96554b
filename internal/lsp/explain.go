package lsp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"go.lsp.dev/protocol"

	"tfknown-ls/docs/rules"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
)

type explanation struct {
	Markdown string `json:"markdown"`
}

// explain tells in full of the findings on a line, with their fixes and their rules' pages, or else what hover would.
func (s *server) explain(params *protocol.TextDocumentPositionParams) (any, error) {
	return s.inquire(params.TextDocument, func(ctx context.Context, q *inquiry) (any, error) {
		page, folders := &markup{markdown: true}, q.snapshot.Options().Folders
		var codes []diag.Code
		for _, found := range q.marksOn(protocol.Range{Start: params.Position, End: params.Position}) {
			page.separate()
			for _, finding := range found.findings {
				page.heading(fmt.Sprintf("%s in %s (%s)", finding.Code, shortName(folders, finding.Root), finding.Severity))
				page.paragraph("", finding.told)
				q.writeTrace(page, finding.Trace)
			}
			lead := found.findings[0]
			if s.writeCures(ctx, q, page, lead); !slices.Contains(codes, lead.Code) {
				codes = append(codes, lead.Code)
			}
		}
		for _, code := range codes {
			if text, found := rules.Page(string(code)); found {
				page.separate()
				page.blocks = append(page.blocks, text)
			}
		}
		if len(codes) == 0 {
			if _, err := q.describe(ctx, page, q.document.offset(params.Position, q.encoding), math.MaxInt, nil); err != nil || len(page.blocks) == 0 {
				return nil, err
			}
		}
		return explanation{page.String()}, ctx.Err()
	})
}

// writeCures gives the advice that goes with a finding's best fix, and the titles of its fixes.
func (s *server) writeCures(ctx context.Context, q *inquiry, page *markup, finding rootedFinding) {
	told := *finding.Finding
	if !finding.outcome.held {
		told.Fixes = slices.DeleteFunc(slices.Clone(s.fixes.prove(ctx, q, finding)), func(fix diag.Fix) bool { return fix.ID == suppressFix })
	}
	if advice := explain.AdviceFor(told); advice != "" {
		page.paragraph("What to do", advice)
	}
	for _, fix := range told.Fixes {
		kind := "Quick fix to review"
		if fix.Safe {
			kind = "Safe quick fix"
		}
		page.paragraph(kind, fix.Title)
	}
}
