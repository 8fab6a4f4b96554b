package lsp

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/fetchtest"
	"tfknown-ls/internal/testing/lsptest"
)

// startWithRegistry has two roots that call a module of a registry on loopback, and an empty cache.
func startWithRegistry(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool, changes object) (*session, *fetchtest.Registry) {
	registry := fetchtest.NewRegistry(t)
	registry.Intercept = intercept
	registry.Start()
	registry.Publish("acme/child/null", "1.0.0", "-- main.tf --\n"+childText)
	for _, entry := range append(registry.Environ(), "TFKNOWN_CACHE_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	caller := strings.Replace(callerText, "./child", "acme/child/null", 1)
	s := start(t, fileSet{"a/main.tf": caller, "b/main.tf": caller}, changes, withoutPolling)
	s.Open("a/main.tf")
	return s, registry
}

func (s *session) offersFetch() bool {
	actions := s.CodeActions("a/main.tf", s.expect("a/main.tf", "not-analysed")[0].Range)
	return slices.ContainsFunc(actions, func(action lsptest.CodeAction) bool { return action.Command.Command == fetchCommand })
}

func TestOneActionFetchesTheWholeWorkspace(t *testing.T) {
	s, registry := startWithRegistry(t, nil, nil)
	if !s.offersFetch() || registry.Requests("") > 0 {
		t.Fatalf("no fetch is offered, or %d requests were made unasked", registry.Requests(""))
	}
	s.Call("workspace/executeCommand", object{"command": fetchCommand, "workDoneToken": 7}, nil)
	s.Await("progress", func(m lsptest.Message) bool { return bytes.Contains(m.Params, []byte(`"1 of 1"`)) })
	s.expect("b/main.tf", "unknown-count")
	trace := s.expect("a/main.tf", "unknown-count")[0].RelatedInformation
	if len(s.Shown()) != 2 {
		t.Errorf("the cache is marked too: %+v", s.Shown())
	}

	cached := s.Name(trace[len(trace)-1].Location.URI)
	if got := s.Definitions("a/main.tf", "acme/child"); s.Text(cached) != childText || !slices.Equal(got, []string{cached + ":1"}) {
		t.Errorf("the trace ends in %s, and the definition is at %v", cached, got)
	}
	s.Open(cached)
	s.expect(cached)
	mustContain(t, s.Hover(cached, "count").Value, "module.child in a")
}

func TestAFetchThatFailsSaysWhy(t *testing.T) {
	s, _ := startWithRegistry(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusNotFound)
		return true
	}, nil)
	s.Call("workspace/executeCommand", object{"command": fetchCommand}, nil)
	s.Await("a warning", func(m lsptest.Message) bool {
		return m.Method == "window/showMessage" && bytes.Contains(m.Params, []byte("acme/child/null"))
	})
	s.expect("a/main.tf", "not-analysed")
}

func TestAFetchCanBeCancelled(t *testing.T) {
	s, _ := startWithRegistry(t, func(_ http.ResponseWriter, request *http.Request) bool {
		<-request.Context().Done()
		return true
	}, object{"capabilities.window.workDoneProgress": true})
	running := s.Begin("workspace/executeCommand", object{"command": fetchCommand})
	var begun struct{ Token string }
	s.Decode(s.Await("progress", func(m lsptest.Message) bool { return bytes.Contains(m.Params, []byte(`"cancellable":true`)) }).Params, &begun)
	mustContain(t, s.expectError("workspace/executeCommand", object{"command": fetchCommand}, requestFailed), "already")
	s.Notify("window/workDoneProgress/cancel", object{"token": begun.Token})
	if got := s.Response(running).Error; got == nil || got.Code != requestCancelled {
		t.Errorf("the cancelled fetch got %+v", got)
	}
}

func TestAnUntrustedWorkspaceFetchesNothing(t *testing.T) {
	s, registry := startWithRegistry(t, nil, object{"initializationOptions": object{"untrusted": true}})
	mustContain(t, s.expectError("workspace/executeCommand", object{"command": fetchCommand}, requestFailed), "trusted")
	if s.offersFetch() || registry.Requests("") > 0 {
		t.Errorf("a fetch is offered, or %d requests were made", registry.Requests(""))
	}
}
