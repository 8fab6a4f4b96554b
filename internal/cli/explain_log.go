package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"tfknown-ls/internal/planlog"
	"tfknown-ls/internal/report"
)

// explainLog looks under the paths for the causes of the errors in a log.
func (p *Process) explainLog(ctx context.Context, plan *planFlags, name string, paths []string, color bool) error {
	if name == "-" && plan.state == "-" {
		return errors.New("--log and --state cannot both read stdin")
	}
	log, err := p.readLog(name)
	if err != nil {
		return fmt.Errorf("--log: %w", err)
	}
	found, err := p.findScope(ctx, plan, paths)
	if err != nil {
		return err
	}
	files := &report.Files{Dir: p.Dir, Read: found.snapshot.File}
	if err := found.settingsError(files.Name); err != nil {
		return err
	}
	answers, err := log.Explain(ctx, found.snapshot, found.roots)
	if err == nil {
		err = report.WriteAnswers(p.Stdout, answers, files, color)
	}
	if err == nil && !slices.ContainsFunc(answers, planlog.Answer.IsExplained) {
		err = errors.New("no error in the log could be explained")
	}
	return err
}

func (p *Process) readLog(name string) (*planlog.Log, error) {
	input := p.Stdin
	if name != "-" {
		path, _, err := p.stat(name)
		if err != nil {
			return nil, err
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // it is only read
		input = file
	}
	raw, err := io.ReadAll(io.LimitReader(input, planlog.MaxSize+1))
	if err != nil {
		return nil, err
	}
	return planlog.Parse(raw)
}
