package lsp

import (
	"cmp"

	"go.lsp.dev/uri"

	"tfknown-ls/internal/files"
)

// On Windows and macOS an editor may open modules/app/main.tf as Modules/App/main.tf. Its text must
// cover the file that the roots read, and what we say of it must go to the address that the editor knows.

// noteSpelling returns the path on disk of a file that is being opened, and remembers the editor's own.
func (t *texts) noteSpelling(opened string) string {
	path := opened
	for _, folder := range t.snapshot.Options().Folders {
		if files.Within(folder, opened) {
			path = t.snapshot.Files().Spelling(folder, opened)
			break
		}
	}
	delete(t.openedAs, path)
	if path != opened {
		t.openedAs[path] = opened
	}
	return path
}

// path returns the path of a document, as the disk spells it if the document is open.
func (t *texts) path(address uri.URI) string {
	named, _ := hostPlatform.path(address)
	for path, opened := range t.openedAs {
		if opened == named {
			return path
		}
	}
	return named
}

// uri returns the address under which the editor knows a file.
func (t *texts) uri(path string) uri.URI {
	return hostPlatform.uri(cmp.Or(t.openedAs[path], path))
}
