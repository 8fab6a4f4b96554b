package lsp

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/git"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

type phase uint8

const (
	uninitialized phase = iota
	// greeted is after initialize. The server starts no conversation until it is running.
	greeted
	running
	shutDown
)

func (p phase) admits(method string) error {
	switch {
	case p == uninitialized && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case p != uninitialized && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case p == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

func (s *server) initialize(params *protocol.InitializeParams) (any, error) {
	startup, err := readInitializationOptions(params.InitializationOptions)
	if err != nil {
		// Going on could lose the word that the workspace is untrusted.
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid initializationOptions: %v", err)
	}
	s.phase, s.startup = greeted, startup
	if s.can = readAbilities(&params.Capabilities); s.can.utf8 {
		s.encoding = source.UTF8
	}
	options, err := unit.OptionsFromEnviron(os.Environ())
	if err != nil {
		s.conn.warn("%v.", err)
	}
	options.Folders, options.Restricted = initialFolders(params), startup.Untrusted
	options.Bases = git.NewBases(os.Environ())
	s.snapshot = workspace.New(options)
	s.applySettings(startup.editorSettings)
	s.onSignal(s.chores.index, s.reindex)
	return &protocol.InitializeResult{
		Capabilities: serverCapabilities(s.can),
		ServerInfo:   protocol.ServerInfo{Name: "tfknown-ls", Version: protocol.NewOptional(s.version)},
	}, nil
}

//nolint:staticcheck // Clients without workspace folders have only the deprecated members.
func initialFolders(params *protocol.InitializeParams) []string {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		return folderPaths(folders)
	}
	if params.RootURI != nil {
		return folderPaths([]protocol.WorkspaceFolder{{URI: *params.RootURI}})
	}
	if path, _ := params.RootPath.Get(); filepath.IsAbs(path) {
		return folderPaths([]protocol.WorkspaceFolder{{URI: hostPlatform.uri(path)}})
	}
	return nil
}

func folderPaths(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if path, ok := hostPlatform.path(folder.URI); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *server) initialized(*noParams) {
	if s.phase != greeted {
		return
	}
	s.phase = running
	// A client may refuse a refresh, and then there is nothing else to try.
	ask := func(method string) func() {
		return func() { _ = s.conn.call(s.lifetime, method, nil, nil) }
	}
	if s.can.refreshDiagnostics {
		s.onSignal(s.chores.refreshDiagnostics, ask(protocol.MethodWorkspaceDiagnosticRefresh))
	}
	if s.can.refreshHints {
		s.onSignal(s.chores.refreshHints, ask(protocol.MethodWorkspaceInlayHintRefresh))
	}
	if s.can.configuration {
		s.onSignal(s.chores.fetchSettings, s.fetchSettings)
		signal(s.chores.fetchSettings)
	}
	if s.can.registerConfiguration {
		s.spawn(func() { s.register(protocol.MethodWorkspaceDidChangeConfiguration, nil) })
	}
	if s.can.progress {
		s.spawn(s.reportProgress)
	}
	s.watchDisk()
	signal(s.chores.index)
}

// register asks the client for notifications of a method, and reports whether it agreed.
func (s *server) register(method string, options any) bool {
	params := &protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "tfknown/" + method, Method: method, RegisterOptions: encode(options)},
	}}
	return s.conn.call(s.lifetime, protocol.MethodClientRegisterCapability, params, nil) == nil
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	options, removed := s.snapshot.Options(), folderPaths(params.Event.Removed)
	kept := slices.DeleteFunc(slices.Clone(options.Folders), func(folder string) bool { return slices.Contains(removed, folder) })
	options.Folders = slices.Concat(kept, folderPaths(params.Event.Added))
	// Nobody watched a folder while it was not in the workspace.
	s.snapshot = s.snapshot.WithOptions(options).Invalidate()
	s.invalidate(everyRoot)
}

// shutdown gives the requests that came before it a moment to finish.
func (s *server) shutdown(*noParams) (any, error) {
	s.phase = shutDown
	return continuation(func(ctx context.Context) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, farewell)
		defer cancel()
		_ = s.await(ctx, func() bool { return len(s.requests) == 1 }) // the others are cancelled next
		s.locked(s.stop)
		return nil, nil
	}), nil
}
