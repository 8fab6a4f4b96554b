package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// scope is what a command is to analyse.
type scope struct {
	snapshot *workspace.Snapshot
	roots    []unit.Root
	// index is nil where the root was named, and nothing was searched.
	index *workspace.Index
	// settings are the files that govern the roots.
	settings []*settings.Settings
	// unreadable has a finding for each folder that could not be searched.
	unreadable []diag.Finding
}

// findScope turns the flags and paths into roots. A folder stands for all that is under it, and a
// file for the roots that reach it.
func (p *Process) findScope(ctx context.Context, flags *planFlags, names []string) (*scope, error) {
	options, err := p.planOptions(flags)
	if err != nil {
		return nil, err
	}
	options.Brief = flags.brief
	var found *scope
	switch {
	case flags.root != "" && len(names) > 0:
		return nil, errors.New("--root names the one folder to analyse, so it takes no PATH")
	case flags.root != "":
		found, err = p.rootScope(options, flags.root)
	case len(names) == 0:
		found, err = p.pathScope(ctx, options, []string{"."})
	default:
		found, err = p.pathScope(ctx, options, names)
	}
	if err != nil {
		return nil, err
	}
	if err := found.checkSince(flags.since); err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	return found, found.applyInputs()
}

// checkSince refuses a revision that the repository of any root lacks.
func (s *scope) checkSince(since string) error {
	if since == "" || since == git.None {
		return nil
	}
	for _, root := range s.roots {
		switch base := s.snapshot.Loader().Base(root.Dir); {
		case base == nil:
			return fmt.Errorf("%s is not in a git repository", root.Dir)
		case base.Err != nil:
			return base.Err
		}
	}
	return nil
}

func (p *Process) rootScope(options unit.Options, name string) (*scope, error) {
	dir, info, err := p.stat(name)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a folder", name)
	}
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	options.Roots, options.Folders, options.BarePlan = []string{dir}, []string{dir}, true
	snapshot := workspace.New(options)
	if !snapshot.Loader().Scan(dir).IsModule {
		return nil, fmt.Errorf("--root: %s has no readable .tf, .tofu or Terragrunt files", name)
	}
	return &scope{snapshot: snapshot, roots: snapshot.RootsAt(dir), settings: []*settings.Settings{snapshot.Settings(dir)}}, nil
}

func (p *Process) pathScope(ctx context.Context, options unit.Options, names []string) (*scope, error) {
	var folders, files []string
	for _, name := range names {
		path, info, err := p.stat(name)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			folders = append(folders, path)
		case filepath.Base(path) == settings.FileName:
			folders = append(folders, filepath.Dir(path))
		default:
			files = append(files, path)
		}
	}
	snapshot := workspace.New(options)
	options.Folders = slices.Clone(folders)
	for _, file := range files {
		// Callers are looked for under the working directory, which for a commit hook is the repository.
		if contains(p.Dir, file) || snapshot.Loader().Scan(p.Dir).IsModule {
			options.Folders = append(options.Folders, p.Dir)
		}
		if !contains(p.Dir, file) {
			options.Folders = append(options.Folders, filepath.Dir(file))
		}
	}
	slices.Sort(options.Folders)
	options.Folders = slices.Compact(options.Folders)

	found := &scope{snapshot: snapshot.WithOptions(options)}
	index, err := found.snapshot.Index(ctx)
	if err != nil {
		return nil, err
	}
	found.index, found.settings = index, index.Settings
	isInFolders := func(dir string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return contains(folder, dir) })
	}
	reaching := map[unit.Root]bool{}
	for _, file := range files {
		for _, root := range found.rootsUsing(index, file) {
			reaching[root] = true
		}
	}
	for _, root := range index.Roots() {
		if reaching[root] || isInFolders(root.Dir) {
			found.roots = append(found.roots, root)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(index.Unreadable)) {
		message := fmt.Sprintf("This folder cannot be searched: %v.", index.Unreadable[dir])
		if slices.Contains(folders, dir) {
			return nil, fmt.Errorf("%s cannot be searched: %w", dir, index.Unreadable[dir])
		} else if isInFolders(dir) {
			found.unreadable = append(found.unreadable, workspace.NotAnalysed(dir, config.Problem{Range: source.StartOf(dir), Message: message}))
		}
	}
	return found, nil
}

// rootsUsing lists the roots that reach a file's module, or whose settings name the file.
func (s *scope) rootsUsing(index *workspace.Index, file string) []unit.Root {
	if s.snapshot.Skips(file) {
		return nil
	}
	// A variables file or a template may lie in a folder below its module.
	roots := index.RootsReaching(slices.Concat(index.Sharing(file), index.Including(file), []string{index.Owner(file)})...)
	for _, root := range index.Roots() {
		if !config.IsConfigFile(file) && s.snapshot.Settings(root.Dir).Environment(root.Dir, root.Environment).Names(file) {
			roots = append(roots, root)
		}
	}
	return roots
}

// applyInputs checks that the flags which describe one plan fit the roots that were found.
func (s *scope) applyInputs() error {
	options := s.snapshot.Options()
	inputs := options.Inputs
	if inputs.Environment != "" {
		if !slices.ContainsFunc(s.roots, func(root unit.Root) bool { return root.Environment == inputs.Environment }) {
			return fmt.Errorf("--environment: no root here has an environment named %q, as a variables file or in %s", inputs.Environment, settings.FileName)
		}
		s.roots = slices.DeleteFunc(s.roots, func(root unit.Root) bool {
			return root.Environment != "" && root.Environment != inputs.Environment
		})
	}
	hasState := inputs.HasState()
	if len(inputs.Values)+len(options.PlanArguments.Values) == 0 && !hasState {
		return nil
	}
	if len(s.roots) == 1 {
		// Whoever gives a lone folder values or a state means to plan it.
		options.Roots = []string{s.roots[0].Dir}
		s.snapshot = s.snapshot.WithOptions(options)
	}
	for _, value := range inputs.Values {
		if value.Name != "" && len(s.roots) > 0 && !slices.ContainsFunc(s.roots, func(root unit.Root) bool { return s.mayDeclare(root, value.Name) }) {
			return fmt.Errorf("--var: no root here declares a variable named %q", value.Name)
		}
	}
	planned := 0
	for i := 0; i < len(s.roots) && hasState; i++ {
		if target, err := s.snapshot.Target(s.roots[i]); err == nil && !target.Reusable {
			if planned++; planned > 1 {
				return errors.New("--state is the state of one root, and there are several here: choose one with --root, and --environment if it has any")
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
