package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
	"tfknown-ls/tools/difftest/probe"
)

// An engine's time grows faster than its graph does, so larger configurations gain nothing.
const (
	probesPerPlan  = 100
	probesPerRound = 8
)

const checkTimeout = time.Minute

// campaign generates probes, compares the analyser with the engines on them, and reports.
type campaign struct {
	family        probe.Family
	seed          uint64
	probes, batch int
	engines       []string
	binary        string
	cache         string
	show          int
	shrinkTo      string
	minFound      float64
	jobs          int
}

func (c *campaign) run(ctx context.Context, engines *oracle.Oracle, out io.Writer) error {
	j := judge{plan: planner{engines, c.family, c.cache}.plan}
	if c.binary != "" {
		binary, err := exec.LookPath(c.binary)
		if err == nil {
			binary, err = filepath.Abs(binary)
		}
		if err != nil {
			return err
		}
		j.check = checkWith(binary)
	}
	verdicts, err := c.judgeAll(ctx, j)
	if err != nil {
		return err
	}
	total, table := summarise(c.engines, verdicts, j.check != nil)
	if j.check != nil {
		if err := c.showDisagreements(ctx, j, verdicts, out); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(out, table); err != nil {
		return err
	}
	if j.check != nil && (total[falseError]+total[crashed] > 0 || total.foundShare() < c.minFound) {
		return errDisagrees
	}
	return nil
}

func (c *campaign) judgeAll(ctx context.Context, j judge) ([]verdict, error) {
	batches := make([][]verdict, (c.probes+c.batch-1)/c.batch)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(c.jobs)
	for i := range batches {
		group.Go(func() error {
			name := c.engines[i%len(c.engines)]
			engine, err := dialect.Parse(name)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			probes := probe.Generate(c.family, engine, c.seed, uint64(i), min(c.batch, c.probes-i*c.batch))
			batches[i], err = j.judge(ctx, name, probes)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(batches...), err
}

func (c *campaign) showDisagreements(ctx context.Context, j judge, verdicts []verdict, out io.Writer) error {
	wrong := slices.DeleteFunc(slices.Clone(verdicts), func(v verdict) bool { return !v.class().disagrees() })
	slices.SortStableFunc(wrong, func(a, b verdict) int {
		return cmp.Or(cmp.Compare(a.class(), b.class()), cmp.Compare(size(a.probe), size(b.probe)))
	})
	for _, v := range wrong[:min(c.show, len(wrong))] {
		saved := ""
		if c.shrinkTo != "" {
			var err error
			if v, err = j.shrink(ctx, v); err != nil {
				return err
			}
			path, err := j.save(ctx, v, c.shrinkTo)
			if err != nil {
				return err
			}
			saved = "  saved as " + path + "\n"
		}
		if _, err := fmt.Fprintln(out, v.describe()+saved); err != nil {
			return err
		}
	}
	return nil
}

// errCrashed means that the analyser gave no report.
var errCrashed = errors.New("no report")

// checkWith runs an executable's check command on what it may see of the files.
func checkWith(binary string) checkFunc {
	return func(ctx context.Context, engine string, files casefile.Files) (found []casefile.Diagnostic, err error) {
		err = withFiles(nil, func(dir string) error {
			if err := (&casefile.Case{Files: files}).Show(dir); err != nil {
				return err
			}
			limited, cancel := context.WithTimeout(ctx, checkTimeout)
			defer cancel()
			var stdout, stderr bytes.Buffer
			process := exec.CommandContext(limited, binary, append(casefile.CheckArgs(engine), "--no-fixes")...)
			process.Dir, process.Stdout, process.Stderr = dir, &stdout, &stderr
			process.Env = []string{"PATH=" + os.Getenv("PATH")} // with no pull request of a pipeline that runs this
			failure := process.Run()
			if ctx.Err() != nil || process.ProcessState == nil {
				return cmp.Or(ctx.Err(), failure)
			}
			if code := process.ProcessState.ExitCode(); code != 0 && code != 1 {
				return fmt.Errorf("%w: %w: %.600s", errCrashed, failure, stderr.String())
			}
			if strings.Contains(stderr.String(), "panic: ") { // the command goes on with the other roots
				return fmt.Errorf("%w: %.600s", errCrashed, stderr.String())
			}
			found, failure = casefile.ParseReport(stdout.Bytes())
			return failure
		})
		return found, err
	}
}

// withFiles calls use with a temporary folder that holds the files.
func withFiles(files casefile.Files, use func(dir string) error) (err error) {
	dir, err := os.MkdirTemp("", "difftest")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := files.Extract(dir); err != nil {
		return err
	}
	return use(dir)
}
