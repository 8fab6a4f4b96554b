// Package lsptest is a scripted editor for tests of the language server. It shares no code with
// the server, so that it checks what is on the wire.
package lsptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It is reached only by a test that fails.
const patience = 30 * time.Second

// Object is a JSON object.
type Object = map[string]any

// Message is a JSON-RPC message from the server.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Error is the error of a response.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Client talks to one server, and records all that the server says.
type Client struct {
	t      testing.TB
	lastID int

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex // guards the rest
	received []Message
	arrived  chan struct{} // closed and replaced when received grows
	answers  map[string]any
}

// NewClient reads the server's output from in, and writes its input to out.
func NewClient(t testing.TB, in io.Reader, out io.Writer) *Client {
	c := &Client{t: t, out: out, arrived: make(chan struct{}), answers: map[string]any{}}
	go c.listen(bufio.NewReader(in))
	return c
}

func (c *Client) listen(in *bufio.Reader) {
	for {
		header, err := textproto.NewReader(in).ReadMIMEHeader()
		if err != nil {
			return
		}
		size, _ := strconv.Atoi(header.Get("Content-Length")) // without one, the body fails to decode
		body := make([]byte, size)
		if _, err := io.ReadFull(in, body); err != nil {
			return
		}
		var message Message
		if err := json.Unmarshal(body, &message); err != nil {
			c.t.Errorf("the server wrote %q: %v", body, err)
		}
		c.mu.Lock()
		answer := c.answers[message.Method]
		c.received = append(c.received, message)
		close(c.arrived)
		c.arrived = make(chan struct{})
		c.mu.Unlock()
		if message.Method != "" && message.ID != nil {
			c.send(Object{"id": message.ID, "result": answer})
		}
	}
}

// Answer sets the result for the server's requests of a method, which is otherwise null.
func (c *Client) Answer(method string, result any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[method] = result
}

// Write sends bytes as they are.
func (c *Client) Write(raw string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = io.WriteString(c.out, raw) // a server that has gone fails the wait for its answer
}

// Frame puts a header before a body.
func Frame(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (c *Client) send(message Object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	c.Write(Frame(string(body)))
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) {
	c.send(Object{"method": method, "params": params})
}

// Begin sends a request and returns its id.
func (c *Client) Begin(method string, params any) int {
	c.lastID++
	c.send(Object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

// Response waits for the response to a request.
func (c *Client) Response(id int) Message {
	c.t.Helper()
	want := strconv.Itoa(id)
	return c.Await("the response to request "+want, func(m Message) bool { return m.Method == "" && string(m.ID) == want })
}

// Call sends a request that must succeed. A nil result discards the answer.
func (c *Client) Call(method string, params, result any) {
	c.t.Helper()
	response := c.Response(c.Begin(method, params))
	if response.Error != nil {
		c.t.Fatalf("%s failed: %+v", method, response.Error)
	}
	if result != nil {
		c.Decode(response.Result, result)
	}
}

// Fail sends a request that must fail.
func (c *Client) Fail(method string, params any) Error {
	c.t.Helper()
	response := c.Response(c.Begin(method, params))
	if response.Error == nil {
		c.t.Fatalf("%s gave %s, want an error", method, response.Result)
	}
	return *response.Error
}

// Decode decodes a part of a message.
func (c *Client) Decode(raw json.RawMessage, into any) {
	c.t.Helper()
	if err := json.Unmarshal(raw, into); err != nil {
		c.t.Fatalf("decoding %s: %v", raw, err)
	}
}

// Received lists the server's messages so far.
func (c *Client) Received() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.received
}

// Count says how many requests or notifications of a method the server has sent.
func (c *Client) Count(method string) int {
	count := 0
	for _, message := range c.Received() {
		if message.Method == method {
			count++
		}
	}
	return count
}

// Forget drops the messages so far.
func (c *Client) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.received = nil
}

// Await returns the latest message that matches, and waits for one if there is none.
func (c *Client) Await(what string, matches func(Message) bool) (found Message) {
	c.t.Helper()
	c.Until(what, func() bool {
		received := c.Received()
		for i := len(received) - 1; i >= 0; i-- {
			if found = received[i]; matches(found) {
				return true
			}
		}
		return false
	})
	return found
}

// Until tests a condition after each of the server's messages, until it holds.
func (c *Client) Until(what string, holds func() bool) {
	c.t.Helper()
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		c.mu.Lock()
		arrived := c.arrived
		c.mu.Unlock()
		if holds() {
			return
		}
		select {
		case <-arrived:
		case <-timeout.C:
			received := c.Received()
			for _, m := range received[max(0, len(received)-10):] {
				c.t.Logf("received %s %s %s%s", m.ID, m.Method, m.Params, m.Result)
			}
			c.t.Fatalf("timed out waiting for %s", what)
		}
	}
}
