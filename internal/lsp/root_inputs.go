package lsp

import (
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/workspace"
)

type setEnvironmentParams struct {
	Root        uri.URI   `json:"root"`
	Environment string    `json:"environment"`
	VarFiles    []uri.URI `json:"varFiles"`
}

type setStateParams struct {
	Root  uri.URI `json:"root"`
	State *string `json:"state"`
}

type setProviderSchemasParams struct {
	Root    uri.URI `json:"root"`
	Schemas *string `json:"schemas"`
}

func (s *server) setEnvironment(params *setEnvironmentParams) (any, error) {
	return nil, s.changeInputs(params.Root, func(dir string, inputs *workspace.Inputs) error {
		if params.Environment != "" && !slices.Contains(environments(s.snapshot, dir), params.Environment) {
			return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s gives this root no environment %q", workspace.SettingsFile, params.Environment)
		}
		inputs.Environment, inputs.Values = params.Environment, nil
		for _, address := range params.VarFiles {
			path, err := requiredPath(address)
			if err != nil {
				return err
			}
			inputs.Values = append(inputs.Values, workspace.Value{File: path})
		}
		return nil
	})
}

// setState keeps the state in memory only.
func (s *server) setState(params *setStateParams) (any, error) {
	return nil, s.changeInputs(params.Root, func(_ string, inputs *workspace.Inputs) (err error) {
		if inputs.State = nil; params.State == nil {
			return nil
		}
		if inputs.State, err = config.ParseState([]byte(*params.State)); err != nil {
			return fmt.Errorf("the state cannot be used: %w", err)
		}
		return nil
	})
}

func (s *server) setProviderSchemas(params *setProviderSchemasParams) (any, error) {
	return nil, s.changeInputs(params.Root, func(dir string, _ *workspace.Inputs) error {
		if params.Schemas == nil {
			delete(s.schemas, dir)
			return nil
		}
		catalog, err := provider.FromSchemaJSON([]byte(*params.Schemas))
		if err != nil {
			return fmt.Errorf("the provider schemas cannot be used: %w", err)
		}
		s.schemas[dir] = catalog
		return nil
	})
}

// changeInputs analyses a root again with other inputs. If the change fails, all stays as it was.
func (s *server) changeInputs(address uri.URI, change func(dir string, inputs *workspace.Inputs) error) error {
	dir, err := requiredPath(address)
	if err != nil {
		return err
	}
	options := s.snapshot.Options()
	inputs := options.RootInputs[dir]
	if err := change(dir, &inputs); err != nil {
		return err
	}
	all := map[string]workspace.Inputs{}
	maps.Copy(all, options.RootInputs)
	// An entry, even an empty one, would make a root of a reusable module.
	if all[dir] = inputs; inputs.Environment == "" && inputs.Values == nil && inputs.State == nil {
		delete(all, dir)
	}
	options.RootInputs = all
	s.snapshot = s.snapshot.WithOptions(options)
	s.invalidate(func(candidate *root) bool { return candidate.Dir == dir })
	s.statusChanged()
	return nil
}

func requiredPath(address uri.URI) (string, error) {
	path, ok := hostPlatform.path(address)
	if !ok {
		return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%q is not the URI of a file or folder", address)
	}
	return path, nil
}
