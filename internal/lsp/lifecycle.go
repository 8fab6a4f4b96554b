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
	s.phase = greeted
	s.client.options, s.client.can = startup, readAbilities(&params.Capabilities)
	s.typing.clientFinishesLines = startup.FinishesLines
	if s.client.can.utf8 {
		s.texts.encoding = source.UTF8
	}
	options, err := unit.OptionsFromEnviron(os.Environ())
	if err != nil {
		s.client.warn("%v.", err)
	}
	options.Folders, options.Restricted = initialFolders(params), startup.Untrusted
	options.Bases = git.NewBases(os.Environ())
	s.texts.snapshot = workspace.New(options)
	s.settings.InlayHints = startup.InlayHints // so that apply sees no change to refresh
	s.settings.apply(startup.editorSettings)
	s.monitor.attend(s.runner.wakeIndexer, func() { s.runner.reindex(s.watcher.followReported) })
	return &protocol.InitializeResult{
		Capabilities: serverCapabilities(s.client.can),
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
	s.client.startRefreshing()
	s.settings.startFetching()
	s.watcher.start(s.client)
	if s.client.can.progress {
		s.monitor.spawn(func() { s.progress.reportAnalyses(s.roots) })
	}
	s.runner.wakeIndexer.wake()
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	options, removed := s.texts.snapshot.Options(), folderPaths(params.Event.Removed)
	kept := slices.DeleteFunc(slices.Clone(options.Folders), func(folder string) bool { return slices.Contains(removed, folder) })
	options.Folders = slices.Concat(kept, folderPaths(params.Event.Added))
	// Nobody watched a folder while it was not in the workspace.
	s.texts.snapshot = s.texts.snapshot.WithOptions(options).Invalidate()
	s.runner.invalidate(everyRoot)
}

// shutdown gives the requests that came before it a moment to finish.
func (s *server) shutdown(*noParams) (any, error) {
	s.phase = shutDown
	return continuation(func(ctx context.Context) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, farewell)
		defer cancel()
		_ = s.monitor.await(ctx, func() bool { return len(s.requests) == 1 }) // the others are cancelled next
		s.monitor.locked(s.monitor.stop)
		return nil, nil
	}), nil
}
