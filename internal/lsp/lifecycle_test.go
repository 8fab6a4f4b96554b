package lsp

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"tfknown-ls/internal/testing/lsptest"
)

const (
	parseError       = -32700
	invalidRequest   = -32600
	methodNotFound   = -32601
	invalidParams    = -32602
	internalError    = -32603
	notInitialized   = -32002
	requestCancelled = -32800
	contentModified  = -32801
	requestFailed    = -32803
)

func (s *session) expectError(method string, params any, code int) string {
	s.t.Helper()
	got := s.Fail(method, params)
	if got.Code != code {
		s.t.Errorf("%s failed with %+v, want code %d", method, got, code)
	}
	return got.Message
}

func TestLifecycle(t *testing.T) {
	s := connect(t, fileSet{"main.tf": failingText})
	s.expectError("textDocument/hover", s.At("main.tf", "count"), notInitialized)
	s.Open("main.tf")

	var result struct {
		ServerInfo struct{ Name, Version string }
	}
	s.Call("initialize", object{"capabilities": object{}}, &result)
	if info := result.ServerInfo; info.Name != "tfknown-ls" || info.Version != "1.2.3" {
		t.Errorf("serverInfo = %+v", info)
	}
	s.Notify("initialized", nil)
	s.expectError("initialize", object{"capabilities": object{}}, invalidRequest)
	s.expect("main.tf") // it was opened too early

	s.Call("shutdown", nil, nil)
	s.expectError("textDocument/hover", s.At("main.tf", "count"), invalidRequest)
	s.Notify("exit", nil)
	if code := s.exitCode(); code != 0 {
		t.Errorf("exit code %d, want 0", code)
	}
}

