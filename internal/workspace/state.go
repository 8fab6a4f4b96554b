package workspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"

	"tfknown-ls/internal/config"
)

const defaultWorkspace = "default"

var errEmptyState = errors.New("the state is empty")

// setState finds the selected workspace and the state that a plan would start from.
func (r *loadedRoot) setState() {
	backend := r.backend()
	isRemote := backend.Type != "local"
	mayBeRemote := isRemote || r.underTerragrunt()
	r.target.Workspace = cmp.Or(r.environment.Workspace, r.options.Workspace, r.selectedWorkspace())
	if r.target.Workspace == "" && !mayBeRemote {
		r.target.Workspace = defaultWorkspace
	}

	named := r.environment.State
	if r.inputs.StateFile != "" {
		named = NamedFile{Path: r.inputs.StateFile}
	}
	if named.Path == "" && !isRemote {
		if path := r.localStatePath(backend); r.exists(path) {
			named = NamedFile{Path: path}
		}
	}
	switch {
	case r.inputs.State != nil:
		r.target.State, r.setup.State = r.inputs.State, "state loaded in memory"
	case named.Path != "":
		r.readState(named)
	case mayBeRemote:
		r.target.RemoteState, r.setup.State = true, "remote state not loaded"
	default:
		r.setup.State = "no state (first apply)"
	}
}

func (r *loadedRoot) readState(named NamedFile) {
	state, err := decode(r.view, r.rootCache(), "state", named.Path, func(found content) (*config.State, error) {
		raw, err := found.bytes(MaxStateSize)
		if err != nil {
			return nil, err
		}
		// The engine leaves an empty file behind when it moves the state to a backend.
		if len(bytes.TrimSpace(raw)) == 0 {
			return nil, errEmptyState
		}
		return config.ParseState(raw)
	})
	switch {
	case errors.Is(err, errEmptyState):
		r.target.RemoteState, r.setup.State = r.underTerragrunt(), "empty state (first apply)"
	case err != nil:
		// Objects exist, and which is as much out of sight as with a remote backend.
		r.target.RemoteState, r.setup.State = true, "state unreadable"
		r.skip(named, "The state in %s is not used: %v.", r.relative(named.Path), err)
	default:
		r.target.State, r.setup.State = state, "state from "+r.relative(named.Path)
	}
}

// backend is the configured one, completed by what init recorded, or else the local one.
func (r *loadedRoot) backend() config.Backend {
	var recorded struct {
		Backend struct {
			Type   string
			Config map[string]any
		}
	}
	if file, err := r.file(r.options.dataFile(r.root, stateFile)); err == nil && json.Unmarshal(file.Text, &recorded) != nil {
		recorded.Backend.Type = "unreadable"
	}
	backend := config.Backend{Type: cmp.Or(recorded.Backend.Type, "local"), Settings: map[string]string{}}
	var written map[string]string
	if configured := r.target.Module.Backend; configured != nil {
		backend.Type, written = configured.Type, configured.Settings
	}
	for _, name := range []string{"path", "workspace_dir"} {
		backend.Settings[name] = written[name]
		if value, ok := recorded.Backend.Config[name].(string); ok && written[name] == "" && recorded.Backend.Type == backend.Type {
			backend.Settings[name] = value
		}
	}
	return backend
}

func (r *loadedRoot) selectedWorkspace() string {
	file, err := r.file(r.options.dataFile(r.root, "environment"))
	if err != nil {
		return ""
	}
	return firstLine(string(file.Text))
}

func (r *loadedRoot) localStatePath(backend config.Backend) string {
	if name := r.target.Workspace; name != "" && name != defaultWorkspace {
		return filepath.Join(resolve(r.root, cmp.Or(backend.Settings["workspace_dir"], workspacesDir)), name, stateFile)
	}
	return resolve(r.root, cmp.Or(backend.Settings["path"], stateFile))
}
