package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// Analysis is the outcome for one root. It is immutable and keeps no syntax tree alive.
type Analysis struct {
	Root  unit.Root
	Setup unit.Setup
	// Findings are sorted, with suppression comments, severities and excludes applied.
	Findings []diag.Finding
	Sites    []diag.Site
	// Reached has the folders of the modules that were analysed.
	Reached map[string]bool
	// Steps is the work that evaluation took.
	Steps int
	// Judged counts the sites whose verdicts were not kept from an earlier analysis.
	Judged int
	// Suppressed counts the findings that comments silenced, Excluded those that settings did.
	Suppressed, Excluded int
	// Unusable lists the variables files and states that the user named, and that cannot be read.
	Unusable []config.Problem
	// Crash holds the cause and stack of a panic, which Findings reports as a not-analysed warning.
	Crash string

	reads  *files.Reads
	broken map[hcl.Range]bool
	// hasBase means that the analyser compared the plan with that of a base revision.
	hasBase bool
	// record is what Reanalyze starts from. It may be nil.
	record *analysis.Record
}

// Analyze predicts the plan of a root. What cannot be read, and a panic, become not-analysed
// findings, so it fails only when ctx ends.
func (s *Snapshot) Analyze(ctx context.Context, root unit.Root) (*Analysis, error) {
	return s.analyze(ctx, root, analysis.Analyze)
}

// Reanalyze returns what Analyze would, but judges only the sites that read something which has
// changed since previous. That is nil, or an analysis of the root in any snapshot.
func (s *Snapshot) Reanalyze(ctx context.Context, root unit.Root, previous *Analysis) (*Analysis, error) {
	var record *analysis.Record
	if previous != nil {
		record = previous.record
	}
	return s.analyze(ctx, root, func(ctx context.Context, target *analysis.Target) (*analysis.Result, error) {
		return analysis.Reanalyze(ctx, target, record)
	})
}

type analyzer func(context.Context, *analysis.Target) (*analysis.Result, error)