func TestExitCodes(t *testing.T) {
	const (
		initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`
		shutdown   = `{"jsonrpc":"2.0","id":2,"method":"shutdown"}`
		exit       = `{"jsonrpc":"2.0","method":"exit"}`
	)
	for name, test := range map[string]struct {
		messages        []string
		code, responses int
	}{
		"no input":                    {nil, 1, 0},
		"exit at once":                {[]string{exit}, 1, 0},
		"exit without shutdown":       {[]string{initialize, exit}, 1, 1},
		"end of input":                {[]string{initialize}, 1, 1},
		"end of input after shutdown": {[]string{initialize, shutdown}, 0, 2},
		"shutdown and exit":           {[]string{initialize, shutdown, exit}, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var stdin, stdout, stderr bytes.Buffer
			for _, message := range test.messages {
				stdin.WriteString(lsptest.Frame(message))
			}
			code := Serve(t.Context(), &stdin, &stdout, &stderr, "")
			if responses := strings.Count(stdout.String(), `"result"`); code != test.code || responses != test.responses || stderr.Len() > 0 {
				t.Errorf("exit code %d, stdout %q, stderr %q", code, &stdout, &stderr)
			}
		})
	}
}

func TestEndsWithItsContext(t *testing.T) {
	stdin, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code := Serve(ctx, stdin, io.Discard, io.Discard, ""); code != 1 {
		t.Errorf("exit code %d, want 1", code)
	}
}

func TestMalformedMessagesGetErrors(t *testing.T) {
	for name, test := range map[string]struct {
		raw  string
		code int
	}{
		"not JSON":         {lsptest.Frame(`{"jsonrpc":`), parseError},
		"empty":            {lsptest.Frame(``), parseError},
		"batch":            {lsptest.Frame(`[]`), invalidRequest},
		"wrong version":    {lsptest.Frame(`{"jsonrpc":"1.0","id":9,"method":"x"}`), invalidRequest},
		"numeric method":   {lsptest.Frame(`{"jsonrpc":"2.0","id":9,"method":1}`), invalidRequest},
		"object id":        {lsptest.Frame(`{"jsonrpc":"2.0","id":{},"method":"x"}`), invalidRequest},
		"no length":        {"Content-Type: text\r\n\r\n{}", parseError},
		"negative length":  {"Content-Length: -5\r\n\r\n", parseError},
		"overflown length": {"Content-Length: 99999999999999999999\r\n\r\n", parseError},
		"short length":     {"Content-Length: 3\r\n\r\n" + `{"jsonrpc":"2.0"}`, parseError},
		"no params":        {lsptest.Frame(`{"jsonrpc":"2.0","id":9,"method":"textDocument/hover"}`), invalidParams},
		"deep params": {
			lsptest.Frame(`{"jsonrpc":"2.0","id":9,"method":"textDocument/hover","params":{"x":` + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + `}}`),
			invalidParams,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, nil, nil)
			s.Write(test.raw)
			if got := s.Await("an error", func(m lsptest.Message) bool { return m.Error != nil }); got.Error.Code != test.code {
				t.Errorf("got %+v, want code %d", got.Error, test.code)
			}
			s.settle()
		})
	}
}

func TestBadRequestsAndNotificationsCostNothingElse(t *testing.T) {
	s := start(t, nil, nil)
	s.expectError("textDocument/references", object{}, methodNotFound)
	s.expectError("$/unknown", nil, methodNotFound)
	s.expectError("textDocument/didSave", object{}, methodNotFound)
	s.expectError("textDocument/hover", object{"position": "here"}, invalidParams)
	for method := range s.server.methods() {
		for _, params := range []any{nil, object{}, []int{1}, object{"textDocument": 7, "id": true, "settings": 3}} {
			s.Notify(method, params)
		}
	}
	s.Notify("$/unknown", nil)
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:Untitled-1", "version": 1, "text": failingText}})
	s.Write(lsptest.Frame(`{"jsonrpc":"2.0","id":12345,"result":null}`))
	s.settle()
	if shown := s.Shown(); len(shown) > 0 {
		t.Errorf("shown: %+v", shown)
	}
}

func TestOversizedMessageIsRefusedToWhoeverWaits(t *testing.T) {
	padding := `{"id":1,"state":"\"}]\\","more":["` + strings.Repeat("x", 1<<20) + `"]}`
	for message, want := range (fileSet{
		`{"jsonrpc":"2.0","id":7,"method":"tfknown/setState","params":` + padding + `}`:   `"id":7,"error"`,
		`{"params":` + padding + `,"method":"tfknown/setState","id":"a","jsonrpc":"2.0"}`: `"id":null,"error"`,
		`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":` + padding + `}`:      "tfknown ignored a message",
		strings.Repeat("x", 2<<20): `"id":null,"error"`,
	}) {
		frames := newFrameReader(strings.NewReader(lsptest.Frame(message) + "content-length:31\nContent-Type: x\n\n" + `{"jsonrpc":"2.0","method":"ok"}`))
		frames.limit = 1 << 20
		c := &connection{incoming: make(chan jsonrpc2.RequestMessage, 1)}
		c.receive(frames)
		mustContain(t, string(c.unsent), want, "over the limit of 1 MiB")
		if next := <-c.incoming; next == nil || next.Method() != "ok" {
			t.Errorf("the next message is %v", next)
		}
	}
}

