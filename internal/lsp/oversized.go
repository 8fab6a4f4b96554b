package lsp

import (
	"fmt"

	"go.lsp.dev/jsonrpc2"
)

const (
	// maxMessageSize leaves room for the schemas of the largest providers.
	maxMessageSize = 64 << 20
	// maxEnvelopeSize is ample for a message's version, id and method.
	maxEnvelopeSize = 4096
)

// oversizedMessage is the error for a message that was skipped. As an io.Writer it takes the
// message and keeps only the envelope, with every nested object and array emptied, to learn who
// is waiting for an answer.
type oversizedMessage struct {
	size, limit int64
	envelope    []byte

	depth             int
	inString, escaped bool
}

func (m *oversizedMessage) Error() string {
	return fmt.Sprintf("a message of %d bytes is over the limit of %d MiB", m.size, m.limit>>20)
}

func (m *oversizedMessage) Write(part []byte) (int, error) {
	for _, character := range part {
		before := m.depth
		switch {
		case m.escaped:
			m.escaped = false
		case m.inString:
			m.inString, m.escaped = character != '"', character == '\\'
		case character == '"':
			m.inString = true
		case character == '{' || character == '[':
			m.depth++
		case character == '}' || character == ']':
			m.depth--
		}
		if min(before, m.depth) <= 1 && len(m.envelope) < maxEnvelopeSize {
			m.envelope = append(m.envelope, character)
		}
	}
	return len(part), nil
}

// refuse tells whoever would wait for a skipped message: the sender of a request, our own call,
// or, for a notification, the user.
func (c *connection) refuse(skipped *oversizedMessage) {
	refusal := jsonrpc2.NewError(jsonrpc2.InvalidRequest, skipped.Error())
	message, _ := jsonrpc2.DecodeMessage(skipped.envelope) // a malformed one is nil
	switch message := message.(type) {
	case *jsonrpc2.Call:
		c.reply(message.ID(), nil, refusal)
	case *jsonrpc2.Response:
		c.deliver(jsonrpc2.NewResponse(message.ID(), nil, refusal))
	case *jsonrpc2.Notification:
		c.warn("tfknown ignored %s: %v.", message.Method(), skipped)
	default:
		c.reply(jsonrpc2.ID{}, nil, refusal)
	}
}
