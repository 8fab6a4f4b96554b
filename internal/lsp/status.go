package lsp

import (
	"context"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

type statusParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
}

type statusResult struct {
	Roots []rootStatus `json:"roots"`
}

type rootStatus struct {
	URI              uri.URI              `json:"uri"`
	Name             string               `json:"name"`
	Reusable         bool                 `json:"reusable"`
	Terragrunt       bool                 `json:"terragrunt"`
	Engine           string               `json:"engine"`
	EngineSource     string               `json:"engineSource"`
	State            string               `json:"state"`
	Environment      string               `json:"environment"`
	Environments     []string             `json:"environments"`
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
}

// status says with what the roots that read a file are analysed, nearest first.
func (s *server) status(params *statusParams) (any, error) {
	path, _ := hostPlatform.path(params.TextDocument.URI)
	return continuation(func(ctx context.Context) (any, error) {
		var snapshot *workspace.Snapshot
		var outcomes []*outcome
		err := s.await(ctx, func() bool {
			if !s.isSettled(path) {
				return false
			}
			snapshot = s.snapshot
			readers := s.users(path)
			if readers == nil {
				readers = s.rootsBeside(path)
			}
			for _, reader := range readers {
				outcomes = append(outcomes, reader.outcome)
			}
			return true
		})
		result := statusResult{Roots: []rootStatus{}}
		for _, from := range outcomes {
			if from.Setup.EngineFrom == "" {
				continue
			}
			// The environments of one folder are next to each other.
			if last := len(result.Roots) - 1; last < 0 || result.Roots[last].URI != hostPlatform.uri(from.Root.Dir) {
				result.Roots = append(result.Roots, describeRoot(snapshot, from.Analysis))
			}
			result.Roots[len(result.Roots)-1].addPlan(from.Analysis)
		}
		return result, err
	}), nil
}

// users lists the roots that read a file, without those that only looked at a configuration file
// to tell what its folder is.
func (s *server) users(path string) []*root {
	readers := s.readers(path)
	if s.index == nil || !config.IsConfigFile(path) {
		return readers
	}
	reaching := map[unit.Root]bool{}
	for _, id := range s.index.RootsReaching(s.index.Sharing(path)...) {
		reaching[id] = true
	}
	if users := slices.DeleteFunc(slices.Clone(readers), func(reader *root) bool { return !reaching[reader.Root] }); len(users) > 0 {
		return users
	}
	return readers
}

// rootsBeside lists the analysed roots in a file's folder. A var file that none reads is theirs to pick.
func (s *server) rootsBeside(path string) (beside []*root) {
	for _, id := range s.snapshot.RootsAt(filepath.Dir(path)) {
		if found := s.roots[id]; found != nil && found.outcome != nil {
			beside = append(beside, found)
		}
	}
	return beside
}

func describeRoot(snapshot *workspace.Snapshot, analysed *workspace.Analysis) rootStatus {
	dir, setup, options := analysed.Root.Dir, analysed.Setup, snapshot.Options()
	status := rootStatus{
		URI: hostPlatform.uri(dir), Name: shortName(options.Folders, dir), Reusable: setup.Reusable, Terragrunt: isUnit(snapshot, dir),
		Engine: setup.Engine.String(), EngineSource: setup.EngineFrom, State: setup.State,
		MissingModules: setup.MissingModules > 0, EnvironmentFiles: map[string][]uri.URI{},
	}
	candidates := candidateVarFiles(snapshot, dir, 0)
	for _, environment := range environmentsOf(snapshot, dir) {
		status.Environments = append(status.Environments, environment.Name)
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

func (r *rootStatus) addPlan(analysed *workspace.Analysis) {
	r.Plans = append(r.Plans, planStatus{analysed.Root.Environment, analysed.Setup.Workspace, analysed.Setup.State})
	if r.State != analysed.Setup.State {
		r.State = "state differs by environment"
	}
}

// candidateVarFiles lists the variables files in and just below a root that a plan reads only when
// told to. Those in a folder with a module of its own belong to that module.
func candidateVarFiles(snapshot *workspace.Snapshot, dir string, depth int) (paths []string) {
	const maxDepth = 2
	if depth > 0 && slices.ContainsFunc(snapshot.Files().FileNames(dir), config.IsConfigFile) {
		return nil
	}
	children, _ := snapshot.Files().List(dir) // a folder that cannot be read has no candidates
	for _, child := range children {
		switch path := filepath.Join(dir, child.Name); {
		case child.IsDir && depth < maxDepth && !snapshot.Skips(path):
			paths = append(paths, candidateVarFiles(snapshot, path, depth+1)...)
		case !child.IsDir && config.IsVariablesFile(path) && (depth > 0 || !config.IsAutoLoaded(path)):
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *server) statusChanged() {
	if s.startup.StatusNotifications {
		s.conn.notify("tfknown/statusChanged", nil)
	}
}
