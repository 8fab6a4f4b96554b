package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
)

// recorder plans cases, and verifies or rewrites their recorded outcomes.
type recorder struct {
	paths   []string
	engines []string
	write   bool
	jobs    int
}

func (r *recorder) run(ctx context.Context, engines *oracle.Oracle, out io.Writer) error {
	cases, err := casefile.Collect(r.paths...)
	if err != nil {
		return err
	}
	// A case with these headers is about something that a plan does not show, or is not planned by a bare engine.
	cases = slices.DeleteFunc(cases, func(c *casefile.Case) bool { return c.Has("finds", "lacks", "recorded-with", "unit") })
	if len(cases) == 0 {
		return fmt.Errorf("no case to plan in %s", strings.Join(r.paths, ", "))
	}
	changes := make([][]string, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.jobs)
	for i, c := range cases {
		group.Go(func() (err error) {
			changes[i], err = r.replan(ctx, engines, c)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	changed := slices.Concat(changes...)
	if _, err := fmt.Fprintf(out, "%s%d cases, %d outcomes differ from the record\n", strings.Join(changed, ""), len(cases), len(changed)); err != nil {
		return err
	}
	if len(changed) > 0 && !r.write {
		return errDisagrees
	}
	return nil
}

// replan returns a line for each engine that says something other than the case records.
func (r *recorder) replan(ctx context.Context, engines *oracle.Oracle, c *casefile.Case) (changes []string, err error) {
	if pin := c.Header("provider"); len(pin) > 0 {
		source, version, _ := strings.Cut(pin[0], " ")
		if engines, err = oracle.Open(oracle.Release{Source: source, Version: version}); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, engines.Close()) }()
	}
	names := r.engines
	switch {
	case names == nil && len(c.Want) > 0:
		names = c.Engines()
	case names == nil:
		names = oracle.Engines
	}
	for _, engine := range names {
		outcomes, err := planCase(ctx, engines, engine, c)
		if err != nil {
			return nil, err
		}
		before := "nothing"
		if want, recorded := c.Outcomes(engine); recorded {
			before = casefile.Describe(want)
		}
		if now := casefile.Describe(outcomes); now != before {
			changes = append(changes, fmt.Sprintf("%s %s: %s (recorded: %s)\n", c.Name(), engine, now, before))
			c.SetOutcomes(engine, outcomes)
		}
	}
	if r.write && len(changes) > 0 {
		return changes, c.Write()
	}
	return changes, nil
}

// planCase plans a case, after applying what it says was applied.
func planCase(ctx context.Context, engines *oracle.Oracle, engine string, c *casefile.Case) ([]casefile.Outcome, error) {
	before, after := c.Files.Split()
	if len(before) > 0 {
		state, err := applyFiles(ctx, engines, engine, before, strings.Fields(strings.Join(c.Header("apply-first"), " "))...)
		if err != nil || state == "" {
			return nil, cmp.Or(err, fmt.Errorf("%s: %s does not apply with %s", c.Name(), casefile.Applied, engine))
		}
		after[stateFile] = state
	}
	result, err := planFiles(ctx, engines, engine, after)
	return result.Outcomes(), err
}
