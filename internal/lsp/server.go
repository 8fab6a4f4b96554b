// Package lsp is the language server.
package lsp

import (
	"context"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Serve speaks the Language Server Protocol until the client exits, and returns the exit code.
func Serve(ctx context.Context, stdin io.Reader, stdout, _ io.Writer, version string) int {
	conn := newConnection(stdin, stdout)
	defer func() { <-conn.close() }()
	code := 1
	for {
		select {
		case <-ctx.Done():
			return code
		case message, open := <-conn.incoming:
			if !open || message.Method() == protocol.MethodExit {
				return code
			}
			call, isCall := message.(*jsonrpc2.Call)
			switch {
			case !isCall:
			case call.Method() == protocol.MethodInitialize:
				info := protocol.ServerInfo{Name: "tfknown-ls", Version: protocol.NewOptional(version)}
				conn.reply(call.ID(), &protocol.InitializeResult{ServerInfo: info}, nil)
			case call.Method() == protocol.MethodShutdown:
				code = 0
				conn.reply(call.ID(), nil, nil)
			default:
				conn.reply(call.ID(), nil, jsonrpc2.ErrMethodNotFound)
			}
		}
	}
}
