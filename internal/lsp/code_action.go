package lsp

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/diag"
)

// maxProven bounds the findings of one mark for which fixes are sought, as each takes analyses.
const maxProven = 3

// actionData lets a client tell fixes apart without reading their titles.
type actionData struct {
	ID   string `json:"id"`
	Safe bool   `json:"safe"`
}

func (a *answers) codeAction(params *protocol.CodeActionParams) (any, error) {
	actions, can, only := []protocol.CodeAction{}, a.client.can, params.Context.Only
	// Editors ask for other kinds on save, and make the user wait for the answer.
	wantsFixes := len(only) == 0 || slices.Contains(only, protocol.CodeActionKindQuickFix) || slices.Contains(only, "")
	if !wantsFixes || !can.actionLiterals && !can.applyEdits {
		return actions, nil
	}
	return a.inquire(params.TextDocument, everyReader, func(ctx context.Context, q *inquiry) (any, error) {
		if action, isOffered := q.fetchAction(params.Range); isOffered {
			actions = append(actions, action)
		}
		var offered []diag.Fix
		for _, found := range q.marksOn(params.Range) {
			for i, fix := range q.fixesFor(ctx, found) {
				action, possible := a.client.fixAction(q.view, fix, q.path)
				if !possible || slices.ContainsFunc(offered, func(other diag.Fix) bool {
					return other.Title == fix.Title || slices.Equal(other.Edits, fix.Edits)
				}) {
					continue
				}
				action.Diagnostics = []protocol.Diagnostic{a.client.diagnostic(found, &q.texts)}
				if can.preferredActions && i == 0 && fix.Safe && fix.ID != diag.Suppress {
					action.IsPreferred = new(true)
				}
				offered, actions = append(offered, fix), append(actions, action)
			}
		}
		if !can.actionLiterals {
			return asCommands(actions), ctx.Err()
		}
		return actions, ctx.Err()
	})
}

// fixesFor lists the fixes for a mark. Editors preselect the first, so those that may destroy an
// object come last, even after the suppressions.
func (q *inquiry) fixesFor(ctx context.Context, found mark) []diag.Fix {
	var cures, suppressions, manual []diag.Fix
	for _, finding := range found.findings[:min(len(found.findings), maxProven)] {
		for _, fix := range q.withFixes(ctx, finding).Fixes {
			switch {
			case fix.Manual:
				manual = append(manual, fix)
			case fix.ID == diag.Suppress:
				suppressions = append(suppressions, fix)
			default:
				cures = append(cures, fix)
			}
		}
	}
	return slices.Concat(cures, suppressions, manual)
}

// withFixes proves none while a file is half typed, since nothing can be proven then.
func (q *inquiry) withFixes(ctx context.Context, finding rootedFinding) diag.Finding {
	root := finding.outcome.Root
	if finding.outcome.held {
		return *finding.Finding
	}
	snapshot := q.snapshotFor(root.Dir)
	if basis := q.bases[root]; basis != nil {
		snapshot.Keep(basis)
	}
	return snapshot.WithFixes(ctx, root, *finding.Finding)
}

// fixAction reports false for a fix that the client cannot apply. The title names the files that the
// fix edits besides the one that the user is in.
func (c *client) fixAction(v *view, fix diag.Fix, current string) (protocol.CodeAction, bool) {
	var others []string
	verb := "edits"
	for _, edit := range fix.Edits {
		if name := v.shortName(edit.Range.Filename); edit.Range.Filename == current {
			verb = "also edits"
		} else if !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	note := ""
	if len(others) > 0 {
		note = " (" + verb + " " + abridge(others, maxNamed) + ")"
	}
	edit, possible := c.workspaceEdit(v, fix)
	action := protocol.CodeAction{Title: oneLine(fix.TitleWith(note)), Kind: new(protocol.CodeActionKindQuickFix), Edit: edit}
	if c.can.actionData {
		action.Data = encode(actionData{fix.ID, fix.Safe})
	}
	return action, possible
}

// workspaceEdit reports false for a fix that creates a file, if the client cannot.
func (c *client) workspaceEdit(v *view, fix diag.Fix) (*protocol.WorkspaceEdit, bool) {
	var paths []string
	edits := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range fix.Edits {
		address := v.uri(edit.Range.Filename)
		if edits[address] == nil {
			paths = append(paths, edit.Range.Filename)
		}
		edits[address] = append(edits[address], protocol.TextEdit{Range: v.convert(edit.Range), NewText: edit.Text})
	}

	var changes []protocol.DocumentChange
	for _, path := range paths {
		address := v.uri(path)
		if _, err := v.snapshot.File(path); errors.Is(err, fs.ErrNotExist) {
			if !c.can.createFiles {
				return nil, false
			}
			changes = append(changes, &protocol.CreateFile{Kind: "create", URI: address})
		}
		change := &protocol.TextDocumentEdit{}
		change.TextDocument.URI = address
		if v.documents[path] != nil {
			change.TextDocument.Version = &v.documents[path].version
		}
		for _, edit := range edits[address] {
			change.Edits = append(change.Edits, &edit)
		}
		changes = append(changes, change)
	}
	if c.can.documentChanges {
		return &protocol.WorkspaceEdit{DocumentChanges: changes}, true
	}
	return &protocol.WorkspaceEdit{Changes: edits}, true
}