func (s *Snapshot) analyze(ctx context.Context, root unit.Root, run analyzer) (*Analysis, error) {
	result := &Analysis{Root: root, reads: files.NewReads(), broken: map[hcl.Range]bool{}}
	loader := s.Loader()
	loader.Files = loader.Files.Recording(result.reads)
	var err error
	if result.Crash = parallel.Recovering(func() { err = result.fill(ctx, loader, run) }); result.Crash != "" {
		result.Findings = wholeRootSkipped(loader.Files, root,
			"This folder was not analysed because of a bug in tfknown-ls; other roots are not affected.")
		result.Findings[0].Severity = diag.Warning
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (a *Analysis) fill(ctx context.Context, loader unit.Loader, run analyzer) error {
	root := a.Root
	loaded, err := loader.Load(root)
	if lack, ok := errors.AsType[*unit.SourceError](err); ok {
		if a.Findings = a.skipped(lack.Skipped); lack.IsRemote {
			a.Findings[0].Fetchable, a.Setup.MissingModules = true, 1
		}
		return nil
	} else if errors.Is(err, unit.ErrNoConfiguration) || files.IsMissing(err) {
		if slices.ContainsFunc(loader.Files.FileNames(root.Dir), config.IsConfigFile) {
			a.Findings = wholeRootSkipped(loader.Files, root,
				"This folder has only .tofu files, which Terraform does not read: choose an OpenTofu engine.")
		}
		return nil
	} else if err != nil {
		a.Findings = wholeRootSkipped(loader.Files, root, fmt.Sprintf("This folder cannot be read: %v.", err))
		return nil
	}
	a.Setup, a.hasBase = loaded.Setup, loaded.Target.Base != nil
	raw, err := run(ctx, &loaded.Target)
	if err != nil {
		return err
	}
	findings := slices.Concat(raw.Findings, a.skipped(loaded.Skipped))
	findings = loaded.Finish(findings, raw.Sites)
	for _, module := range loaded.Tree {
		for _, problem := range module.Problems {
			a.broken[problem.Range] = true
		}
	}
	a.Sites, a.Steps, a.Judged, a.record = raw.Sites, raw.Steps, raw.Judged, raw.Record
	a.Reached = raw.Reached
	a.filter(loaded, SortFindings(findings))
	return nil
}

// skipped makes findings of what could not be read.
func (a *Analysis) skipped(all []unit.Skipped) []diag.Finding {
	var findings []diag.Finding
	for _, skipped := range all {
		finding := NotAnalysed(a.Root.Dir, skipped.Problem)
		finding.Severity = skipped.Severity
		if findings = append(findings, finding); skipped.Named {
			a.Unusable = append(a.Unusable, skipped.Problem)
		}
		if skipped.IsSyntaxError {
			a.broken[skipped.Range] = true
		}
	}
	return findings
}

// AnalyzeOnce is Analyze for a caller that will ask for Fixes: the snapshot keeps the analysis,
// and proves fixes against it instead of making another.
func (s *Snapshot) AnalyzeOnce(ctx context.Context, root unit.Root) (*Analysis, error) {
	return s.baseline(ctx, root)
}

// Forget frees what AnalyzeOnce has kept. A proof that needs the root analyses it again.
func (s *Snapshot) Forget(root unit.Root) { s.proofs.baselines.byKey.Delete(root) }

// Target gathers all that a plan of a root would see. Findings of analysis.Analyze on it are as
// yet untouched by suppression comments and settings.
func (s *Snapshot) Target(root unit.Root) (*analysis.Target, error) {
	loaded, err := s.Loader().Load(root)
	if err != nil {
		return nil, err
	}
	return &loaded.Target, nil
}

// Inspect describes what is at a byte offset of a file, as one root uses it.
func (s *Snapshot) Inspect(ctx context.Context, root unit.Root, path string, offset int) ([]diag.Insight, error) {
	loaded, err := s.Loader().Load(root)
	if err != nil {
		return nil, err
	}
	return loaded.Inspect(ctx, path, offset)
}

// Paths lists the files and folders that the analysis read or found missing.
func (a *Analysis) Paths() []string { return a.reads.Paths() }

// PathsOf is Paths for several analyses together.
func PathsOf(analyses []*Analysis) []string {
	records := make([]*files.Reads, len(analyses))
	for i, a := range analyses {
		records[i] = a.reads
	}
	return files.PathsOf(records)
}

// Read reports whether this very path was looked at.
func (a *Analysis) Read(path string) bool { return a.reads.Has(path) }

// ReadWithin reports whether this file, or anything in this folder, was looked at.
func (a *Analysis) ReadWithin(path string) bool {
	isWithin := func(read string) bool { return files.Within(path, read) && a.Read(read) }
	return a.Read(path) || slices.ContainsFunc(a.Paths(), isWithin)
}

// DependsOn reports whether creating, changing or deleting a file or folder may change the analysis.
func (a *Analysis) DependsOn(path string) bool { return a.reads.DependsOn(path) }

// IsSyntaxError reports whether a finding is about a configuration file that could not be parsed.
func (a *Analysis) IsSyntaxError(finding diag.Finding) bool {
	return finding.Code == diag.NotAnalysed && (a.broken[finding.Range] || a.broken[finding.Sink])
}

// NotAnalysed is the finding for something that a root's analysis could not read.
func NotAnalysed(root string, problem config.Problem) diag.Finding {
	return diag.Finding{
		Code: diag.NotAnalysed, Severity: diag.Info, Message: problem.Message,
		Root: root, Range: problem.Range, Sink: problem.Range,
	}
}

func wholeRootSkipped(view files.View, root unit.Root, message string) []diag.Finding {
	path := root.Dir
	names := view.FileNames(root.Dir)
	if i := slices.IndexFunc(names, config.IsConfigFile); i >= 0 {
		path = filepath.Join(root.Dir, names[i])
	}
	return []diag.Finding{NotAnalysed(root.Dir, config.Problem{Range: source.StartOf(path), Message: message})}
}

// filter applies the user's choices of what to hear about.
func (a *Analysis) filter(loaded *unit.Unit, findings []diag.Finding) {
	comments := suppressor{file: loaded.Source, files: map[string]*suppressions{}}
	chosen := loaded.Settings()
	// A root that is analysed despite an exclude was asked for by name.
	useExcludes := !chosen.Excludes(a.Root.Dir)
	for _, finding := range findings {
		if severity, found := chosen.Severities[finding.Code]; found {
			finding.Severity = severity
		}
		if finding.Severity == settings.Off || useExcludes && chosen.Excludes(finding.Range.Filename) {
			a.Excluded++
			continue
		}
		if comments.suppresses(finding) {
			a.Suppressed++
			continue
		}
		if a.Root.Environment != "" && finding.FailsPlan() {
			finding.Environments = []string{a.Root.Environment}
		}
		a.Findings = append(a.Findings, finding)
	}
	// The copy sheds spare capacity, which adds up over the roots of a monorepo.
	a.Findings = slices.Clone(SortFindings(a.Findings))
}
