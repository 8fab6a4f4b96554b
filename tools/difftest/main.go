// Command difftest compares tfknown-ls with real Terraform and OpenTofu plans.
//
//	difftest run    [flags]           generated probes, planned with no state
//	difftest values [flags]           the same, of nulls and unknowns outside count and for_each
//	difftest errors [flags]           the same, of the plan's other errors: keys, functions, conditions, cycles
//	difftest state  [flags]           generated probes, applied, changed and planned again
//	difftest change [flags]           the same, with the applied files as a git commit and no state
//	difftest record [flags] PATH...   verify or rewrite the outcomes of recorded cases
//
// A probe is one argument, with the locals, resources and modules that only it uses. The grammar is
// a set of tables in package probe. The engines take the configurations in turn, so each probe is
// planned by one of them. A shorter run is the start of a longer one with the same seed.
//
// A false error is one in a probe that plans. A failure is found if its code is reported at its line
// as an error, or as a warning where the probe uses something that the analyser cannot see, such as
// a withheld input. Needless warnings are not counted. Under errors, every error of the plan is to be
// found, unless the probe uses what the analyser cannot see. The other commands leave out the probes
// that fail in a way that they are not about, such as by a type error.
//
// An error in the engine's validation hides all later ones. So each configuration has a canary, a
// count that fails only in the plan. Until the engine reports it, the probes that failed are set
// aside and the rest are planned again.
//
// It exits with 1 when the comparison fails, and with 2 when it could not be made.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"tfknown-ls/internal/testing/oracle"
	"tfknown-ls/tools/difftest/probe"
)

const usage = "usage: difftest run|values|errors|state|change|record [flags]; add -h for a command's flags"

var families = map[string]probe.Family{
	"run": probe.FirstApply, "values": probe.Arguments, "errors": probe.Errors, "state": probe.PriorState, "change": probe.Change,
}

var errDisagrees = errors.New("the comparison failed")

// command is a subcommand whose flags have been read.
type command interface {
	run(ctx context.Context, engines *oracle.Oracle, out io.Writer) error
}

func main() {
	err := execute(os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "difftest:", err)
	if errors.Is(err, errDisagrees) {
		os.Exit(1)
	}
	os.Exit(2)
}

func execute(args []string) (err error) {
	chosen, err := parse(args)
	if err != nil {
		return err
	}
	if err := oracle.Isolate(); err != nil {
		return err
	}
	engines, err := oracle.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return chosen.run(ctx, engines, os.Stdout)
}

func parse(args []string) (command, error) {
	if len(args) == 0 {
		return nil, errors.New(usage)
	}
	flags := flag.NewFlagSet("difftest "+args[0], flag.ExitOnError)
	if family, found := families[args[0]]; found {
		return parseCampaign(flags, family, args)
	}
	if args[0] == "record" {
		return parseRecorder(flags, args[1:])
	}
	return nil, errors.New(usage)
}

func parseCampaign(flags *flag.FlagSet, family probe.Family, args []string) (command, error) {
	c := &campaign{family: family, batch: probesPerPlan}
	flags.StringVar(&c.binary, "binary", "", "the tfknown-ls `executable`; without one, only plan")
	flags.Uint64Var(&c.seed, "seed", 1, "selects the probes")
	flags.StringVar(&c.cache, "cache", "", "keep the engines' answers in this `folder`")
	flags.IntVar(&c.show, "show", 20, "print at most this many disagreements, shortest first")
	flags.StringVar(&c.shrinkTo, "shrink", "", "shrink each printed disagreement, and save it as a case in this `folder`")
	flags.Float64Var(&c.minFound, "min-found", 99.5, "fail if less than this `percentage` of real failures is found")
	flags.IntVar(&c.jobs, "jobs", runtime.NumCPU(), "plans to run at once")
	engines := flags.String("engines", strings.Join(oracle.Engines, ","), "the engines, which take the configurations in turn")
	rounds := 0
	if family.HasPrior() {
		c.batch = probesPerRound
		flags.IntVar(&rounds, "rounds", 50, "how many times to apply, change and plan")
	} else {
		flags.IntVar(&c.probes, "probes", 1000, "how many probes to generate")
	}
	if err := flags.Parse(args[1:]); err != nil {
		return nil, err
	}
	c.probes += rounds * probesPerRound
	c.engines = strings.Split(*engines, ",")
	if flags.NArg() > 0 || c.probes < 1 || c.jobs < 1 || c.show < 0 {
		return nil, fmt.Errorf("%s takes only flags, and positive numbers", args[0])
	}
	return c, nil
}

func parseRecorder(flags *flag.FlagSet, args []string) (command, error) {
	r := &recorder{}
	flags.BoolVar(&r.write, "write", false, "save the outcomes, instead of failing where they differ")
	flags.IntVar(&r.jobs, "jobs", runtime.NumCPU(), "plans to run at once")
	engines := flags.String("engines", "", "the engines to plan with (default: those that a case records, else all)")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *engines != "" {
		r.engines = strings.Split(*engines, ",")
	}
	if r.paths = flags.Args(); len(r.paths) == 0 || r.jobs < 1 {
		return nil, errors.New("record needs case files or folders, and at least one job")
	}
	return r, nil
}
