package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// view is the files at one moment, for one goroutine to use without the lock.
type view struct {
	snapshot  *workspace.Snapshot
	encoding  source.Encoding
	documents map[string]*document
	// unopened has the other files that were needed, as documents. A missing one is empty.
	unopened map[string]*document
}

func (s *server) view() *view {
	return &view{snapshot: s.snapshot, encoding: s.encoding, documents: maps.Clone(s.documents), unopened: map[string]*document{}}
}

func (v *view) text(path string) *document {
	if open := v.documents[path]; open != nil {
		return open
	}
	if v.unopened[path] == nil {
		file, err := v.snapshot.File(path)
		if err != nil {
			file = &source.File{Path: path}
		}
		v.unopened[path] = &document{file: file, shown: file}
	}
	return v.unopened[path]
}

// convert turns a span into the editor's terms.
func (v *view) convert(span hcl.Range) protocol.Range {
	return v.text(span.Filename).convert(span, v.encoding)
}

// shortName names a path from the workspace folder that holds it, or else by its last two parts.
func shortName(folders []string, path string) string {
	for _, folder := range folders {
		relative, err := filepath.Rel(folder, path)
		if err != nil || !filepath.IsLocal(relative) {
			continue
		}
		if len(folders) > 1 || relative == "." {
			relative = filepath.Join(filepath.Base(folder), relative)
		}
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
}

// inquiry is what a request about an open document is answered from.
type inquiry struct {
	*view
	document *document
	// outcomes are up to date, one for each root that reads the document, nearest first.
	outcomes []*outcome
	// snapshots has the snapshot to use for each outcome's root.
	snapshots map[*outcome]*workspace.Snapshot
}

// inquire answers a request once the roots that read a document are analysed. It answers null for
// a document that is not open, and fails if the document changes meanwhile.
func (s *server) inquire(id protocol.TextDocumentIdentifier, answer func(context.Context, *inquiry) (any, error)) (any, error) {
	asked := s.document(id.URI)
	if asked == nil {
		return nil, nil
	}
	path := asked.file.Path
	return continuation(func(ctx context.Context) (any, error) {
		var ready *inquiry
		err := s.await(ctx, func() bool {
			if s.documents[path] == asked && s.isSettled(path) {
				ready = s.newInquiry(asked)
			}
			return ready != nil || s.documents[path] != asked
		})
		if err != nil {
			return nil, err
		}
		if ready == nil {
			return nil, protocol.ErrContentModified
		}
		return answer(ctx, ready)
	}), nil
}

func (s *server) newInquiry(asked *document) *inquiry {
	ready := &inquiry{view: s.view(), document: asked, snapshots: map[*outcome]*workspace.Snapshot{}}
	for _, reader := range s.readers(asked.file.Path) {
		ready.outcomes = append(ready.outcomes, reader.outcome)
		ready.snapshots[reader.outcome] = s.snapshotFor(reader.Dir)
	}
	return ready
}

// readers lists the analysed roots that read a file, nearest first.
func (s *server) readers(path string) []*root {
	var readers []*root
	for _, candidate := range s.roots {
		if candidate.outcome.read(path) {
			readers = append(readers, candidate)
		}
	}
	slices.SortFunc(readers, func(a, b *root) int { return compareNearness(path, a, b) })
	return readers
}
