package lsp

import (
	"fmt"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
)

type setEnvironmentParams struct {
	Root        uri.URI   `json:"root"`
	Environment string    `json:"environment"`
	VarFiles    []uri.URI `json:"varFiles"`
}

type setStateParams struct {
	Root        uri.URI `json:"root"`
	Environment *string `json:"environment"`
	State       *string `json:"state"`
}

type setProviderSchemasParams struct {
	Root    uri.URI `json:"root"`
	Schemas *string `json:"schemas"`
}

func (s *server) setEnvironment(params *setEnvironmentParams) (any, error) {
	return nil, s.changeChoice(params.Root, func(dir string, chosen *choice) error {
		if params.Environment != "" && !slices.Contains(environmentNames(s.snapshot, dir), params.Environment) {
			return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "this root has no environment %q", params.Environment)
		}
		chosen.environment, chosen.varFiles = params.Environment, nil
		for _, address := range params.VarFiles {
			path, err := requiredPath(address)
			if err != nil {
				return err
			}
			chosen.varFiles = append(chosen.varFiles, path)
		}
		return nil
	})
}

// setState keeps the state in memory only.
func (s *server) setState(params *setStateParams) (any, error) {
	return nil, s.changeChoice(params.Root, func(dir string, chosen *choice) error {
		if params.State == nil {
			chosen.forgetStates(params.Environment)
			return nil
		}
		environment, err := s.environmentOfState(dir, params.Environment)
		if err != nil {
			return err
		}
		state, err := unit.ParseState([]byte(*params.State))
		if err != nil {
			return fmt.Errorf("the state cannot be used: %w", err)
		}
		if chosen.states == nil {
			chosen.states = map[stateOwner]*config.State{}
		}
		chosen.states[chosen.owner(s.snapshot, unit.Root{Dir: dir, Environment: environment})] = state
		return nil
	})
}

// environmentOfState returns the one that the client named, or else the only one that it can mean.
func (s *server) environmentOfState(dir string, named *string) (string, error) {
	if named != nil {
		if *named != "" && !slices.Contains(environmentNames(s.snapshot, dir), *named) {
			return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "this root has no environment %q", *named)
		}
		return *named, nil
	}
	roots := s.snapshot.RootsAt(dir)
	if len(roots) == 1 {
		return roots[0].Environment, nil
	}
	// TF_WORKSPACE, or the selected workspace, says whose state a plain `state pull` gives.
	if loaded, err := s.snapshot.Loader().Load(unit.Root{Dir: dir}); err == nil {
		current := loaded.Setup.Workspace
		for _, environment := range s.snapshot.Loader().Environments(dir) {
			if current != "" && (environment.Workspace == current || environment.Workspace == "" && environment.Name == current) {
				return environment.Name, nil
			}
		}
	}
	if slices.Contains(roots, unit.Root{Dir: dir}) {
		return "", nil
	}
	return "", jsonrpc2.NewError(jsonrpc2.InvalidParams, "this root has several environments, and a state belongs to one: name it, or pick it first")
}

func (s *server) setProviderSchemas(params *setProviderSchemasParams) (any, error) {
	return nil, s.changeChoice(params.Root, func(_ string, chosen *choice) error {
		if params.Schemas == nil {
			chosen.schemas = nil
			return nil
		}
		catalog, err := provider.FromSchemaJSON([]byte(*params.Schemas))
		if err != nil {
			return fmt.Errorf("the provider schemas cannot be used: %w", err)
		}
		chosen.schemas = catalog
		return nil
	})
}

// changeChoice analyses a root again with other inputs. If the change fails, all stays as it was.
func (s *server) changeChoice(address uri.URI, change func(dir string, chosen *choice) error) error {
	dir, err := requiredPath(address)
	if err != nil {
		return err
	}
	chosen := s.choices[dir]
	if err := change(dir, &chosen); err != nil {
		return err
	}
	s.choices[dir] = chosen
	s.applyChoice(dir, chosen.inputs(s.snapshot, dir))
	return nil
}

func requiredPath(address uri.URI) (string, error) {
	path, ok := hostPlatform.path(address)
	if !ok {
		return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%q is not the URI of a file or folder", address)
	}
	return path, nil
}
