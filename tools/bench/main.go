//go:build linux

// Command bench measures tfknown-ls side by side with its peers, and prints Markdown tables.
//
//	go run ./tools/bench [flags] FOLDER...
//
// Only figures from one run can be compared. It needs Linux, for /proc and network namespaces.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

type bench struct {
	out                         io.Writer
	folders                     []string
	server, tflint, terraformLS program
	scratch                     string
	subfolder, file             string
	runs, peerRuns              int
	edits, memoryEdits          int
	timeout                     time.Duration
}

// measurements maps each name that -measure takes to what it runs.
var measurements = map[string]func(*bench) error{
	"check":    (*bench).coldCheck,
	"change":   (*bench).changeRun,
	"contract": (*bench).contracts,
	"edit":     (*bench).editLatency,
	"hover":    (*bench).keyThenHover,
	"first":    (*bench).firstDiagnostics,
	"memory":   (*bench).serverMemory,
	"scale":    (*bench).scaling,
}

func main() {
	b := bench{
		out:         os.Stdout,
		server:      program{name: "tfknown-ls"},
		tflint:      program{name: "tflint", peer: true},
		terraformLS: program{name: "terraform-ls", peer: true},
	}
	measure := flag.String("measure", "check", "comma-separated `list` of: check (cold, against the floor and tflint), "+
		"change (a pull request that edits one file of a git checkout), hover (a key, then a hover), "+
		"contract (the contract command, against the floor), "+
		"edit (edit to diagnostics), first (start to first diagnostics), memory (over many edits), scale (generated configurations)")
	flag.StringVar(&b.server.path, "server", "", "tfknown-ls `binary` (default: built from this checkout)")
	flag.StringVar(&b.tflint.path, "tflint", "", "tflint `binary` to compare check with")
	flag.StringVar(&b.terraformLS.path, "terraform-ls", "", "terraform-ls `binary` to compare edit and first with")
	flag.StringVar(&b.subfolder, "subfolder", ".", "`folder` in each FOLDER that check and tflint are given; the floor reads all of FOLDER")
	flag.StringVar(&b.file, "file", "main.tf", "`file` in each FOLDER that change, edit, hover, first and memory edit; it is not changed on disk")
	flag.IntVar(&b.runs, "runs", 5, "runs to take each median of")
	flag.IntVar(&b.peerRuns, "tflint-runs", 1, "runs of tflint")
	flag.IntVar(&b.edits, "edits", 40, "timed edits for edit")
	flag.IntVar(&b.memoryEdits, "memory-edits", 10000, "edits for memory")
	flag.DurationVar(&b.timeout, "timeout", 2*time.Minute, "longest wait for a server's answer")
	floor := flag.String("floor", "", "only parse every .tf file under `folder`, and exit: the floor's own process")
	flag.Parse()
	b.folders = flag.Args()

	var err error
	if *floor != "" {
		err = parseAll(*floor)
	} else {
		err = b.run(strings.Split(*measure, ","))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) error {
	if err := b.validate(names); err != nil {
		return err
	}
	var err error
	if b.scratch, err = os.MkdirTemp("", "tfknown-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if b.server.path == "" {
		b.server.path = filepath.Join(b.scratch, "tfknown-ls")
		if output, err := exec.Command("go", "build", "-o", b.server.path, "tfknown-ls/cmd/tfknown-ls").CombinedOutput(); err != nil {
			return fmt.Errorf("building the server: %w\n%s", err, output)
		}
	}
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	b.printf("%s/%s, %d cores, load %s at the start.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), strings.Fields(string(load))[0])
	for _, name := range names {
		if err := measurements[name](b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// validate checks the arguments and makes their paths absolute, as programs run in other folders.
func (b *bench) validate(names []string) error {
	for _, name := range names {
		if measurements[name] == nil {
			return fmt.Errorf("there is no measurement %q; see -help", name)
		}
	}
	if len(b.folders) == 0 && !slices.Equal(names, []string{"scale"}) {
		return errors.New("give at least one FOLDER; see -help")
	}
	if min(b.runs, b.peerRuns, b.edits, b.memoryEdits) < 1 {
		return errors.New("the numbers of runs and edits must be at least 1")
	}
	var err error
	for _, p := range []*program{&b.server, &b.tflint, &b.terraformLS} {
		if p.path == "" {
			continue
		}
		if p.path, err = exec.LookPath(p.path); err != nil {
			return err
		}
		if p.path, err = filepath.Abs(p.path); err != nil {
			return err
		}
	}
	for i, folder := range b.folders {
		if b.folders[i], err = filepath.Abs(folder); err != nil {
			return err
		}
	}
	return nil
}
