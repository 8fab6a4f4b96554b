package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// scope is what a command is to analyse.
type scope struct {
	snapshot *workspace.Snapshot
	// dirs are the folders to analyse, and roots their environments, once findRoots has run.
	dirs  []string
	roots []unit.Root
	// possibleReaders are other folders, whose roots may read one of the data files and folders in paths.
	possibleReaders, paths []string
	// isOnTrial has their roots, once addPossibleReaders has run.
	isOnTrial map[unit.Root]bool
	// index is nil where the root was named, and nothing was searched. callers covers the working directory too.
	index, callers *workspace.Index
	// settings are the files that govern the roots.
	settings []*settings.Settings
	// unreadable has a finding for each folder that could not be searched.
	unreadable []diag.Finding
}

// findScope turns the flags and paths into roots.
func (p *Process) findScope(ctx context.Context, flags *planFlags, names []string) (*scope, error) {
	snapshot, err := p.newSnapshot(flags)
	if err != nil {
		return nil, err
	}
	found, err := p.findFolders(ctx, snapshot, flags.root, names)
	if err != nil {
		return nil, err
	}
	if err := found.checkSince(flags.since); err != nil {
		return nil, err
	}
	return found, found.findRoots()
}

func (p *Process) newSnapshot(flags *planFlags) (*workspace.Snapshot, error) {
	options, err := p.planOptions(flags)
	options.Brief = flags.brief
	return workspace.New(options), err
}

// findFolders parses nothing. A folder stands for all that is under it, and any path for the roots that read it.
func (p *Process) findFolders(
	ctx context.Context, snapshot *workspace.Snapshot, root string, names []string,
) (*scope, error) {
	switch {
	case root != "" && len(names) > 0:
		return nil, errors.New("--root names the one folder to analyse, so it takes no PATH")
	case root != "":
		return p.rootScope(snapshot, root)
	case len(names) == 0:
		names = []string{"."}
	}
	return p.pathScope(ctx, snapshot, names)
}

func (s *scope) candidates() []string { return slices.Concat(s.dirs, s.possibleReaders) }

// findRoots lists the environments of the folders, and checks that the flags fit them.
func (s *scope) findRoots() error {
	found := make([][]unit.Root, len(s.dirs))
	parallel.For(len(s.dirs), func(i int) { found[i] = s.rootsAt(s.dirs[i]) })
	s.roots = slices.Concat(found...)
	return s.applyInputs()
}

func (s *scope) rootsAt(dir string) []unit.Root {
	switch {
	case s.index == nil:
		return s.snapshot.RootsAt(dir)
	case s.index.Has(dir):
		return s.index.RootsIn(dir)
	}
	return s.callers.RootsIn(dir)
}

// addPossibleReaders adds the roots that only their analysis can tell from those that read no PATH.
func (s *scope) addPossibleReaders() {
	s.isOnTrial = map[unit.Root]bool{}
	environment := s.snapshot.Options().Inputs.Environment
	for _, dir := range s.possibleReaders {
		for _, root := range s.rootsAt(dir) {
			if environment == "" || root.Environment == "" || root.Environment == environment {
				s.roots = append(s.roots, root)
				s.isOnTrial[root] = true
			}
		}
	}
}

// readsNoPath reports whether a possible reader turns out to be none.
func (s *scope) readsNoPath(result *workspace.Analysis) bool {
	root := result.Root
	if !s.isOnTrial[root] {
		return false
	}
	return !slices.ContainsFunc(s.paths, func(path string) bool {
		// A var file that the settings give to one environment does not stand for the others.
		chosen := s.snapshot.Settings(root.Dir)
		namesPath := func(environment settings.Environment) bool { return environment.Names(path) }
		if declared := chosen.Roots[root.Dir]; declared != nil && slices.ContainsFunc(declared.Environments, namesPath) {
			return namesPath(chosen.Environment(root.Dir, root.Environment))
		}
		return result.ReadWithin(path)
	})
}