func FuzzServe(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":2,"method":"textDocument/hover","params":{"textDocument":{"uri":"file:///none/a.tf"},"position":{"line":9,"character":9}}}`)
	f.Add(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"file:///none/a.tf","version":2},"contentChanges":[{"range":null,"text":"x"}]}}`)
	f.Fuzz(func(t *testing.T, message string) {
		stdin := lsptest.Frame(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`) +
			lsptest.Frame(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"file:///none/a.tf","version":1,"text":"a = 1"}}}`) +
			lsptest.Frame(message) + message
		var stderr bytes.Buffer
		if Serve(t.Context(), strings.NewReader(stdin), io.Discard, &stderr, ""); stderr.Len() > 0 {
			t.Error(&stderr)
		}
	})
}

func TestPanicCostsOneRequest(t *testing.T) {
	s := start(t, nil, nil, func(s *server) {
		s.handlers["test/now"] = request(func(*noParams) (any, error) { panic("s3cret") })
		s.handlers["test/later"] = request(func(*noParams) (any, error) {
			return continuation(func(context.Context) (any, error) { panic("s3cret") }), nil
		})
	})
	for _, method := range []string{"test/now", "test/later"} {
		s.expectError(method, nil, internalError)
		s.settle()
		if logged := s.stderr.take(); !strings.Contains(logged, "lifecycle_test.go") || strings.Contains(logged, "s3cret") {
			t.Errorf("%s logged %q, want the stack without the cause", method, logged)
		}
	}
}

// stall keeps every analysis from starting, as if the machine were busy, until resume is called.
func (s *session) stall() (resume func()) {
	var busy []*root
	s.server.monitor.locked(func() {
		for range maxJobs {
			busy = append(busy, &root{})
			s.server.roots.schedule.running[busy[len(busy)-1]] = &job{urgent: true, cancel: func() {}}
		}
	})
	return func() {
		s.server.monitor.locked(func() {
			for _, stand := range busy {
				delete(s.server.roots.schedule.running, stand)
			}
			s.server.runner.advance()
		})
	}
}

func TestWaitingRequestsAreCancelledOrOvertaken(t *testing.T) {
	s := start(t, fileSet{"main.tf": failingText}, nil)
	s.settle()
	resume := s.stall()
	s.Open("main.tf")

	cancelled := s.Begin("textDocument/hover", s.At("main.tf", "count"))
	overtaken := s.Begin("textDocument/hover", s.At("main.tf", "count"))
	s.Notify("$/cancelRequest", object{"id": cancelled})
	if got := s.Response(cancelled).Error; got == nil || got.Code != requestCancelled {
		t.Errorf("the cancelled request got %+v", got)
	}

	params := s.Document("main.tf")
	params["range"], params["context"] = s.Find("main.tf", failingCount), object{"diagnostics": []int{}, "only": []string{"source.organizeImports"}}
	var actions []lsptest.CodeAction
	if s.Call("textDocument/codeAction", params, &actions); len(actions) > 0 {
		t.Errorf("actions of another kind: %+v", actions)
	}

	s.Replace("main.tf", "min", "min ")
	if got := s.Response(overtaken).Error; got == nil || got.Code != contentModified {
		t.Errorf("the overtaken request got %+v", got)
	}
	resume()
}

func TestChangesApplyInOrder(t *testing.T) {
	s := start(t, nil, nil)
	s.OpenText("notes.txt", "")
	for i := range 2000 {
		end := len(s.Text("notes.txt"))
		s.Splice("notes.txt", end/2, end/2, strconv.Itoa(i)+"\n")
	}
	s.settle()
	s.server.monitor.locked(func() {
		if got := string(s.server.texts.documents[s.Path("notes.txt")].file.Text); got != s.Text("notes.txt") {
			t.Error("the server's text differs from the editor's")
		}
	})
}

func TestProgress(t *testing.T) {
	s := start(t, callerAndChild(), object{"capabilities.window.workDoneProgress": true})
	s.Await("the end of progress", func(m lsptest.Message) bool { return bytes.Contains(m.Params, []byte(`"kind":"end"`)) })
	var said []string
	for _, message := range s.Received() {
		var params struct{ Value struct{ Kind string } }
		if strings.Contains(strings.ToLower(message.Method), "progress") {
			s.Decode(message.Params, &params)
			said = append(said, message.Method+params.Value.Kind)
		}
	}
	if got, want := strings.Join(said, " "), "window/workDoneProgress/create $/progressbegin $/progressreport $/progressend"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlainClientGetsNoExtras(t *testing.T) {
	s := connect(t, callerAndChild())
	if capabilities := s.Initialize(object{"capabilities": object{}}); capabilities["diagnosticProvider"] != nil || capabilities["positionEncoding"] != "utf-16" {
		t.Errorf("capabilities: %v", capabilities)
	}
	s.Open("child/main.tf")
	got := s.expect("main.tf", "unknown-count")[0]
	if got.RelatedInformation != nil || got.CodeDescription.Href != "" {
		t.Errorf("diagnostic: %+v", got)
	}
	mustContain(t, got.Message, "\nchild/main.tf:7: ")
	if hover := s.Hover("child/main.tf", "count"); hover.Kind != "plaintext" || strings.Contains(hover.Value, "file://") {
		t.Errorf("hover: %+v", hover)
	}
	for _, message := range s.Received() {
		if message.Method != "" && message.Method != "textDocument/publishDiagnostics" || bytes.Contains(message.Params, []byte(`"version"`)) {
			t.Errorf("unasked for: %s %s", message.Method, message.Params)
		}
	}
}
