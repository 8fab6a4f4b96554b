package lsp

import (
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/unit"
)

// choices has what the user picked and loaded for each root.
type choices struct {
	client   *client
	texts    *texts
	runner   *runner
	byFolder map[string]choice
}

type setEnvironmentParams struct {
	Root        uri.URI   `json:"root"`
	Environment string    `json:"environment"`
	VarFiles    []uri.URI `json:"varFiles"`
	// Remembered marks a choice from an earlier session. Its environment may be on another branch.
	Remembered bool `json:"remembered"`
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

func (c *choices) setEnvironment(params *setEnvironmentParams) (any, error) {
	return nil, c.change(params.Root, func(dir string, chosen *choice) error {
		if err := c.requireEnvironment(dir, params.Environment); err != nil && !params.Remembered {
			return err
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

func (c *choices) requireEnvironment(dir, name string) error {
	if name != "" && !slices.Contains(environmentNames(c.texts.snapshot, dir), name) {
		return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "this root has no environment %q", name)
	}
	return nil
}

// setState keeps the state in memory only.
func (c *choices) setState(params *setStateParams) (any, error) {
	return nil, c.change(params.Root, func(dir string, chosen *choice) error {
		if params.State == nil {
			chosen.forgetStates(params.Environment)
			return nil
		}
		environment, err := c.environmentOfState(dir, params.Environment)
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
		chosen.states[chosen.owner(c.texts.snapshot, unit.Root{Dir: dir, Environment: environment})] = state
		return nil
	})
}

// environmentOfState returns the one that the client named, or else the only one that it can mean.
func (c *choices) environmentOfState(dir string, named *string) (string, error) {
	if named != nil {
		return *named, c.requireEnvironment(dir, *named)
	}
	roots := c.texts.snapshot.RootsAt(dir)
	if len(roots) == 1 {
		return roots[0].Environment, nil
	}
	// TF_WORKSPACE, or the selected workspace, says whose state a plain `state pull` gives.
	if loaded, err := c.texts.snapshot.Loader().Load(unit.Root{Dir: dir}); err == nil {
		current := loaded.Setup.Workspace
		for _, environment := range c.texts.snapshot.Loader().Environments(dir) {
			if current != "" && (environment.Workspace == current || environment.Workspace == "" && environment.Name == current) {
				return environment.Name, nil
			}
		}
	}
	if slices.Contains(roots, unit.Root{Dir: dir}) {
		return "", nil
	}
	return "", jsonrpc2.NewError(jsonrpc2.InvalidParams,
		"this root has several environments, and a state belongs to one: name it, or pick it first")
}

func (c *choices) setProviderSchemas(params *setProviderSchemasParams) (any, error) {
	return nil, c.change(params.Root, func(dir string, _ *choice) error {
		if params.Schemas == nil {
			delete(c.texts.schemas, dir)
			return nil
		}
		catalog, err := provider.FromSchemaJSON([]byte(*params.Schemas))
		if err != nil {
			return fmt.Errorf("the provider schemas cannot be used: %w", err)
		}
		c.texts.schemas[dir] = catalog
		return nil
	})
}

// change analyses a root again with other inputs. If the change fails, all stays as it was.
func (c *choices) change(address uri.URI, change func(dir string, chosen *choice) error) error {
	dir, err := requiredPath(address)
	if err != nil {
		return err
	}
	chosen := c.byFolder[dir]
	if err := change(dir, &chosen); err != nil {
		return err
	}
	c.byFolder[dir] = chosen
	c.apply(dir, chosen.inputs(c.texts.snapshot, dir))
	return nil
}

func requiredPath(address uri.URI) (string, error) {
	path, ok := hostPlatform.path(address)
	if !ok {
		return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%q is not the URI of a file or folder", address)
	}
	return path, nil
}

func (c *choices) apply(dir string, inputs *unit.Inputs) {
	c.texts.snapshot = withInputs(c.texts.snapshot, dir, inputs)
	c.runner.invalidate(func(candidate *root) bool { return candidate.Dir == dir })
	c.client.statusChanged()
}

// refit follows a change on disk, which may rename a var file or select another workspace.
func (c *choices) refit() {
	for dir, chosen := range c.byFolder {
		inputs := chosen.inputs(c.texts.snapshot, dir)
		before, after := c.texts.snapshot.Options().RootInputs[dir], orZero(inputs)
		if !slices.Equal(before.Values, after.Values) || !maps.Equal(before.States, after.States) {
			c.apply(dir, inputs)
		}
	}
}
