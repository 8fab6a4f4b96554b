package unit

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/terragrunt"
)

// terragruntReader reads units as the analysis of a root may.
func (s *sources) terragruntReader() *terragrunt.Reader {
	reader := &terragrunt.Reader{
		Files: s.Files, Cache: &s.Cache.Shared, Sources: unitFiles{s.workDir},
		Exact: s.Options.BarePlan, FirstApply: s.Options.FirstApply || s.settings.FirstApply,
	}
	if !s.Options.Restricted {
		reader.Environ = s.Options.Environ
	}
	return reader
}

// unitFiles is what the functions in a Terragrunt file see.
type unitFiles struct{ *workDir }

// Callee implements graph.Loader.
func (unitFiles) Callee(*config.Module, *config.Block, string) (*config.Module, error) {
	return nil, errors.ErrUnsupported
}

func hasUnitFile(view files.View, dir string) bool {
	return slices.ContainsFunc(view.FileNames(dir), terragrunt.IsUnitFile)
}

var errNotFetched = fmt.Errorf("its source is not downloaded: %w, or map it to a local checkout in %s",
	graph.ErrNotFetched, settings.FileName)

func newSourceError(at terragrunt.Source, err error) *SourceError {
	skipped := note(at.Range, "This unit was not analysed. The reason is that %v.", err)
	if errors.Is(err, graph.ErrDownloadFailed) {
		skipped.Severity = diag.Warning
	}
	return &SourceError{[]Skipped{skipped}, errors.Is(err, errNotFetched)}
}

// openTerragrunt makes the root a Terragrunt unit, if it is one.
func (c *rootCode) openTerragrunt() error {
	s := c.sources
	at, skipped, err := s.locateUnit()
	if at == nil {
		return err
	}
	c.skipped, c.terragrunt = append(c.skipped, skipped...), s.terragruntReader().Open(*at)
	if where, isExcluded := c.terragrunt.Exclusion(); isExcluded {
		return &SourceError{Skipped: []Skipped{note(where, "This unit was not analysed: Terragrunt does not plan it.")}}
	}
	c.arguments = c.terragrunt.Arguments()
	if where := c.arguments.Narrowed; !where.Empty() {
		const why = "its extra_arguments limit the plan, with a flag such as -target"
		return &SourceError{Skipped: []Skipped{note(where, "This unit was not analysed. The reason is that %s.", why)}}
	}
	dir, written := at.Home, c.terragrunt.Source()
	if written.Range.Filename != "" {
		dir, err = s.findSource(at.Dir, written)
		if err != nil && at.Home != at.Dir {
			// A stack may adapt a relative source to where it puts the unit.
			dir, err = s.findSource(at.Home, written)
		}
		if err != nil {
			return newSourceError(written, err)
		}
		s.isRemoteSource = !slices.Contains(s.localSources(*at, written), dir)
	} else if len(c.terragrunt.Problems) > 0 && !slices.ContainsFunc(s.Files.FileNames(dir), config.IsConfigFile) {
		return &SourceError{Skipped: terragruntProblems(c.terragrunt.Problems)}
	}
	// The unit goes on reading the files as they are in the workspace.
	s.workDir = &workDir{
		view: s.Files, options: s.Options, dir: dir, unitDir: at.Home,
		sourceTop: topOfSource(dir, written), copyTop: filepath.Join(at.Dir, copyFolder),
		isSourceFiltered: !s.isRemoteSource, rules: c.terragrunt.CopyRules(),
	}
	s.generate(c.terragrunt.Generated())
	s.Files, s.Found = s.view, nil
	return nil
}

// topOfSource returns the folder that a source names before its //, given the one that it names as a whole.
func topOfSource(dir string, written terragrunt.Source) string {
	for _, candidate := range written.Candidates {
		candidate, _, _ = strings.Cut(candidate, "?")
		if _, afterScheme, hasScheme := strings.Cut(candidate, "://"); hasScheme {
			candidate = afterScheme
		}
		_, subdir, _ := strings.Cut(candidate, "//")
		if top, isBelow := strings.CutSuffix(dir, filepath.Join(string(filepath.Separator), subdir)); isBelow && top != "" {
			return top
		}
	}
	return dir
}

