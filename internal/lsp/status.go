package lsp

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/workspace"
)

type statusParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
}

type statusResult struct {
	Roots []rootStatus `json:"roots"`
}

type rootStatus struct {
	URI              uri.URI   `json:"uri"`
	Name             string    `json:"name"`
	Reusable         bool      `json:"reusable"`
	Engine           string    `json:"engine"`
	EngineSource     string    `json:"engineSource"`
	State            string    `json:"state"`
	Environment      string    `json:"environment"`
	Environments     []string  `json:"environments"`
	VarFiles         []uri.URI `json:"varFiles"`
	SelectedVarFiles []uri.URI `json:"selectedVarFiles"`
	MissingModules   bool      `json:"missingModules"`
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
			readers := s.readers(path)
			// A variables file that is not yet chosen belongs to the root beside it.
			if beside := s.roots[snapshot.RootsAt(filepath.Dir(path))[0]]; readers == nil && beside != nil && beside.outcome != nil {
				readers = []*root{beside}
			}
			for _, reader := range readers {
				outcomes = append(outcomes, reader.outcome)
			}
			return true
		})
		result := statusResult{Roots: []rootStatus{}}
		// The environments of one folder are next to each other, and the first speaks for them.
		for _, from := range slices.CompactFunc(outcomes, func(a, b *outcome) bool { return a.Root.Dir == b.Root.Dir }) {
			if from.Setup.EngineFrom != "" {
				result.Roots = append(result.Roots, describeRoot(snapshot, from.Analysis))
			}
		}
		return result, err
	}), nil
}

func describeRoot(snapshot *workspace.Snapshot, analysed *workspace.Analysis) rootStatus {
	dir, setup, options := analysed.Root.Dir, analysed.Setup, snapshot.Options()
	status := rootStatus{
		URI: hostPlatform.uri(dir), Name: shortName(options.Folders, dir), Reusable: setup.Reusable,
		Engine: setup.Engine.String(), EngineSource: setup.EngineFrom, State: setup.State,
		Environment: options.RootInputs[dir].Environment, MissingModules: setup.MissingModules > 0,
		Environments: environments(snapshot, dir),
	}
	for _, path := range candidateVarFiles(dir) {
		status.VarFiles = append(status.VarFiles, hostPlatform.uri(path))
	}
	for _, value := range options.RootInputs[dir].Values {
		status.SelectedVarFiles = append(status.SelectedVarFiles, hostPlatform.uri(value.File))
	}
	return status
}

func environments(snapshot *workspace.Snapshot, dir string) (names []string) {
	for _, environment := range orZero(snapshot.Settings(dir).Roots[dir]).Environments {
		names = append(names, environment.Name)
	}
	return names
}

// candidateVarFiles lists the variables files in and just below a root that a plan reads only when
// told to. Those in a folder with a module of its own belong to that module.
func candidateVarFiles(dir string) (paths []string) {
	const maxDepth = 2
	var search func(folder string, depth int)
	search = func(folder string, depth int) {
		entries, _ := os.ReadDir(folder) // a folder that cannot be read has no candidates
		if depth > 0 && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return workspace.IsConfigFile(entry.Name()) }) {
			return
		}
		for _, entry := range entries {
			name := strings.TrimSuffix(entry.Name(), ".json")
			isAutomatic := depth == 0 && (name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars"))
			switch path := filepath.Join(folder, entry.Name()); {
			case entry.IsDir() && depth < maxDepth && !strings.HasPrefix(name, "."):
				search(path, depth+1)
			case !entry.IsDir() && workspace.IsVariablesFile(path) && !isAutomatic:
				paths = append(paths, path)
			}
		}
	}
	search(dir, 0)
	return paths
}

func (s *server) statusChanged() {
	if s.startup.StatusNotifications {
		s.conn.notify("tfknown/statusChanged", nil)
	}
}
