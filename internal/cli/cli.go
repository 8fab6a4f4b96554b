// Package cli is the command line: it reads arguments, runs a command and chooses the exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/lsp"
	"tfknown-ls/internal/report"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// Process is all that a command knows of the world, apart from files.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Dir is the absolute working directory.
	Dir string
	// Environ holds NAME=VALUE entries.
	Environ []string
	Version string

	// disk tells how the paths in the arguments are spelt.
	disk *files.Disk
}

// Main runs the program as its process was started, and returns the exit code. With an empty
// version it reports the one that the Go toolchain recorded.
func Main(version string) int {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = strings.Trim(info.Main.Version, "()")
	}
	process := &Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Version: version}
	var err error
	if process.Dir, err = os.Getwd(); err != nil {
		process.note("cannot find the working directory: %v", err)
		return exitFailure
	}
	if len(os.Args) > 1 && os.Args[1] == "check" {
		checkPace.apply()
	} else {
		serverPace.apply()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return process.Run(ctx, os.Args[1:])
}

// Run runs the command that the arguments name, and returns the exit code.
func (p *Process) Run(ctx context.Context, arguments []string) int {
	p.Dir = files.NewView(files.NewDisk()).Spelling("", p.Dir)
	command := "serve"
	commandFlags := []string{"-h", "--help", "--version"}
	if len(arguments) > 0 && (!strings.HasPrefix(arguments[0], "-") || slices.Contains(commandFlags, arguments[0])) {
		command, arguments = arguments[0], arguments[1:]
	}
	code, err := exitClean, error(nil)
	switch command {
	case "serve":
		code, err = p.serve(ctx, arguments)
	case "check":
		code, err = p.check(ctx, arguments)
	case "fetch":
		err = p.fetch(ctx, arguments)
	case "explain":
		err = p.explain(ctx, arguments)
	case "contract":
		code, err = p.contract(ctx, arguments)
	case "version", "--version":
		_, err = fmt.Fprintln(p.Stdout, "tfknown-ls", p.Version)
	case "help", "-h", "--help":
		if len(arguments) > 0 && slices.Contains([]string{"check", "fetch", "explain", "contract"}, arguments[0]) {
			return p.Run(ctx, []string{arguments[0], "--help"})
		}
		_, err = io.WriteString(p.Stdout, usage)
	default:
		err = fmt.Errorf("%q is not a command; "+
			"the commands are check, fetch, explain, contract, serve, version and help", command)
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return exitClean
	case errors.Is(err, context.Canceled):
		p.note("interrupted")
		return exitFailure
	case err != nil:
		p.note("%v", err)
		return exitFailure
	}
	return code
}

const usage = `tfknown-ls finds what will fail a Terraform or OpenTofu plan, such as a count
that is unknown until apply, or a missing key. It says why, and offers fixes. It
needs no credentials, and uses the network only when asked to fetch.

Usage:
  tfknown-ls check [PATH...]      check every root and module under PATH (default .)
  tfknown-ls fetch [PATH...]      download the remote modules that they call
  tfknown-ls explain FILE:LINE    say what a plan knows about one count or for_each
  tfknown-ls explain CODE         show the page of a code, such as unknown-count
  tfknown-ls contract [PATH...]   list what each reusable module needs from its callers
  tfknown-ls [serve] [--stdio]    run the language server over stdin and stdout
  tfknown-ls version

Run "tfknown-ls check --help" for the flags.
`

func (p *Process) serve(ctx context.Context, arguments []string) (int, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Bool("stdio", true, "")
	flags.String("clientProcessId", "", "") // the protocol recommends that clients pass it
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	if err := p.parseFlags(flags, usage, arguments); err != nil {
		return exitFailure, err
	}
	if flags.NArg() > 0 {
		return exitFailure, errors.New("the language server takes no paths; to check files, run tfknown-ls check PATH")
	}
	if isTerminal(p.Stdin) {
		p.note("the language server is waiting for an editor on stdin; for the other commands, run tfknown-ls --help")
	}
	return lsp.Serve(ctx, p.Stdin, p.Stdout, p.Stderr, p.Version), nil
}

// parseFlags prints the help and returns pflag.ErrHelp when the arguments ask for it.
func (p *Process) parseFlags(flags *pflag.FlagSet, help string, arguments []string) error {
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	err := flags.Parse(arguments)
	if errors.Is(err, pflag.ErrHelp) {
		const noise = "[=true|false]"
		listed := strings.ReplaceAll(flags.FlagUsagesWrapped(100), noise, strings.Repeat(" ", len(noise)))
		_, _ = io.WriteString(p.Stdout, help+listed)
	} else if err != nil {
		return fmt.Errorf("%w; run tfknown-ls %s", err, strings.TrimSpace(flags.Name()+" --help"))
	}
	return err
}

// note tells the user something on stderr, outside the report.
func (p *Process) note(format string, arguments ...any) {
	_, _ = fmt.Fprintln(p.Stderr, "tfknown-ls:", report.Printable(fmt.Sprintf(format, arguments...)))
}

func (p *Process) getenv(name string) string {
	for _, entry := range p.Environ {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// absolute spells a path as the file system does, whatever case the user typed.
func (p *Process) absolute(path string) string {
	if p.disk == nil {
		p.disk = files.NewDisk()
	}
	return files.NewView(p.disk).Spelling(p.Dir, files.Resolve(p.Dir, path))
}

// contains reports whether path is dir or lies below it.
func contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
