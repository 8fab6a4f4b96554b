package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// statusParams has a file, or else the folder of a root.
type statusParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Root         uri.URI                         `json:"root"`
}

type statusResult struct {
	Roots []rootStatus `json:"roots"`
	// Verdict is the worst of all their plans. Summary words it for a status line, with the environment.
	Verdict string `json:"verdict"`
	Summary string `json:"summary"`
}

type rootStatus struct {
	URI              uri.URI              `json:"uri"`
	Name             string               `json:"name"`
	Reusable         bool                 `json:"reusable"`
	Terragrunt       bool                 `json:"terragrunt"`
	Engine           string               `json:"engine"`
	EngineSource     string               `json:"engineSource"`
	State            string               `json:"state"`
	Base             string               `json:"base"`
	Environment      string               `json:"environment"`
	Environments     []string             `json:"environments"`
	Inferred         []string             `json:"inferred"`
	EnvironmentFiles map[string][]uri.URI `json:"environmentFiles"`
	VarFiles         []uri.URI            `json:"varFiles"`
	SelectedVarFiles []uri.URI            `json:"selectedVarFiles"`
	MissingModules   bool                 `json:"missingModules"`
	Plans            []planStatus         `json:"plans"`
}

// planStatus tells of one environment that is analysed.
type planStatus struct {
	Environment string `json:"environment"`
	Workspace   string `json:"workspace"`
	State       string `json:"state"`
	Verdict     string `json:"verdict"`
}

// status says with what the roots that use a file are analysed, nearest first, and whether their plans pass.
func (a *answers) status(params *statusParams) (any, error) {
	path := a.texts.path(params.TextDocument.URI)
	dir, isRoot := hostPlatform.path(params.Root)
	return continuation(func(ctx context.Context) (any, error) {
		var snapshot *workspace.Snapshot
		var outcomes []*outcome
		worst, began := passes, time.Now()
		err := a.monitor.await(ctx, func() bool {
			var users []*root
			switch {
			case isRoot:
				users = a.roots.at(dir)
			case a.roots.isSettled(path):
				users = a.roots.users(path)
			case a.roots.hasFirstAnswers(path, began):
				users, worst = a.roots.users(path), pending
			default:
				return false
			}
			snapshot = a.texts.snapshot
			for _, user := range users {
				outcomes = append(outcomes, user.outcome)
			}
			return true
		})
		result := statusResult{Roots: []rootStatus{}}
		for _, from := range outcomes {
			worst = max(worst, from.verdict())
			if from.Setup.EngineFrom == "" {
				continue
			}
			// The environments of one folder are next to each other.
			if last := len(result.Roots) - 1; last < 0 || result.Roots[last].URI != hostPlatform.uri(from.Root.Dir) {
				result.Roots = append(result.Roots, describeRoot(snapshot, from))
			}
			result.Roots[len(result.Roots)-1].addPlan(from)
		}
		if len(outcomes) > 0 {
			result.Verdict, result.Summary = worst.String(), summarize(snapshot, worst, outcomes)
		}
		return result, err
	}), nil
}

// users lists the roots that read a file, without those that only looked at a configuration file to
// tell what its folder is. A var file that none reads belongs to the roots beside it.
func (s *rootSet) users(path string) []*root {
	readers := s.readers(path)
	if readers == nil {
		return s.at(filepath.Dir(path))
	}
	if s.index == nil || !config.IsConfigFile(path) {
		return readers
	}
	reaching := map[unit.Root]bool{}
	for _, id := range s.index.RootsReaching(s.index.Sharing(path)...) {
		reaching[id] = true
	}
	users := slices.DeleteFunc(slices.Clone(readers), func(reader *root) bool { return !reaching[reader.Root] })
	if len(users) == 0 {
		return readers
	}
	return users
}

// at lists the analysed environments of the root in a folder.
func (s *rootSet) at(dir string) (found []*root) {
	for _, candidate := range s.all {
		if candidate.Dir == dir && candidate.outcome != nil {
			found = append(found, candidate)
		}
	}
	slices.SortFunc(found, func(a, b *root) int { return compareRoots(a.Root, b.Root) })
	return found
}

