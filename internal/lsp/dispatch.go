package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// handler deals with one method. It runs under the lock, in the order of the client's messages,
// so it must be quick: for the rest it returns a continuation as its result.
type handler struct {
	isRequest bool
	run       func(s *server, params []byte) (any, error)
}

// continuation finishes a request without the lock, while later messages are handled.
type continuation func(ctx context.Context) (any, error)

func handlers() map[string]handler {
	return map[string]handler{
		protocol.MethodInitialize:    request((*server).initialize),
		protocol.MethodInitialized:   notification((*server).initialized),
		protocol.MethodShutdown:      request((*server).shutdown),
		protocol.MethodCancelRequest: notification((*server).cancelRequest),

		protocol.MethodTextDocumentDidOpen:   notification((*server).didOpen),
		protocol.MethodTextDocumentDidChange: notification((*server).didChange),
		protocol.MethodTextDocumentDidSave:   notification((*server).didSave),
		protocol.MethodTextDocumentDidClose:  notification((*server).didClose),

		protocol.MethodWorkspaceDidChangeConfiguration:    notification((*server).didChangeConfiguration),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification((*server).didChangeWorkspaceFolders),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     notification((*server).didChangeWatchedFiles),

		protocol.MethodTextDocumentDiagnostic: request((*server).pullDiagnostics),
		protocol.MethodTextDocumentHover:      request((*server).hover),
		protocol.MethodTextDocumentDefinition: request((*server).definition),
		protocol.MethodTextDocumentInlayHint:  request((*server).inlayHint),
		protocol.MethodTextDocumentCodeAction: request((*server).codeAction),

		protocol.MethodWorkspaceExecuteCommand:      request((*server).executeCommand),
		protocol.MethodWindowWorkDoneProgressCancel: notification((*server).cancelTask),

		"tfknown/status":             request((*server).status),
		"tfknown/explain":            request((*server).explain),
		"tfknown/explainLog":         request((*server).explainLog),
		"tfknown/setEnvironment":     request((*server).setEnvironment),
		"tfknown/setState":           request((*server).setState),
		"tfknown/setProviderSchemas": request((*server).setProviderSchemas),
	}
}

// noParams stands for parameters that are ignored, and may be missing.
type noParams struct{}

func request[P any](method func(*server, *P) (any, error)) handler {
	return handler{isRequest: true, run: func(s *server, raw []byte) (any, error) {
		params := new(P)
		if _, ignored := any(params).(*noParams); !ignored {
			if err := protocol.Unmarshal(raw, params); err != nil {
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid params: %v", err)
			}
		}
		return method(s, params)
	}}
}

func notification[P any](method func(*server, *P)) handler {
	return handler{run: request(func(s *server, params *P) (any, error) {
		method(s, params)
		return nil, nil
	}).run}
}

func (s *server) dispatch(message jsonrpc2.RequestMessage) {
	call, isRequest := message.(*jsonrpc2.Call)
	result, err := any(nil), error(jsonrpc2.ErrInternal) // stands after a panic
	s.survive(func() {
		s.locked(func() {
			result, err = s.handle(message, isRequest)
			if rest, deferred := result.(continuation); deferred {
				s.continueRequest(call.ID(), rest)
			}
		})
	})
	if _, deferred := result.(continuation); isRequest && !deferred {
		s.conn.reply(call.ID(), result, err)
	}
}

func (s *server) handle(message jsonrpc2.RequestMessage, isRequest bool) (any, error) {
	if err := s.phase.admits(message.Method()); err != nil {
		return nil, err
	}
	handler, found := s.handlers[message.Method()]
	if !found || handler.isRequest != isRequest {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %q", message.Method())
	}
	return handler.run(s, message.Params())
}

func (s *server) continueRequest(id jsonrpc2.ID, rest continuation) {
	ctx, cancel := context.WithCancel(s.lifetime)
	s.requests[id] = cancel
	s.spawn(func() {
		defer cancel()
		result, err := any(nil), error(jsonrpc2.ErrInternal)
		s.survive(func() { result, err = rest(ctx) })
		s.conn.reply(id, result, err)
		s.locked(func() { delete(s.requests, id) })
	})
}

func (s *server) cancelRequest(params *protocol.CancelParams) {
	var id jsonrpc2.ID
	switch token := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(token))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(token))
	}
	if cancel := s.requests[id]; cancel != nil {
		cancel()
	}
}
