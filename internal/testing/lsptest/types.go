package lsptest

// Position is a place in a document, counted from zero.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is a span of a document.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is a squiggle.
type Diagnostic struct {
	Range           Range  `json:"range"`
	Severity        int    `json:"severity"`
	Code            string `json:"code"`
	CodeDescription struct {
		Href string `json:"href"`
	} `json:"codeDescription,omitzero"`
	Source             string    `json:"source"`
	Message            string    `json:"message"`
	RelatedInformation []Related `json:"relatedInformation,omitempty"`
}

// Related is a located sentence that belongs to a diagnostic.
type Related struct {
	Location struct {
		URI   string
		Range Range
	}
	Message string
}

// Publication is the parameters of textDocument/publishDiagnostics.
type Publication struct {
	URI         string
	Version     *int
	Diagnostics []Diagnostic
}

// Report is the result of textDocument/diagnostic.
type Report struct {
	Kind, ResultID string
	Items          []Diagnostic
}

// Markup is the content of a hover.
type Markup struct {
	Kind, Value string
}

// InlayHint is a label in the text.
type InlayHint struct {
	Position Position
	Label    string
}

// TextEdit replaces a range.
type TextEdit struct {
	Range   Range
	NewText string
}

// CodeAction is a quick fix.
type CodeAction struct {
	Title, Kind string
	IsPreferred bool
	Diagnostics []Diagnostic
	Data        struct{ ID string }
	Edit        WorkspaceEdit
	Command     struct{ Command string }
}

// WorkspaceEdit has either Changes or DocumentChanges.
type WorkspaceEdit struct {
	Changes         map[string][]TextEdit
	DocumentChanges []DocumentChange
}

// DocumentChange creates the file at URI if Kind is "create", and else edits TextDocument.
type DocumentChange struct {
	Kind, URI    string
	TextDocument struct {
		URI     string
		Version *int
	}
	Edits []TextEdit
}
