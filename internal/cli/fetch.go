package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"tfknown-ls/internal/fetch"
	"tfknown-ls/internal/report"
)

const fetchUsage = `Usage: tfknown-ls fetch [flags] [PATH...]

Downloads the remote modules that the roots under PATH (default .) call, so that
check and the editor see inside them without init. They go into one cache:
$TFKNOWN_CACHE_DIR, or else tfknown-ls in your cache folder.

Each run looks again at version ranges and git branches. Exact versions, tags,
commits and archives are downloaded once, and again if their copy is damaged.

Exit code: 0 all modules are there, 2 some are not.

Flags:
`

func (p *Process) fetch(ctx context.Context, arguments []string) error {
	var plan planFlags
	flags := pflag.NewFlagSet("fetch", pflag.ContinueOnError)
	refresh := flags.Bool("refresh", false, "download everything again, as after a tag was moved")
	newer := flags.Bool("newer", false, "also download the newest release of each module in which a plan fails")
	plan.register(flags)
	// The same arguments should serve fetch and check, though these change no module's source.
	for _, name := range []string{"state", "first-apply"} {
		flags.Lookup(name).Hidden = true
	}
	if err := p.parseFlags(flags, fetchUsage, arguments); err != nil {
		return err
	}
	found, err := p.findScope(ctx, &plan, flags.Args())
	if err == nil {
		err = found.settingsError((&report.Files{Dir: p.Dir}).Name)
	}
	if err != nil {
		return err
	}
	missing, err := p.fetchWith(ctx, found, fetch.Options{Refresh: *refresh, Newer: *newer})
	if err == nil && missing > 0 {
		err = fmt.Errorf("%s could not be fetched", report.Count(missing, "module"))
	}
	return err
}

// fetchWith fills the cache for a scope, lets the scope see it, and tells what happened. It
// returns the number of modules that are still missing.
func (p *Process) fetchWith(ctx context.Context, found *scope, options fetch.Options) (missing int, err error) {
	shown := p.startProgress("Fetched %d of %d modules")
	options.Environ, options.Dir = p.Environ, p.Dir
	options.Progress = func(done, total int) {
		shown.total.Store(int64(total))
		shown.done.Store(int64(done))
	}
	result, err := fetch.Modules(ctx, found.snapshot, found.roots, options)
	shown.stop()
	for _, note := range result.Notes {
		p.note("%s", note)
	}
	analysis := found.snapshot.Options()
	analysis.FailedDownloads = map[string]string{}
	for _, failure := range result.Failures {
		p.note("%s", failure)
		if !failure.HasOlderCopy {
			analysis.FailedDownloads[failure.Key] = failure.Cause + ". " + failure.Cure
			missing++
		}
	}
	if err != nil {
		return missing, err
	}
	found.snapshot = found.snapshot.WithOptions(analysis)
	if len(result.Changed) > 0 {
		found.snapshot = found.snapshot.Invalidate(result.Changed...)
	}
	switch {
	case result.Ready > 0:
		p.note("%s ready in %s (%d downloaded)", report.Count(result.Ready, "module"), analysis.ModuleCache, result.Downloaded)
	case missing == 0 && len(result.Notes) == 0:
		p.note("no remote module is needed by %s", report.Count(len(found.roots), "root"))
	}
	return missing, nil
}
