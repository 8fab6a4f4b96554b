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
	run       func(params []byte) (any, error)
}

// continuation finishes a request without the lock, while later messages are handled.
type continuation func(ctx context.Context) (any, error)

// noParams stands for parameters that are ignored, and may be missing.
type noParams struct{}

func request[P any](method func(*P) (any, error)) handler {
	return handler{isRequest: true, run: func(raw []byte) (any, error) {
		params := new(P)
		if _, ignored := any(params).(*noParams); !ignored {
			if err := protocol.Unmarshal(raw, params); err != nil {
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid params: %v", err)
			}
		}
		return method(params)
	}}
}

func notification[P any](method func(*P)) handler {
	return handler{run: request(func(params *P) (any, error) {
		method(params)
		return nil, nil
	}).run}
}

func (s *server) dispatch(message jsonrpc2.RequestMessage) {
	call, isRequest := message.(*jsonrpc2.Call)
	result, err := any(nil), error(jsonrpc2.ErrInternal) // stands after a panic
	s.monitor.survive(func() {
		s.monitor.locked(func() {
			result, err = s.handle(message, isRequest)
			if rest, deferred := result.(continuation); deferred {
				s.continueRequest(call.ID(), rest)
			}
		})
	})
	if _, deferred := result.(continuation); isRequest && !deferred {
		s.client.reply(call.ID(), result, err)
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
	return handler.run(message.Params())
}

func (s *server) continueRequest(id jsonrpc2.ID, rest continuation) {
	ctx, cancel := context.WithCancel(s.monitor.lifetime)
	s.requests[id] = cancel
	s.monitor.spawn(func() {
		defer cancel()
		result, err := any(nil), error(jsonrpc2.ErrInternal)
		s.monitor.survive(func() { result, err = rest(ctx) })
		s.client.reply(id, result, err)
		s.monitor.locked(func() { delete(s.requests, id) })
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
