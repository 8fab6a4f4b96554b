package lsp

import (
	"maps"
	"strings"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// choice is what the user picked and loaded for the root in one folder. A part that does not fit
// the files, as on another branch, is set aside until it fits again.
type choice struct {
	environment string
	varFiles    []string
	states      map[stateOwner]*config.State
}

// stateOwner is the plan that a state was loaded for. No other plan may use it.
type stateOwner struct{ environment, varFiles, workspace string }

// picked returns the inputs apart from states.
func (c *choice) picked(snapshot *workspace.Snapshot) unit.Inputs {
	inputs := unit.Inputs{Environment: c.environment}
	for _, path := range c.varFiles {
		if !snapshot.Files().Exists(path) {
			return unit.Inputs{Environment: c.environment}
		}
		inputs.Values = append(inputs.Values, unit.Value{File: path})
	}
	return inputs
}

// owner identifies the plan of one environment as it is now.
func (c *choice) owner(snapshot *workspace.Snapshot, id unit.Root) stateOwner {
	inputs, owner := c.picked(snapshot), stateOwner{environment: id.Environment}
	if inputs.Values != nil {
		owner.varFiles = strings.Join(c.varFiles, "\n")
	}
	if loaded, err := withInputs(snapshot, id.Dir, &inputs).Loader().Load(id); err == nil {
		owner.workspace = loaded.Setup.Workspace
	}
	return owner
}

// inputs returns the parts that fit the files, or nil if there are none.
func (c *choice) inputs(snapshot *workspace.Snapshot, dir string) *unit.Inputs {
	inputs := c.picked(snapshot)
	inputs.States = map[string]*config.State{}
	for owner, state := range c.states {
		if owner == c.owner(snapshot, unit.Root{Dir: dir, Environment: owner.environment}) {
			inputs.States[owner.environment] = state
		}
	}
	if inputs.Environment == "" && len(inputs.Values)+len(inputs.States) == 0 {
		return nil // even empty inputs would make a root of a reusable module
	}
	return &inputs
}

// forgetStates drops those of one environment, or with nil all.
func (c *choice) forgetStates(environment *string) {
	maps.DeleteFunc(c.states, func(owner stateOwner, _ *config.State) bool {
		return environment == nil || owner.environment == *environment
	})
}

// withInputs replaces, or with nil removes, the inputs of the root in a folder.
func withInputs(snapshot *workspace.Snapshot, dir string, inputs *unit.Inputs) *workspace.Snapshot {
	options, all := snapshot.Options(), map[string]unit.Inputs{}
	maps.Copy(all, options.RootInputs)
	if delete(all, dir); inputs != nil {
		all[dir] = *inputs
	}
	options.RootInputs = all
	return snapshot.WithOptions(options)
}

// environmentsOf lists those that can be picked for a root, whatever is picked now.
func environmentsOf(snapshot *workspace.Snapshot, dir string) []settings.Environment {
	return withInputs(snapshot, dir, nil).Loader().Environments(dir)
}

func environmentNames(snapshot *workspace.Snapshot, dir string) (names []string) {
	for _, environment := range environmentsOf(snapshot, dir) {
		names = append(names, environment.Name)
	}
	return names
}
