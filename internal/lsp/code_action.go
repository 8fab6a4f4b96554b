package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

const (
	// maxProven bounds the findings of one mark for which fixes are sought, as each takes analyses.
	maxProven = 3
	// suppressFix changes no plan, so it is never the one to prefer.
	suppressFix = "suppress"
)

// actionData lets a client tell fixes apart without reading their titles.
type actionData struct {
	ID   string `json:"id"`
	Safe bool   `json:"safe"`
}

func (s *server) codeAction(params *protocol.CodeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	// Editors ask for other kinds on save, and make the user wait for the answer.
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) && !slices.Contains(only, "") {
		return actions, nil
	}
	if !s.can.actionLiterals && !s.can.applyEdits {
		return actions, nil
	}
	return s.inquire(params.TextDocument, func(ctx context.Context, q *inquiry) (any, error) {
		var offered []diag.Fix
		marks := q.marksOn(params.Range)
		if action, isOffered := s.fetchAction(marks, q.snapshot.Options().Folders); isOffered {
			actions = append(actions, action)
		}
		for _, found := range marks {
			wantsPreferred := s.can.preferredActions
			for _, fix := range s.fixesFor(ctx, q, found) {
				edit, possible := s.workspaceEdit(q.view, fix)
				if !possible || slices.ContainsFunc(offered, func(other diag.Fix) bool {
					return other.Title == fix.Title || slices.Equal(other.Edits, fix.Edits)
				}) {
					continue
				}
				offered = append(offered, fix)
				action := protocol.CodeAction{
					Title:       oneLine(q.title(fix, found.findings[0].Range.Filename)),
					Kind:        new(protocol.CodeActionKindQuickFix),
					Diagnostics: []protocol.Diagnostic{s.diagnostic(found, q.snapshot.Options().Folders)},
					Edit:        edit,
				}
				if wantsPreferred && fix.Safe && fix.ID != suppressFix {
					action.IsPreferred, wantsPreferred = new(true), false
				}
				if s.can.actionData {
					action.Data = encode(actionData{fix.ID, fix.Safe})
				}
				actions = append(actions, action)
			}
		}
		if !s.can.actionLiterals {
			return asCommands(actions), ctx.Err()
		}
		return actions, ctx.Err()
	})
}

// title names the other files that a fix edits. A title that names any lacks only the finding's own file.
func (q *inquiry) title(fix diag.Fix, findingPath string) string {
	var others []string
	namesFiles := strings.Contains(fix.Title, "edits ")
	for _, edit := range fix.Edits {
		name := shortName(q.snapshot.Options().Folders, edit.Range.Filename)
		if edit.Range.Filename != q.document.file.Path && !slices.Contains(others, name) && (!namesFiles || edit.Range.Filename == findingPath) {
			others = append(others, name)
		}
	}
	if len(others) == 0 {
		return fix.Title
	}
	return fmt.Sprintf("%s (edits %s)", fix.Title, abridge(others, maxNamed))
}

// fixesFor lists the fixes for a mark, with the suppressions last. There are none while a file is
// half-typed, since nothing can be proven then.
func (s *server) fixesFor(ctx context.Context, q *inquiry, found mark) []diag.Fix {
	var cures, suppressions []diag.Fix
	for _, finding := range found.findings[:min(len(found.findings), maxProven)] {
		if finding.outcome.held {
			continue
		}
		for _, fix := range s.fixes.prove(ctx, q, finding) {
			if fix.ID == suppressFix {
				suppressions = append(suppressions, fix)
			} else {
				cures = append(cures, fix)
			}
		}
	}
	return append(cures, suppressions...)
}

// fixCache has the fixes that were proven in one snapshot: editors ask at each move of the cursor.
type fixCache struct {
	mu       sync.Mutex
	snapshot *workspace.Snapshot
	proven   map[fixKey][]diag.Fix
}

type fixKey struct {
	outcome          *outcome
	place, sink      hcl.Range
	address, message string
}

func (c *fixCache) prove(ctx context.Context, q *inquiry, finding rootedFinding) []diag.Fix {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.snapshot != q.snapshot {
		c.snapshot, c.proven = q.snapshot, map[fixKey][]diag.Fix{}
	}
	key := fixKey{finding.outcome, finding.Range, finding.Sink, finding.Address, finding.Message}
	fixes, known := c.proven[key]
	if !known {
		snapshot := q.snapshots[finding.outcome]
		snapshot.Keep(finding.outcome.Analysis)
		if fixes = snapshot.Fixes(ctx, finding.outcome.Root, *finding.Finding); ctx.Err() == nil {
			c.proven[key] = fixes
		}
	}
	return fixes
}

// workspaceEdit reports false for a fix that creates a file, if the client cannot.
func (s *server) workspaceEdit(v *view, fix diag.Fix) (*protocol.WorkspaceEdit, bool) {
	var paths []string
	edits := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range fix.Edits {
		address := hostPlatform.uri(edit.Range.Filename)
		if edits[address] == nil {
			paths = append(paths, edit.Range.Filename)
		}
		edits[address] = append(edits[address], protocol.TextEdit{Range: v.convert(edit.Range), NewText: edit.Text})
	}

	var changes []protocol.DocumentChange
	for _, path := range paths {
		address := hostPlatform.uri(path)
		if _, err := v.snapshot.File(path); errors.Is(err, fs.ErrNotExist) {
			if !s.can.createFiles {
				return nil, false
			}
			changes = append(changes, &protocol.CreateFile{Kind: "create", URI: address})
		}
		change := &protocol.TextDocumentEdit{}
		if change.TextDocument.URI = address; v.documents[path] != nil {
			change.TextDocument.Version = &v.documents[path].version
		}
		for _, edit := range edits[address] {
			change.Edits = append(change.Edits, &edit)
		}
		changes = append(changes, change)
	}
	if s.can.documentChanges {
		return &protocol.WorkspaceEdit{DocumentChanges: changes}, true
	}
	return &protocol.WorkspaceEdit{Changes: edits}, true
}
