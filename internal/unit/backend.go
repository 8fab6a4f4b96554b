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

// backend is the configured one, or else the one that init recorded, or else the local one.
func (u *Unit) backend() backend {
	var record struct {
		Backend struct {
			Type   string
			Config map[string]any
		}
	}
	if file, err := u.Files.File(u.Options.dataFile(u.root, stateFile)); err == nil && json.Unmarshal(file.Text, &record) != nil {
		record.Backend.Type = "unreadable"
	}
	found := backend{kind: cmp.Or(record.Backend.Type, localBackend), recorded: record.Backend.Config}
	if configured := u.Target.Module.Backend; configured != nil {
		found.kind, found.written = configured.Type, configured.Arguments
		if configured.Type != record.Backend.Type {
			found.recorded, found.isPartial = nil, len(found.written) == 0
		}
	}
	if u.terragrunt != nil {
		u.addRemoteState(&found)
	}
	return found
}

// addRemoteState allows for what Terragrunt passes to init, and for where it runs the engine.
func (u *Unit) addRemoteState(found *backend) {
	// A state in the working copy lies in a folder whose name cannot be worked out.
	found.isPartial = found.isPartial || len(u.terragrunt.Problems) > 0 || u.Files.Exists(filepath.Join(u.root, terragrunt.CacheFolder))
	for _, generated := range u.copy.generated {
		found.isPartial = found.isPartial || generated.IsUnseen || generated.MayHaveBackend
	}
	if state := u.terragrunt.Backend(); state != nil {
		found.kind, found.written, found.recorded = cmp.Or(state.Type, "unseen"), nil, map[string]any{"path": state.Path}
		found.isPartial = found.isPartial && !filepath.IsAbs(filepath.FromSlash(state.Path)) || state.HasUnseenPath
	}
}

// localState returns the file in which the local backend keeps a workspace's state, if that can be told.
func (u *Unit) localState(backend backend, workspace string) (string, bool) {
	switch named := u.Options.PlanArguments.StateFile; {
	case backend.kind != localBackend || workspace == "":
		return "", false
	case named != "":
		return files.Resolve(u.root, named), true
	case workspace == defaultWorkspace:
		return u.backendPath(backend, "path", stateFile)
	}
	dir, isFollowed := u.backendPath(backend, "workspace_dir", workspacesDir)
	return filepath.Join(dir, workspace, stateFile), isFollowed
}

// backendPath works out an argument of the local backend.
func (u *Unit) backendPath(backend backend, name, fallback string) (string, bool) {
	recorded, _ := backend.recorded[name].(string)
	expr := backend.written[name]
	if expr == nil {
		return files.Resolve(u.root, cmp.Or(recorded, fallback)), true
	}
	written, isKnown := analysis.Constant(&u.Target, expr)
	// -backend-config outranks the block. An expression may come to another path in each environment.
	if len(expr.Variables()) == 0 && recorded != "" && u.Files.Exists(files.Resolve(u.root, recorded)) {
		return files.Resolve(u.root, recorded), true
	}
	return files.Resolve(u.root, written), isKnown
}
