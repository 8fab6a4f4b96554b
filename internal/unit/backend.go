package unit

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

const localBackend = "local"

// backend is where a root keeps its state.
type backend struct {
	kind string
	// written has the arguments of the block, recorded those that init last ran with.
	written  map[string]hclsyntax.Expression
	recorded map[string]any
	// isPartial means that the block leaves its arguments to an init that has not run here.
	isPartial bool
}

// runsRemotely reports whether the plan runs in a service such as HCP Terraform.
func (b backend) runsRemotely() bool { return b.kind == "cloud" || b.kind == "remote" }

// backend is the configured one, or else the one that init recorded, or else the local one.
func (c *rootCode) backend() backend {
	var record struct {
		Backend struct {
			Type   string
			Config map[string]any
		}
	}
	file, err := c.sources.Files.File(c.sources.Options.dataFile(c.dir, stateFile))
	if err == nil && json.Unmarshal(file.Text, &record) != nil {
		record.Backend.Type = "unreadable"
	}
	found := backend{kind: cmp.Or(record.Backend.Type, localBackend), recorded: record.Backend.Config}
	if configured := c.module.Backend; configured != nil {
		found.kind, found.written = configured.Type, configured.Arguments
		if configured.Type != record.Backend.Type {
			found.recorded, found.isPartial = nil, len(found.written) == 0
		}
	}
	if c.terragrunt != nil {
		c.addRemoteState(&found)
	}
	return found
}

// addRemoteState allows for what Terragrunt passes to init, and for where it runs the engine.
func (c *rootCode) addRemoteState(found *backend) {
	// A state in Terragrunt's cache lies in a folder whose name cannot be worked out.
	hasCache := c.sources.Files.Exists(filepath.Join(c.dir, terragrunt.CacheFolder))
	found.isPartial = found.isPartial || len(c.terragrunt.Problems) > 0 || hasCache
	for _, generated := range c.sources.generated {
		found.isPartial = found.isPartial || generated.IsUnseen || generated.MayHaveBackend
	}
	if state := c.terragrunt.Backend(); state != nil {
		found.kind, found.written, found.recorded = cmp.Or(state.Type, "unseen"), nil, map[string]any{"path": state.Path}
		found.isPartial = found.isPartial && !filepath.IsAbs(filepath.FromSlash(state.Path)) || state.HasUnseenPath
	}
}

// localStates finds the files in which the local backend keeps the states of a root.
type localStates struct {
	Loader
	backend backend
	dir     string
	// target has the variables that the backend's arguments may use.
	target *analysis.Target
}

// path returns the state file of a workspace, if that can be told.
func (s localStates) path(workspace string) (string, bool) {
	switch named := s.Options.PlanArguments.StateFile; {
	case s.backend.kind != localBackend || workspace == "":
		return "", false
	case named != "":
		return files.Resolve(s.dir, named), true
	case workspace == defaultWorkspace:
		return s.argument("path", stateFile)
	}
	dir, isKnown := s.argument("workspace_dir", workspacesDir)
	return filepath.Join(dir, workspace, stateFile), isKnown
}

func (s localStates) has(workspace string) bool {
	path, isKnown := s.path(workspace)
	return isKnown && s.Files.Exists(path)
}

// argument works out a path that the backend takes.
func (s localStates) argument(name, fallback string) (string, bool) {
	recorded, _ := s.backend.recorded[name].(string)
	expr := s.backend.written[name]
	if expr == nil {
		return files.Resolve(s.dir, cmp.Or(recorded, fallback)), true
	}
	written, isKnown := analysis.Constant(s.target, expr)
	// -backend-config outranks the block. An expression may come to another path in each environment.
	if len(expr.Variables()) == 0 && recorded != "" && s.Files.Exists(files.Resolve(s.dir, recorded)) {
		return files.Resolve(s.dir, recorded), true
	}
	return files.Resolve(s.dir, written), isKnown
}