// locateUnit returns nil for a root that Terragrunt does not run. It also returns what cannot be read
// of the stack that the unit is in.
func (s *sources) locateUnit() (*terragrunt.Location, []Skipped, error) {
	names := s.Files.FileNames(s.root)
	isOnDisk := slices.ContainsFunc(names, terragrunt.IsUnitFile)
	// The stack file outranks what was once generated from it, but a bare plan does not read it.
	wasGenerated := strings.Contains(s.root, terragrunt.StackFolder) && !s.Options.BarePlan
	if len(names) == 0 || slices.Contains(names, terragrunt.StackFile) || wasGenerated {
		for dir := range files.Ancestors(s.root) {
			members, problems := s.stack(dir)
			i := slices.IndexFunc(members, func(member terragrunt.Member) bool { return member.Dir == s.root })
			switch {
			case i >= 0 && members[i].Err != nil:
				return nil, nil, newSourceError(members[i].Source, members[i].Err)
			case i >= 0:
				return &members[i].Location, terragruntProblems(problems), nil
			case dir == s.root && len(problems) > 0 && !isOnDisk:
				return nil, nil, &SourceError{Skipped: terragruntProblems(problems)}
			}
		}
	}
	if !isOnDisk {
		return nil, nil, nil
	}
	return &terragrunt.Location{Dir: s.root, Home: s.root}, nil, nil
}

func (s *sources) stack(dir string) ([]terragrunt.Member, []terragrunt.Problem) {
	if !s.Files.Exists(filepath.Join(dir, terragrunt.StackFile)) {
		return nil, nil
	}
	return s.terragruntReader().Stack(dir, s.findSource)
}

func terragruntProblems(problems []terragrunt.Problem) []Skipped {
	skipped := make([]Skipped, len(problems))
	for i, problem := range problems {
		problem.Message += ", so what Terragrunt gives the plan is not known."
		skipped[i] = Skipped{Problem: problem.Problem, Severity: diag.Warning, IsSyntaxError: true}
		if problem.IsUnseen {
			skipped[i] = Skipped{Problem: problem.Problem, Severity: diag.Info}
		}
	}
	return skipped
}

// isPath tells a source on this machine from one that Terragrunt downloads.
func isPath(written string) bool {
	return written == "." || written == ".." || config.IsLocalSource(written) || filepath.IsAbs(filepath.FromSlash(written))
}

// localSources lists the folders on this machine that a source may name.
func (s *sources) localSources(at terragrunt.Location, source terragrunt.Source) []string {
	var dirs []string
	for _, written := range source.Candidates {
		written, _, _ = strings.Cut(strings.TrimPrefix(written, "file://"), "?")
		for _, from := range slices.Compact([]string{at.Dir, at.Home}) {
			// Terragrunt also takes a path without a leading dot, if there is such a folder.
			dir := s.Files.Follow(from, written)
			if (isPath(written) || !strings.Contains(written, ":")) && s.Files.Exists(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// findSource returns the folder of a source that is written in dir. Where the environment chooses
// between a local and a remote one, it takes the local one: that is the code under review.
func (s *sources) findSource(dir string, source terragrunt.Source) (string, error) {
	if dirs := s.localSources(terragrunt.Location{Dir: dir, Home: dir}, source); len(dirs) > 0 {
		return dirs[0], nil
	}
	switch {
	case len(source.Candidates) == 0:
		return "", errors.New("its source depends on something out of sight, such as an environment variable that is not set here")
	case isPath(source.Candidates[0]):
		return "", errors.New("the folder that its source names does not exist")
	}
	if checkout, found := s.settings.Checkout(strings.TrimLeft(strings.TrimPrefix(source.Candidates[0], "tfr:"), "/")); found {
		return checkout, nil
	}
	dir, err := s.terragruntSourceDir(source.Candidates[0], source.Range)
	switch {
	case errors.Is(err, graph.ErrNotFetched):
		return "", errNotFetched
	case errors.Is(err, errNotInstalled):
		return "", fmt.Errorf("%w: map its source to a local checkout in %s", modcache.ErrUnsupported, settings.FileName)
	}
	return dir, err
}
