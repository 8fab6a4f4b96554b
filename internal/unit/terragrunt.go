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
		Files: s.Files, Cache: &s.Cache.Shared, Sources: s,
		Exact: s.Options.BarePlan, FirstApply: s.Options.FirstApply || s.settings.FirstApply,
	}
	if !s.Options.Restricted {
		reader.Environ = s.Options.Environ
	}
	return reader
}

func hasUnitFile(view files.View, dir string) bool {
	return slices.ContainsFunc(view.FileNames(dir), terragrunt.IsUnitFile)
}

var errNotFetched = fmt.Errorf("its source is not downloaded: %w, or map it to a local checkout in %s", graph.ErrNotFetched, settings.FileName)

// SourceError means that the module of a Terragrunt unit is not at hand.
type SourceError struct {
	// Skipped says why, at the place where the user can act.
	Skipped []Skipped
	// IsRemote means that fetch may supply it.
	IsRemote bool
}

func (e *SourceError) Error() string { return e.Skipped[0].Message }

func newSourceError(at terragrunt.Source, err error) *SourceError {
	problem := config.Problem{Range: at.Range, Message: fmt.Sprintf("This unit was not analysed: %v.", err)}
	return &SourceError{[]Skipped{{Problem: problem, Severity: diag.Info}}, errors.Is(err, errNotFetched)}
}

// openTerragrunt makes the root a Terragrunt unit, if it is one.
func (u *Unit) openTerragrunt() error {
	at, err := u.locateUnit()
	if at == nil || err != nil {
		return err
	}
	u.terragrunt = u.terragruntReader().Open(*at)
	dir := at.Home
	if written := u.terragrunt.Source(); written.Range.Filename != "" {
		if dir, err = u.findSource(at.Dir, written); err != nil && at.Home != at.Dir {
			// A stack may adapt a relative source to where it puts the unit.
			dir, err = u.findSource(at.Home, written)
		}
		if err != nil {
			return newSourceError(written, err)
		}
		u.isRemoteSource = !slices.Contains(u.localSources(*at, written), dir)
	} else if len(u.terragrunt.Problems) > 0 && !slices.ContainsFunc(u.Files.FileNames(dir), config.IsConfigFile) {
		return &SourceError{Skipped: terragruntProblems(u.terragrunt.Problems)}
	}
	u.copy = &workingCopy{dir: dir, home: at.Home}
	u.generate(u.terragrunt.Generated())
	return nil
}

// locateUnit returns nil for a root that Terragrunt does not run.
func (u *Unit) locateUnit() (*terragrunt.Location, error) {
	names := u.Files.FileNames(u.root)
	isOnDisk := slices.ContainsFunc(names, terragrunt.IsUnitFile)
	// The stack file outranks what was once generated from it, but a bare plan does not read it.
	if len(names) == 0 || slices.Contains(names, terragrunt.StackFile) || strings.Contains(u.root, terragrunt.StackFolder) && !u.Options.BarePlan {
		for dir := range files.Ancestors(u.root) {
			members, problems := u.stack(dir)
			if i := slices.IndexFunc(members, func(member terragrunt.Member) bool { return member.Dir == u.root }); i >= 0 {
				if u.Skipped = append(u.Skipped, terragruntProblems(problems)...); members[i].Err != nil {
					return nil, newSourceError(members[i].Source, members[i].Err)
				}
				return &members[i].Location, nil
			}
			if dir == u.root && len(problems) > 0 && !isOnDisk {
				return nil, &SourceError{Skipped: terragruntProblems(problems)}
			}
		}
	}
	if !isOnDisk {
		return nil, nil
	}
	return &terragrunt.Location{Dir: u.root, Home: u.root}, nil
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
			if dir := s.Files.Follow(from, written); (isPath(written) || !strings.Contains(written, ":")) && s.Files.Exists(dir) {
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
	dir, err := s.remoteDir(source.Candidates[0], "", errNotInstalled)
	switch {
	case errors.Is(err, graph.ErrNotFetched):
		return "", errNotFetched
	case errors.Is(err, errNotInstalled):
		return "", fmt.Errorf("%w: map its source to a local checkout in %s", modcache.ErrUnsupported, settings.FileName)
	}
	return dir, err
}
