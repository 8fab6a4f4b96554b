//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A session is a language server with one file open. It speaks just enough of the protocol to add
// text after the end of that file and see diagnostics come and go there.
type session struct {
	command *exec.Cmd
	timeout time.Duration
	path    string
	text    string // the file as on disk
	lines   int    // the number of lines in text
	version int

	writing sync.Mutex
	stdin   io.Writer

	// answered has the result of each request.
	answered chan json.RawMessage
	// flagged tells, for each publication for the file, whether it has a diagnostic in the added text.
	flagged chan bool
	ended   chan error
}

type object = map[string]any

type message struct {
	ID             json.RawMessage
	Method         string
	Error          *struct{ Message string }
	Params, Result json.RawMessage
}

// startSession starts a server on a folder and opens the file with some text added.
func (b *bench) startSession(server program, folder, added string) (*session, error) {
	s := &session{
		command: server.command(folder, "serve"), timeout: b.timeout, path: filepath.Join(folder, b.file),
		answered: make(chan json.RawMessage, 1), flagged: make(chan bool, 1024), ended: make(chan error, 1),
	}
	content, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	s.text = string(content) + "\n"
	s.lines = strings.Count(s.text, "\n")
	if s.stdin, err = s.command.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := s.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	go func() { s.ended <- s.read(bufio.NewReader(stdout)) }()
	if err := s.open(folder, added); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) open(folder, added string) error {
	_, err := s.call("initialize", object{
		"processId": os.Getpid(), "rootUri": fileURI(folder),
		"workspaceFolders": []object{{"uri": fileURI(folder), "name": filepath.Base(folder)}},
		"capabilities": object{
			"textDocument": object{"publishDiagnostics": object{"relatedInformation": true}},
			// As in VS Code, the editor watches the disk.
			"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}},
		},
	})
	if err != nil {
		return err
	}
	document := object{"uri": fileURI(s.path), "languageId": "terraform", "version": s.version, "text": s.text + added}
	return errors.Join(
		s.send(object{"method": "initialized", "params": object{}}),
		s.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": document}}),
	)
}

// call sends a request and waits for its result.
func (s *session) call(method string, params object) (result json.RawMessage, err error) {
	if err := s.send(object{"id": 1, "method": method, "params": params}); err != nil {
		return nil, err
	}
	select {
	case result = <-s.answered:
		return result, nil
	case err = <-s.ended:
	case <-time.After(s.timeout):
		err = errors.New("no answer")
	}
	return nil, fmt.Errorf("%s: %w", method, err)
}

// hover asks about the first reference to a variable in the file.
func (s *session) hover() error {
	before, _, _ := strings.Cut(s.text, "var.")
	position := object{"line": strings.Count(before, "\n"), "character": len(before) - strings.LastIndex(before, "\n")}
	result, err := s.call("textDocument/hover", object{"textDocument": object{"uri": fileURI(s.path)}, "position": position})
	if err == nil && len(result) <= len("null") {
		err = fmt.Errorf("%s has no reference to a variable to hover on", s.path)
	}
	return err
}

func (s *session) close() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

// edit replaces the added text, and waits until it has a diagnostic or, if it is empty, has none.
func (s *session) edit(added string) error {
	for len(s.flagged) > 0 {
		<-s.flagged
	}
	if err := s.change(added); err != nil {
		return err
	}
	return s.await(added != "")
}

func (s *session) change(added string) error {
	s.version++
	return s.send(object{"method": "textDocument/didChange", "params": object{
		"textDocument":   object{"uri": fileURI(s.path), "version": s.version},
		"contentChanges": []object{{"text": s.text + added}},
	}})
}

func (s *session) await(flagged bool) error {
	deadline := time.After(s.timeout)
	for {
		select {
		case got := <-s.flagged:
			if got == flagged {
				return nil
			}
		case err := <-s.ended:
			return fmt.Errorf("the server ended: %w", err)
		case <-deadline:
			return fmt.Errorf("the diagnostics of %s did not follow the edit within %s", s.path, s.timeout)
		}
	}
}

// settle waits until the server uses no CPU, so that one edit's work is not charged to the next.
func (s *session) settle() (reading, error) {
	last := reading{cpu: -1}
	for deadline := time.Now().Add(s.timeout); time.Now().Before(deadline); time.Sleep(150 * time.Millisecond) {
		now, err := readProcess(s.command.Process.Pid)
		if err != nil || now.cpu == last.cpu {
			return now, err
		}
		last = now
	}
	return reading{}, fmt.Errorf("the server was still busy after %s", s.timeout)
}

func (s *session) send(body object) error {
	body["jsonrpc"] = "2.0"
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = fmt.Fprintf(s.stdin, "Content-Length: %d\r\n\r\n%s", len(encoded), encoded)
	return err
}

func (s *session) read(in *bufio.Reader) error {
	for {
		header, err := textproto.NewReader(in).ReadMIMEHeader()
		if err != nil {
			return err
		}
		length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
		if err != nil {
			return err
		}
		body := make([]byte, length)
		if _, err := io.ReadFull(in, body); err != nil {
			return err
		}
		var m message
		if err := json.Unmarshal(body, &m); err != nil {
			return err
		}
		if err := s.handle(m); err != nil {
			return err
		}
	}
}

func (s *session) handle(m message) error {
	switch {
	case m.Error != nil:
		return errors.New(m.Error.Message)
	case m.Method == "":
		s.answered <- m.Result
	case m.ID != nil:
		// Reading goes on meanwhile, as the server may be too busy writing to take the reply.
		go func() { _ = s.send(object{"id": m.ID, "result": nil}) }()
	case m.Method == "textDocument/publishDiagnostics":
		type diagnostic struct {
			Range struct{ Start struct{ Line int } }
		}
		var params struct {
			URI         string
			Diagnostics []diagnostic
		}
		if err := json.Unmarshal(m.Params, &params); err != nil {
			return err
		}
		if uri, err := url.Parse(params.URI); err == nil && uri.Path == s.path {
			s.flagged <- slices.ContainsFunc(params.Diagnostics, func(d diagnostic) bool { return d.Range.Start.Line >= s.lines })
		}
	}
	return nil
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
