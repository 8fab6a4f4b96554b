package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// connection carries JSON-RPC messages to and from the peer. Sending only queues a message, so it
// is safe under a lock, and a peer that is slow to read cannot stop us from reading.
//
// It stands in for jsonrpc2.Conn, which ends on any malformed message or failed notification.
type connection struct {
	// incoming has the peer's requests and notifications in order, and is closed at the end of input.
	incoming  chan jsonrpc2.RequestMessage
	hasUnsent chore
	closing   chan struct{}
	flushed   chan struct{}

	mu     sync.Mutex // guards the rest
	unsent []byte
	lastID int64
	calls  map[jsonrpc2.ID]chan *jsonrpc2.Response
}

func newConnection(in io.Reader, out io.Writer) *connection {
	c := &connection{
		incoming:  make(chan jsonrpc2.RequestMessage),
		hasUnsent: newChore(),
		closing:   make(chan struct{}),
		flushed:   make(chan struct{}),
		calls:     map[jsonrpc2.ID]chan *jsonrpc2.Response{},
	}
	go c.receive(newFrameReader(in))
	go c.transmit(out)
	return c
}

func (c *connection) receive(frames *frameReader) {
	defer close(c.incoming)
	for {
		var message jsonrpc2.Message
		body, err := frames.read()
		if err == nil {
			message, err = jsonrpc2.DecodeMessage(body)
		}
		if skipped, oversized := errors.AsType[*oversizedMessage](err); oversized {
			c.refuse(skipped)
			continue
		} else if _, malformed := errors.AsType[*jsonrpc2.Error](err); malformed {
			c.reply(jsonrpc2.ID{}, nil, err)
			continue
		} else if err != nil {
			return
		}
		switch message := message.(type) {
		case *jsonrpc2.Response:
			c.deliver(message)
		case jsonrpc2.RequestMessage:
			select {
			case c.incoming <- message:
			case <-c.closing:
				return
			}
		}
	}
}

// refuse answers a message that was too large to read. Without an id nobody waits for that, so the user is told.
func (c *connection) refuse(skipped *oversizedMessage) {
	c.reply(skipped.id, nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, skipped.Error()))
	if skipped.id == (jsonrpc2.ID{}) {
		c.warn("tfknown ignored a message from the editor: %v.", skipped)
	}
}

func (c *connection) deliver(response *jsonrpc2.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiter := c.calls[response.ID()]; waiter != nil {
		delete(c.calls, response.ID())
		waiter <- response
	}
}

func (c *connection) transmit(out io.Writer) {
	defer close(c.flushed)
	for open := true; open; {
		select {
		case <-c.hasUnsent:
		case <-c.closing:
			open = false
		}
		c.mu.Lock()
		unsent := c.unsent
		c.unsent = nil
		c.mu.Unlock()
		if len(unsent) > 0 {
			_, _ = out.Write(unsent) // a peer that has gone also ends our input
		}
	}
}

// close returns a channel that is closed once all that was queued has been written.
func (c *connection) close() <-chan struct{} {
	close(c.closing)
	return c.flushed
}

func (c *connection) send(body []byte) {
	c.mu.Lock()
	c.unsent = appendFrame(c.unsent, body)
	c.mu.Unlock()
	c.hasUnsent.wake()
}

func (c *connection) reply(id jsonrpc2.ID, result any, err error) {
	var encoded []byte
	if err == nil {
		encoded, err = protocol.Marshal(result)
	}
	c.send(jsonrpc2.AppendResponse(nil, id, encoded, wireError(err)))
}

func (c *connection) notify(method string, params any) {
	c.send(jsonrpc2.AppendNotification(nil, method, encode(params)))
}

func (c *connection) warn(format string, arguments ...any) {
	c.show(protocol.MessageTypeWarning, fmt.Sprintf(format, arguments...))
}

// show shows the user a message. VS Code would make a link of [text](target) in it.
func (c *connection) show(kind protocol.MessageType, text string) {
	c.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: strings.ReplaceAll(text, "](", "] (")})
}

// call sends a request and waits for the answer, which a nil result discards.
func (c *connection) call(ctx context.Context, method string, params, result any) error {
	waiter := make(chan *jsonrpc2.Response, 1)
	c.mu.Lock()
	c.lastID++
	id := jsonrpc2.NewNumberID(c.lastID)
	c.calls[id] = waiter
	c.mu.Unlock()

	c.send(jsonrpc2.AppendCall(nil, id, method, encode(params)))
	select {
	case response := <-waiter:
		if response.Err() != nil || result == nil {
			return response.Err()
		}
		return protocol.Unmarshal(response.Result(), result)
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, id)
		return ctx.Err()
	}
}

// encode is for values that we build, whose encoding fails only through a bug.
func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// wireError gives every error one of the protocol's codes.
func wireError(err error) error {
	_, coded := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil || coded:
		return err
	case errors.Is(err, context.Canceled):
		return protocol.ErrRequestCancelled
	default:
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
	}
}
