package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
)

// Analysis is the outcome for one root. It is immutable and keeps no syntax tree alive.
type Analysis struct {
	Root  Root
	Setup Setup
	// Findings are sorted, with suppression comments, severities and excludes applied.
	Findings []diag.Finding
	Sites    []diag.Site
	// Steps is the work that evaluation took.
	Steps int
	// Suppressed counts the findings that comments silenced, Excluded those that settings did.
	Suppressed, Excluded int
	// Crash holds the cause and stack of a panic, which Findings reports as not-analysed.
	Crash string

	reads  map[string]interest
	broken map[hcl.Range]bool
}

// Analyze predicts the plan of a root. What cannot be read, and a panic, become not-analysed
// findings, so it fails only when ctx ends.
func (s *Snapshot) Analyze(ctx context.Context, root Root) (*Analysis, error) {
	result := &Analysis{Root: root, reads: map[string]interest{}, broken: map[hcl.Range]bool{}}
	v := view{s, &readSet{paths: result.reads}}
	var err error
	if result.Crash = Recovering(func() { err = v.analyze(ctx, result) }); result.Crash != "" {
		result.Findings = v.wholeRootSkipped(root, "This folder was not analysed because of a bug in tfknown-ls; other roots are not affected.")
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (v view) analyze(ctx context.Context, result *Analysis) error {
	root := result.Root
	loaded, err := v.loadRoot(root)
	if errors.Is(err, errNoConfiguration) || isMissing(err) {
		if slices.ContainsFunc(v.fileNames(root.Dir), IsConfigFile) {
			result.Findings = v.wholeRootSkipped(root, "This folder has only .tofu files, which Terraform does not read: choose an OpenTofu engine.")
		}
		return nil
	} else if err != nil {
		result.Findings = v.wholeRootSkipped(root, fmt.Sprintf("This folder cannot be read: %v.", err))
		return nil
	}
	result.Setup = loaded.setup
	raw, err := analysis.Analyze(ctx, &loaded.target)
	if err != nil {
		return err
	}
	findings := slices.Concat(raw.Findings, loaded.checkLock())
	for _, problem := range loaded.problems {
		findings = append(findings, NotAnalysed(root.Dir, problem))
	}
	for _, module := range loaded.tree {
		for _, problem := range module.Problems {
			result.broken[problem.Range] = true
		}
	}
	result.Sites, result.Steps = raw.Sites, raw.Steps
	loaded.filter(result, SortFindings(findings))
	return nil
}

// AnalyzeOnce is Analyze for a caller that will ask for Fixes: the snapshot keeps the analysis,
// and proves fixes against it instead of making another.
func (s *Snapshot) AnalyzeOnce(ctx context.Context, root Root) (*Analysis, error) {
	return s.baseline(ctx, root)
}

// Inspect describes what is at a byte offset of a file, as one root uses it.
func (s *Snapshot) Inspect(ctx context.Context, root Root, path string, offset int) ([]diag.Insight, error) {
	target, err := s.Target(root)
	if err != nil {
		return nil, err
	}
	return analysis.Inspect(ctx, target, path, offset)
}

// Paths lists the files and folders that the analysis read or found missing. DependsOn is the
// whole test of a change: it also allows for new entries of these folders.
func (a *Analysis) Paths() []string { return slices.Sorted(maps.Keys(a.reads)) }

// Read reports whether this very path was looked at. For an edit of a file that exists, that is
// all that matters.
func (a *Analysis) Read(path string) bool { return a.reads[path] != 0 }

// DependsOn reports whether creating, changing or deleting a file or folder may change the analysis.
func (a *Analysis) DependsOn(path string) bool {
	if a.Read(path) || a.reads[filepath.Dir(path)]&inEntries != 0 {
		return true
	}
	for dir := range ancestors(path) {
		if a.reads[dir]&inAllBelow != 0 || a.reads[dir]&inVersionFiles != 0 && mayHoldVersions(dir, path) {
			return true
		}
	}
	for read := range a.reads {
		if within(path, read) {
			return true
		}
	}
	return false
}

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

func (v view) wholeRootSkipped(root Root, message string) []diag.Finding {
	path := root.Dir
	names := v.fileNames(root.Dir)
	if i := slices.IndexFunc(names, IsConfigFile); i >= 0 {
		path = filepath.Join(root.Dir, names[i])
	}
	return []diag.Finding{NotAnalysed(root.Dir, config.Problem{Range: StartOf(path), Message: message})}
}

// filter applies the user's choices of what to hear about.
func (r *loadedRoot) filter(result *Analysis, findings []diag.Finding) {
	comments := suppressor{file: r.source, files: map[string]*suppressions{}}
	// A root that is analysed despite an exclude was asked for by name.
	useExcludes := !r.settings.excludes(r.root)
	for _, finding := range findings {
		if severity, found := r.settings.Severities[finding.Code]; found {
			finding.Severity = severity
		}
		if finding.Severity == Off || useExcludes && r.settings.excludes(finding.Range.Filename) {
			result.Excluded++
			continue
		}
		if comments.suppresses(finding) {
			result.Suppressed++
			continue
		}
		if name := r.environment.Name; name != "" && IsPlanFailure(finding.Code) {
			finding.Message = fmt.Sprintf("In environment %s: %s", name, finding.Message)
		}
		result.Findings = append(result.Findings, finding)
	}
	// The copy sheds spare capacity, which adds up over the roots of a monorepo.
	result.Findings = slices.Clone(SortFindings(result.Findings))
}
