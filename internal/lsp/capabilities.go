package lsp

import (
	"cmp"
	"slices"

	"go.lsp.dev/protocol"
)

// clientAbilities is what the client said that it can do.
type clientAbilities struct {
	utf8 bool

	// pull means that the client asks for the diagnostics of open files, push that it takes others.
	pull, push                          bool
	relatedInformation, codeDescription bool
	diagnosticVersions                  bool

	markdown bool

	actionLiterals, preferredActions, actionData bool
	applyEdits, documentChanges, createFiles     bool

	progress, watchFiles                 bool
	configuration, registerConfiguration bool
	refreshDiagnostics, refreshHints     bool
}

func readAbilities(client *protocol.ClientCapabilities) clientAbilities {
	document, workspace := orZero(client.TextDocument), orZero(client.Workspace)
	actions, edits := orZero(document.CodeAction), orZero(workspace.WorkspaceEdit)
	pushed, pulled := orZero(document.PublishDiagnostics), orZero(document.Diagnostic)
	formats := orZero(document.Hover).ContentFormat

	can := clientAbilities{
		utf8:                  slices.Contains(orZero(client.General).PositionEncodings, protocol.PositionEncodingKindUTF8),
		push:                  document.PublishDiagnostics != nil || document.Diagnostic == nil,
		relatedInformation:    orZero(cmp.Or(pushed.RelatedInformation, pulled.RelatedInformation)),
		codeDescription:       orZero(cmp.Or(pushed.CodeDescriptionSupport, pulled.CodeDescriptionSupport)),
		diagnosticVersions:    orZero(pushed.VersionSupport),
		markdown:              len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown,
		actionLiterals:        actions.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		preferredActions:      orZero(actions.IsPreferredSupport),
		actionData:            orZero(actions.DataSupport),
		applyEdits:            orZero(workspace.ApplyEdit),
		documentChanges:       orZero(edits.DocumentChanges),
		progress:              orZero(orZero(client.Window).WorkDoneProgress),
		watchFiles:            orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		configuration:         orZero(workspace.Configuration),
		registerConfiguration: orZero(orZero(workspace.DidChangeConfiguration).DynamicRegistration),
		refreshDiagnostics:    orZero(orZero(workspace.Diagnostics).RefreshSupport),
		refreshHints:          orZero(orZero(workspace.InlayHint).RefreshSupport),
	}
	can.createFiles = can.documentChanges && slices.Contains(edits.ResourceOperations, protocol.ResourceOperationKindCreate)
	// A client that cannot be asked to pull again would miss what changes on disk.
	can.pull = document.Diagnostic != nil && (can.refreshDiagnostics || !can.push)
	return can
}

func serverCapabilities(can clientAbilities) protocol.ServerCapabilities {
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			WillSave:  new(true),
			Save:      protocol.Boolean(true),
		},
		HoverProvider:          protocol.Boolean(true),
		DefinitionProvider:     protocol.Boolean(true),
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{fetchCommand}},
		InlayHintProvider:      protocol.Boolean(true),
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported:           new(true),
			ChangeNotifications: protocol.Boolean(true),
		}},
	}
	if can.utf8 {
		capabilities.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	if can.pull {
		capabilities.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new(diagnosticSource), InterFileDependencies: true}
	}
	if can.actionLiterals {
		kinds := []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}
		capabilities.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: kinds}
	} else if can.applyEdits {
		capabilities.CodeActionProvider = protocol.Boolean(true)
		capabilities.ExecuteCommandProvider.Commands = []string{fetchCommand, applyFixCommand}
	}
	return capabilities
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