var errNoRepository = errors.New("not in a git repository")

// checkSince refuses a revision that the repository of any root lacks.
func (s *scope) checkSince(since string) error {
	if since == "" || since == git.None {
		return nil
	}
	for _, dir := range s.dirs {
		switch base := s.snapshot.Base(dir); {
		case base == nil:
			return fmt.Errorf("--since: %s is %w", dir, errNoRepository)
		case base.Err != nil:
			return fmt.Errorf("--since: %w", base.Err)
		}
	}
	return nil
}

func (p *Process) rootScope(snapshot *workspace.Snapshot, name string) (*scope, error) {
	dir, info, err := p.stat(name)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a folder", name)
	}
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	options := snapshot.Options()
	options.Roots, options.Folders, options.BarePlan = []string{dir}, []string{dir}, true
	snapshot = snapshot.WithOptions(options)
	if !snapshot.Loader().Scan(dir).IsModule {
		return nil, fmt.Errorf("--root: %s has no readable .tf, .tofu or Terragrunt files", name)
	}
	return &scope{snapshot: snapshot, dirs: []string{dir}, settings: []*settings.Settings{snapshot.Settings(dir)}}, nil
}

// describesOnePlan reports whether the user has given values or a state, which are meant for certain roots.
func describesOnePlan(options unit.Options) bool {
	return len(options.Inputs.Values)+len(options.PlanArguments.Values) > 0 || options.Inputs.HasState()
}

// applyInputs checks that the flags which describe one plan fit the roots that were found.
func (s *scope) applyInputs() error {
	options := s.snapshot.Options()
	inputs := options.Inputs
	if inputs.Environment != "" {
		if !slices.ContainsFunc(s.roots, func(root unit.Root) bool { return root.Environment == inputs.Environment }) {
			return fmt.Errorf("--environment: no root here has an environment named %q, as a variables file or in %s",
				inputs.Environment, settings.FileName)
		}
		s.roots = slices.DeleteFunc(s.roots, func(root unit.Root) bool {
			return root.Environment != "" && root.Environment != inputs.Environment
		})
	}
	if !describesOnePlan(options) {
		return nil
	}
	hasState := inputs.HasState()
	if len(s.roots) == 1 {
		// Whoever gives a lone folder values or a state means to plan it.
		options.Roots = []string{s.roots[0].Dir}
		s.snapshot = s.snapshot.WithOptions(options)
	}
	for _, value := range inputs.Values {
		mayDeclare := func(root unit.Root) bool { return s.mayDeclare(root, value.Name) }
		if value.Name != "" && len(s.roots) > 0 && !slices.ContainsFunc(s.roots, mayDeclare) {
			return fmt.Errorf("--var: no root here declares a variable named %q", value.Name)
		}
	}
	planned := 0
	for i := 0; i < len(s.roots) && hasState; i++ {
		if target, err := s.snapshot.Target(s.roots[i]); err == nil && !target.Reusable {
			if planned++; planned > 1 {
				return errors.New("--state is the state of one root, and there are several here: " +
					"choose one with --root, and --environment if it has any")
			}
		}
	}
	return nil
}

func (s *scope) mayDeclare(root unit.Root, variable string) bool {
	target, err := s.snapshot.Target(root)
	return err != nil || target.Module.Variables[variable] != nil || len(target.Module.Problems) > 0
}

// settingsError describes the first mistake in a settings file, if there is one.
func (s *scope) settingsError(name func(path string) string) error {
	for _, file := range s.settings {
		if err := firstProblem(s.snapshot.SettingsProblems(file), name); err != nil {
			return err
		}
	}
	return nil
}

func firstProblem(problems []config.Problem, name func(path string) string) error {
	if len(problems) == 0 {
		return nil
	}
	where := problems[0].Range
	return fmt.Errorf("%s:%d:%d: %s", name(where.Filename), where.Start.Line, where.Start.Column, problems[0].Message)
}
