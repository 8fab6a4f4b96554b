// Package git finds the base revision of a work tree, and reads it as a files.Tree.
//
// It runs the git program, but only commands that read references, objects and ignore or attribute
// files. None of them writes, uses the network, or starts a program that a repository's
// configuration names, so they are safe in a repository that is not trusted. Bases.Fetch is the one
// exception, and runs only when the user asks for it.
package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// repository is a work tree with a .git in it.
type repository struct {
	top     string
	environ []string

	objects, ignores, attributes server
}

// redirecting lists the variables with which git tells a hook of its repository. They would
// mislead a command that is run in a submodule or another folder.
var redirecting = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"}

// checkIgnore is the command that answers isIgnored.
var checkIgnore = []string{"check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index"}

func openRepository(top string, environ []string) *repository {
	r := &repository{top: top, environ: slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirecting, name)
	})}
	r.objects.command = func() *exec.Cmd { return r.command("cat-file", "--batch") }
	r.ignores.command = func() *exec.Cmd { return r.command(checkIgnore...) }
	r.attributes.command = func() *exec.Cmd {
		return r.command(append([]string{"check-attr", "--stdin", "-z"}, rewritingAttributes...)...)
	}
	return r
}

func (r *repository) command(arguments ...string) *exec.Cmd {
	command := exec.Command("git", append(r.options(), arguments...)...)
	command.Dir, command.Env = r.top, slices.Concat(r.environ, readOnly)
	return command
}

// readOnly keeps git from refreshing the index, and a partial clone from fetching what it lacks
// through a transport that its configuration names.
var readOnly = []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_FLUSH=1", "LC_ALL=C"}

// options point git at the repository. Named so, it need not belong to the user, as in a container job.
func (r *repository) options() []string {
	// Reading the index would start the file system monitor.
	return []string{"--no-pager", "--git-dir", filepath.Join(r.top, ".git"), "--work-tree", r.top, "-c", "core.fsmonitor="}
}

// run returns the lines that a command prints, or with -z its fields.
func (r *repository) run(arguments ...string) ([]string, error) {
	output, err := r.command(arguments...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, complaint(exit.Stderr, err)
	}
	separator := '\n'
	if slices.Contains(arguments, "-z") {
		separator = 0
	}
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == separator }), err
}

// complaint is the last line that git wrote before it failed.
func complaint(stderr []byte, err error) error {
	text := strings.TrimSpace(string(stderr))
	return errors.New(cmp.Or(strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "fatal: "), err.Error()))
}

// idleTime is how long a server waits for another question. Until it ends it holds packs open,
// which Windows would not let git delete.
const idleTime = time.Second

// server is a git command that answers one question after another. It starts when first asked,
// and ends when idle or with this process.
type server struct {
	command func() *exec.Cmd

	mutex   sync.Mutex
	running *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	stderr  bytes.Buffer
	idle    *time.Timer
}

// ask sends a question. If read fails the server is ended, and the next question starts another.
func (s *server) ask(question string, read func(*bufio.Reader) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.running == nil {
		if err := s.start(); err != nil {
			return err
		}
	}
	s.idle.Reset(idleTime)
	_, err := io.WriteString(s.input, question)
	if err == nil {
		err = read(s.output)
	}
	if err != nil {
		s.stop()
		return complaint(s.stderr.Bytes(), err)
	}
	return nil
}

func (s *server) start() error {
	command := s.command()
	s.stderr.Reset()
	command.Stderr, command.WaitDelay = &s.stderr, idleTime
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("git cannot be run: %w", err)
	}
	s.running, s.input, s.output = command, input, bufio.NewReader(output)
	s.idle = time.AfterFunc(idleTime, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.stop()
	})
	return nil
}

func (s *server) stop() {
	if s.running != nil {
		s.idle.Stop()
		_ = s.input.Close()          // on Windows the process is only a launcher, whose child ends with its input
		_ = s.running.Process.Kill() // it may be in the middle of an answer, and writes nothing else
		_ = s.running.Wait()
		s.running = nil
	}
}

// restart makes the next question start another process, which sees the repository as it is then.
func (s *server) restart() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stop()
}