// maxSummaryName keeps a summary short enough for the status bar of a narrow window.
const maxSummaryName = 24

// summarize words a verdict and the plans that it holds for, as in "Plan fails: prod".
func summarize(snapshot *workspace.Snapshot, worst verdict, outcomes []*outcome) string {
	text := [...]string{"Plan passes", "Partly checked", "Checking", "Plan may fail", "Plan fails"}[worst]
	var names []string
	oneRoot := !slices.ContainsFunc(outcomes, func(other *outcome) bool { return other.Root.Dir != outcomes[0].Root.Dir })
	for _, from := range outcomes {
		if from.verdict() == worst || worst == pending {
			names = append(names, planName(snapshot, from, oneRoot))
		}
	}
	noun := "plans"
	if oneRoot {
		noun = "environments"
	}
	switch name := strings.Join(names, ", "); {
	case len(outcomes) == 1 && outcomes[0].Setup.Reusable && worst == passes:
		return "No failure: reusable module"
	case name == "":
		return text
	case len(names) > 1 && len(names) == len(outcomes):
		return fmt.Sprintf("%s: %d %s", text, len(names), noun)
	case utf8.RuneCountInString(name) <= maxSummaryName:
		return text + ": " + name
	case len(names) == 1:
		runes := []rune(name)
		return text + ": …" + string(runes[len(runes)-maxSummaryName+1:])
	}
	return fmt.Sprintf("%s: %d of %d %s", text, len(names), len(outcomes), noun)
}

// planName names an environment or the picked var files, and among several roots the root.
func planName(snapshot *workspace.Snapshot, from *outcome, oneRoot bool) string {
	var parts []string
	if !oneRoot {
		parts = append(parts, shortName(snapshot.Options().Folders, from.Root.Dir))
	}
	if from.Root.Environment != "" {
		parts = append(parts, from.Root.Environment)
	}
	for _, picked := range snapshot.Options().RootInputs[from.Root.Dir].Values {
		parts = append(parts, strings.TrimSuffix(filepath.Base(picked.File), ".tfvars"))
	}
	return strings.Join(parts, " ")
}

func describeRoot(snapshot *workspace.Snapshot, analysed *outcome) rootStatus {
	dir, setup, options := analysed.Root.Dir, analysed.Setup, snapshot.Options()
	status := rootStatus{
		URI: hostPlatform.uri(dir), Name: shortName(options.Folders, dir), Reusable: setup.Reusable, Terragrunt: analysed.isUnit,
		Engine: setup.Engine.String(), EngineSource: setup.EngineFrom, State: setup.State,
		MissingModules: setup.MissingModules > 0, EnvironmentFiles: map[string][]uri.URI{},
	}
	if setup.Base != nil && setup.Base.Err == nil {
		status.Base = setup.Base.String()
	}
	candidates := snapshot.Loader().VarFiles(dir)
	for _, environment := range environmentsOf(snapshot, dir) {
		status.Environments = append(status.Environments, environment.Name)
		if environment.Inferred {
			status.Inferred = append(status.Inferred, environment.Name)
		}
		if environment.Name == options.RootInputs[dir].Environment {
			status.Environment = environment.Name
		}
		for _, file := range environment.VarFiles {
			candidates = append(candidates, file.Path)
			status.EnvironmentFiles[environment.Name] = append(status.EnvironmentFiles[environment.Name], hostPlatform.uri(file.Path))
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(candidates))) {
		status.VarFiles = append(status.VarFiles, hostPlatform.uri(path))
	}
	for _, value := range options.RootInputs[dir].Values {
		status.SelectedVarFiles = append(status.SelectedVarFiles, hostPlatform.uri(value.File))
	}
	return status
}

func (r *rootStatus) addPlan(analysed *outcome) {
	r.Plans = append(r.Plans, planStatus{
		analysed.Root.Environment, analysed.Setup.Workspace, analysed.Setup.State, analysed.verdict().String(),
	})
	if r.State != analysed.Setup.State {
		r.State = "state differs by environment"
	}
}
