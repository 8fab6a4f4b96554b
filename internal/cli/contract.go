package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/fetch"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/report"
)

const contractUsage = `Usage: tfknown-ls contract [flags] [PATH...]

Lists what each reusable module under PATH (default .) needs from its callers:
the inputs that must be known at plan time, those that must not be null or
sensitive, and the lines that a depends_on of the call breaks.

Examples:
  tfknown-ls contract >> README.md
  tfknown-ls contract --since v1.2.0

Exit code: 0 done, 1 a contract is tighter than at --since, 2 it could not be done.

Flags:
`

func (p *Process) contract(ctx context.Context, arguments []string) (int, error) {
	var plan planFlags
	flags := pflag.NewFlagSet("contract", pflag.ContinueOnError)
	format := addChoice(flags, "format", "the `FORMAT` of the contracts", "markdown", "json")
	flags.StringVar(&plan.since, "since", git.None, "list what was added and dropped since the git `REVISION`")
	flags.StringVar(&plan.engine, "engine", "", "use the rules of this `ENGINE`, such as terraform-1.15.5 (default: detected)")
	download := flags.Bool("fetch", false, "download remote modules first, as the fetch command does")
	if err := p.parseFlags(flags, contractUsage, arguments); err != nil {
		return exitFailure, err
	}
	found, err := p.findScope(ctx, &plan, flags.Args())
	if err != nil {
		return exitFailure, err
	}
	if *download {
		if _, err := p.fetchWith(ctx, found, fetch.Options{}); err != nil {
			return exitFailure, err
		}
	}
	files := &report.Files{Dir: p.Dir, Read: found.snapshot.File, Secrets: found.snapshot.Secrets}
	if err := found.settingsError(files.Name); err != nil {
		return exitFailure, err
	}

	dirs := p.modulesUnder(found, flags.Args())
	contracts, failures := make([]*diag.Contract, len(dirs)), make([]error, len(dirs))
	parallel.For(len(dirs), func(i int) {
		crash := parallel.Recovering(func() {
			contracts[i], failures[i] = found.snapshot.Contract(ctx, found.index, dirs[i], plan.since != git.None)
		})
		if crash != "" {
			failures[i] = fmt.Errorf("%s has no contract because of a bug in tfknown-ls: %s", files.Name(dirs[i]), crash)
		}
	})
	contracts = slices.DeleteFunc(contracts, func(contract *diag.Contract) bool { return contract == nil })
	write := report.WriteContractsMarkdown
	if *format == "json" {
		write = report.WriteContractsJSON
	}
	if err := errors.Join(append(failures, write(p.Stdout, contracts, files))...); err != nil {
		return exitFailure, err
	}
	if len(contracts) == 0 {
		p.note("there is no reusable module here; for a root, run tfknown-ls check")
	}
	if slices.ContainsFunc(contracts, func(c *diag.Contract) bool { return c.Change != nil && c.Change.Tighter }) {
		return exitFindings, nil
	}
	return exitClean, nil
}

// modulesUnder lists the module folders in or below some paths. A file stands for its own module.
func (p *Process) modulesUnder(found *scope, names []string) []string {
	if len(names) == 0 {
		names = []string{"."}
	}
	var dirs []string
	for _, root := range found.index.Roots() {
		dirs = append(dirs, found.index.Reached(root.Dir)...)
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool {
		return !found.index.Has(dir) || !slices.ContainsFunc(names, func(name string) bool {
			path, info, err := p.stat(name)
			return err == nil && (contains(path, dir) || !info.IsDir() && found.index.Owner(path) == dir)
		})
	})
}
