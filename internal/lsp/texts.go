package lsp

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// texts is the files as the user sees them now: the open documents over the disk.
type texts struct {
	snapshot  *workspace.Snapshot
	documents map[string]*document
	// openedAs has the editor's spelling of each open file that the disk spells in another case.
	openedAs map[string]string
	// encoding does not change after initialize.
	encoding source.Encoding
	// focus is the file that was opened or edited last.
	focus string
	// schemas has the provider schemas that the client gave for the root in a folder.
	schemas map[string]provider.Catalog
}

func newTexts() *texts {
	return &texts{documents: map[string]*document{}, openedAs: map[string]string{}, schemas: map[string]provider.Catalog{}}
}

// document returns nil for one that is not open.
func (t *texts) document(address uri.URI) *document {
	return t.documents[t.path(address)]
}

func (t *texts) set(next *document) {
	t.documents[next.file.Path] = next
	t.snapshot = t.snapshot.WithBuffer(next.file)
	t.focus = next.file.Path
}

func (t *texts) remove(path string) {
	delete(t.documents, path)
	t.snapshot = t.snapshot.WithoutBuffer(path)
}

func (t *texts) changeOptions(change func(*unit.Options)) {
	options := t.snapshot.Options()
	change(&options)
	t.snapshot = t.snapshot.WithOptions(options)
}

// view is texts at one moment, for one goroutine to use without the lock.
type view struct {
	texts
	// unopened has the other files that were needed, as documents. A missing one is empty.
	unopened map[string]*document
	// withSchemas and sources are what snapshotFor and name have worked out.
	withSchemas map[string]*workspace.Snapshot
	sources     map[unit.Root]map[string]string
}

func (t *texts) view() *view {
	copied := *t
	copied.openedAs = maps.Clone(t.openedAs)
	copied.documents, copied.schemas = maps.Clone(t.documents), maps.Clone(t.schemas)
	return &view{
		texts: copied, unopened: map[string]*document{},
		withSchemas: map[string]*workspace.Snapshot{}, sources: map[unit.Root]map[string]string{},
	}
}

// snapshotFor returns the snapshot in which the root in a folder is analysed.
func (v *view) snapshotFor(dir string) *workspace.Snapshot {
	if v.schemas[dir] == nil {
		return v.snapshot
	}
	if v.withSchemas[dir] == nil {
		options := v.snapshot.Options()
		options.Schemas = append(slices.Clip(options.Schemas), v.schemas[dir])
		v.withSchemas[dir] = v.snapshot.WithOptions(options)
	}
	return v.withSchemas[dir]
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

func (v *view) location(span hcl.Range) protocol.Location {
	return protocol.Location{URI: v.uri(span.Filename), Range: v.convert(span)}
}
