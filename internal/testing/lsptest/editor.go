package lsptest

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Editor edits the files of one folder, which it names by relative paths with forward slashes.
type Editor struct {
	*Client
	Dir string

	utf8    bool
	buffers map[string]*buffer
}

type buffer struct {
	text    string
	version int
}

// NewEditor does not yet initialize the server.
func NewEditor(client *Client, dir string) *Editor {
	return &Editor{Client: client, Dir: dir, buffers: map[string]*buffer{}}
}

// Capabilities are those of an editor that takes pushed diagnostics and watches no files.
func Capabilities() Object {
	return Object{
		"textDocument": Object{
			"publishDiagnostics": Object{"relatedInformation": true, "codeDescriptionSupport": true, "versionSupport": true},
			"hover":              Object{"contentFormat": []string{"markdown", "plaintext"}},
			"inlayHint":          Object{},
			"codeAction": Object{
				"codeActionLiteralSupport": Object{"codeActionKind": Object{"valueSet": []string{"quickfix"}}},
				"isPreferredSupport":       true,
				"dataSupport":              true,
			},
		},
		"workspace": Object{
			"workspaceEdit": Object{"documentChanges": true, "resourceOperations": []string{"create"}},
		},
	}
}

// Set sets a member of nested objects by its dotted path.
func Set(object Object, path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		object[name] = value
		return
	}
	if object[name] == nil {
		object[name] = Object{}
	}
	Set(object[name].(Object), rest, value)
}

// Initialize starts the session on the editor's folder, and returns the server's capabilities.
// The changes override the parameters of initialize, by dotted path.
func (e *Editor) Initialize(changes Object) Object {
	e.t.Helper()
	params := Object{"processId": nil, "rootUri": e.URI("."), "capabilities": Capabilities()}
	for path, value := range changes {
		Set(params, path, value)
	}
	var result struct{ Capabilities Object }
	e.Call("initialize", params, &result)
	e.utf8 = result.Capabilities["positionEncoding"] == "utf-8"
	e.Notify("initialized", Object{})
	return result.Capabilities
}

// Path is the absolute path of a file.
func (e *Editor) Path(name string) string { return filepath.Join(e.Dir, filepath.FromSlash(name)) }

// URI is the address of a file.
func (e *Editor) URI(name string) string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(e.Path(name)), "/")
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// Name is the inverse of URI.
func (e *Editor) Name(uri string) string {
	e.t.Helper()
	address, err := url.Parse(uri)
	e.must(err)
	path := address.Path
	if filepath.VolumeName(e.Dir) != "" {
		path = strings.TrimPrefix(path, "/")
	}
	name, err := filepath.Rel(e.Dir, filepath.FromSlash(path))
	e.must(err)
	return filepath.ToSlash(name)
}

func (e *Editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// WriteFile changes the disk without a word to the server.
func (e *Editor) WriteFile(name, text string) {
	e.t.Helper()
	e.must(os.MkdirAll(filepath.Dir(e.Path(name)), 0o755))
	e.must(os.WriteFile(e.Path(name), []byte(text), 0o644))
}

// Remove deletes a file or folder without a word to the server.
func (e *Editor) Remove(name string) {
	e.t.Helper()
	e.must(os.RemoveAll(e.Path(name)))
}

// Text is what the editor would show for a file.
func (e *Editor) Text(name string) string {
	e.t.Helper()
	if open := e.buffers[name]; open != nil {
		return open.text
	}
	text, err := os.ReadFile(e.Path(name))
	e.must(err)
	return strings.TrimPrefix(string(text), "\ufeff")
}

// IsOpen reports whether the file has a buffer.
func (e *Editor) IsOpen(name string) bool { return e.buffers[name] != nil }

// Document is the parameters of a request about a whole file.
func (e *Editor) Document(name string) Object {
	return Object{"textDocument": Object{"uri": e.URI(name)}}
}

// At is the parameters of a request about the first occurrence of some text.
func (e *Editor) At(name, text string) Object {
	e.t.Helper()
	params := e.Document(name)
	params["position"] = e.Find(name, text).Start
	return params
}

// Open opens a file from the disk.
func (e *Editor) Open(name string) {
	e.t.Helper()
	e.OpenText(name, e.Text(name))
}

// OpenText opens a buffer, for which there may be no file.
func (e *Editor) OpenText(name, text string) {
	e.buffers[name] = &buffer{text: text, version: 1}
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{
		"uri": e.URI(name), "languageId": "plaintext", "version": 1, "text": text,
	}})
}

// Save writes a buffer to the disk.
func (e *Editor) Save(name string) {
	e.t.Helper()
	e.WriteFile(name, e.buffers[name].text)
	e.Notify("textDocument/didSave", e.Document(name))
}

// Close closes a buffer without saving it.
func (e *Editor) Close(name string) {
	delete(e.buffers, name)
	e.Notify("textDocument/didClose", e.Document(name))
}

// Splice replaces bytes of an open file, and sends that as an incremental change.
func (e *Editor) Splice(name string, start, end int, text string) {
	open := e.buffers[name]
	span := Range{e.position(open.text, start), e.position(open.text, end)}
	open.text = open.text[:start] + text + open.text[end:]
	e.change(name, Object{"range": span, "text": text})
}

// Replace replaces the first occurrence of some text in an open file.
func (e *Editor) Replace(name, old, text string) {
	e.t.Helper()
	start := e.Index(name, old)
	e.Splice(name, start, start+len(old), text)
}

// SetText replaces the whole of an open file.
func (e *Editor) SetText(name, text string) {
	e.buffers[name].text = text
	e.change(name, Object{"text": text})
}

func (e *Editor) change(name string, change Object) {
	open := e.buffers[name]
	open.version++
	e.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": e.URI(name), "version": open.version},
		"contentChanges": []Object{change},
	})
}

// Index is the byte offset of the first occurrence of some text.
func (e *Editor) Index(name, text string) int {
	e.t.Helper()
	start := strings.Index(e.Text(name), text)
	if start < 0 {
		e.t.Fatalf("%s does not contain %q", name, text)
	}
	return start
}

// Find is the range of the first occurrence of some text.
func (e *Editor) Find(name, text string) Range {
	e.t.Helper()
	start, whole := e.Index(name, text), e.Text(name)
	return Range{e.position(whole, start), e.position(whole, start+len(text))}
}

// Covered is the text that a range covers.
func (e *Editor) Covered(name string, span Range) string {
	e.t.Helper()
	text := e.Text(name)
	return text[e.offset(text, span.Start):e.offset(text, span.End)]
}

func (e *Editor) width(r rune) int {
	if e.utf8 {
		return utf8.RuneLen(r)
	}
	return utf16.RuneLen(r)
}

func (e *Editor) advance(at Position, r rune) Position {
	if r == '\n' {
		return Position{Line: at.Line + 1}
	}
	return Position{at.Line, at.Character + e.width(r)}
}

func (e *Editor) position(text string, offset int) (at Position) {
	for _, r := range text[:offset] {
		at = e.advance(at, r)
	}
	return at
}

func (e *Editor) offset(text string, want Position) int {
	e.t.Helper()
	var at Position
	for offset, r := range text {
		if at == want {
			return offset
		}
		at = e.advance(at, r)
	}
	if at != want {
		e.t.Fatalf("position %v is not in the text:\n%s", want, text)
	}
	return len(text)
}

// Shown returns the diagnostics that the server has pushed and not withdrawn, by file.
func (e *Editor) Shown() map[string][]Diagnostic {
	e.t.Helper()
	shown := map[string][]Diagnostic{}
	for _, publication := range e.Publications() {
		name := e.Name(publication.URI)
		if shown[name] = publication.Diagnostics; len(publication.Diagnostics) == 0 {
			delete(shown, name)
		}
	}
	return shown
}

// Publications lists all pushes of diagnostics, oldest first.
func (e *Editor) Publications() (publications []Publication) {
	e.t.Helper()
	for _, message := range e.Received() {
		if message.Method == "textDocument/publishDiagnostics" {
			var publication Publication
			e.Decode(message.Params, &publication)
			publications = append(publications, publication)
		}
	}
	return publications
}

// Codes lists the codes of diagnostics.
func Codes(diagnostics []Diagnostic) (codes []string) {
	for _, diagnostic := range diagnostics {
		codes = append(codes, diagnostic.Code)
	}
	return codes
}

// AwaitCodes waits until a file shows diagnostics with just these codes.
func (e *Editor) AwaitCodes(name string, codes ...string) (shown []Diagnostic) {
	e.t.Helper()
	e.Until("["+strings.Join(codes, " ")+"] in "+name, func() bool {
		shown = e.Shown()[name]
		return slices.Equal(Codes(shown), codes)
	})
	return shown
}

// Pull asks for a file's diagnostics.
func (e *Editor) Pull(name string) (report Report) {
	e.t.Helper()
	e.Call("textDocument/diagnostic", e.Document(name), &report)
	return report
}

// Hover hovers on the first occurrence of some text. The content is zero if there is no hover.
func (e *Editor) Hover(name, text string) Markup {
	e.t.Helper()
	var hover struct{ Contents Markup }
	e.Call("textDocument/hover", e.At(name, text), &hover)
	return hover.Contents
}

// InlayHints asks for the hints of a whole file.
func (e *Editor) InlayHints(name string) (hints []InlayHint) {
	e.t.Helper()
	params := e.Document(name)
	params["range"] = e.Find(name, e.Text(name))
	e.Call("textDocument/inlayHint", params, &hints)
	return hints
}

// CodeActions asks for the quick fixes in a range.
func (e *Editor) CodeActions(name string, span Range) (actions []CodeAction) {
	e.t.Helper()
	params := e.Document(name)
	params["range"], params["context"] = span, Object{"diagnostics": []Diagnostic{}}
	e.Call("textDocument/codeAction", params, &actions)
	return actions
}

// ApplyFix applies the quick fix with an id, which must be offered in a range.
func (e *Editor) ApplyFix(name string, span Range, id string) {
	e.t.Helper()
	actions := e.CodeActions(name, span)
	i := slices.IndexFunc(actions, func(action CodeAction) bool { return action.Data.ID == id })
	if i < 0 {
		e.t.Fatalf("%s is not among the actions: %+v", id, actions)
	}
	e.Apply(actions[i].Edit)
}

// Apply makes an edit in buffers, opening them as needed.
func (e *Editor) Apply(edit WorkspaceEdit) {
	e.t.Helper()
	for uri, edits := range edit.Changes {
		e.applyEdits(e.Name(uri), edits)
	}
	for _, change := range edit.DocumentChanges {
		if change.Kind == "create" {
			e.WriteFile(e.Name(change.URI), "")
			continue
		}
		name, version := e.Name(change.TextDocument.URI), change.TextDocument.Version
		if version != nil && (!e.IsOpen(name) || *version != e.buffers[name].version) {
			e.t.Fatalf("the edit is for version %d of %s, which is not the open one", *version, name)
		}
		e.applyEdits(name, change.Edits)
	}
}

func (e *Editor) applyEdits(name string, edits []TextEdit) {
	e.t.Helper()
	if !e.IsOpen(name) {
		e.Open(name)
	}
	text := e.Text(name)
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b TextEdit) int {
		return cmp.Compare(e.offset(text, a.Range.Start), e.offset(text, b.Range.Start))
	})
	for _, edit := range slices.Backward(edits) {
		e.Splice(name, e.offset(text, edit.Range.Start), e.offset(text, edit.Range.End), edit.NewText)
	}
}

// Definitions asks where the first occurrence of some text is defined, and returns FILE:LINE for each place.
func (e *Editor) Definitions(name, text string) (places []string) {
	e.t.Helper()
	var locations []struct {
		URI   string
		Range Range
	}
	e.Call("textDocument/definition", e.At(name, text), &locations)
	for _, location := range locations {
		places = append(places, fmt.Sprintf("%s:%d", e.Name(location.URI), location.Range.Start.Line+1))
	}
	return places
}
