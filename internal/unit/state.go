package unit

import (
	"bytes"
	"cmp"
	"errors"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// MaxStateSize is the size in bytes of the largest state or provider schema file that is read.
const MaxStateSize = 256 << 20

const defaultWorkspace = "default"

// ErrEmptyState is the error for a state with no content at all.
var ErrEmptyState = errors.New("it is empty, as after a `state pull` that failed; if nothing exists yet, use --first-apply instead")

// ParseState reads a state that is meant to tell what exists.
func ParseState(raw []byte) (*config.State, error) {
	if len(bytes.Trim(raw, " \t\r\n\x00\ufeff")) == 0 {
		return nil, ErrEmptyState
	}
	return config.ParseState(raw)
}

// setState gives a unit the workspace and the state that its plan would start from.
func (l Loader) setState(u *Unit, backend backend) {
	local, inputs := localStates{l, backend, u.Root.Dir, &u.Target}, l.Options.inputs(u.Root.Dir)
	mayBeRemote := backend.kind != localBackend || u.Root.MayBeSource
	env := u.environment
	env.Workspace = cmp.Or(env.Workspace, u.code.arguments.Environ["TF_WORKSPACE"])
	workspace, isCertain := local.workspace(env, mayBeRemote)
	if isCertain {
		u.Target.Workspace, u.Setup.Workspace = workspace, workspace
	}

	named := u.environment.State
	if inputs.StateFile != "" {
		named = settings.NamedFile{Path: inputs.StateFile}
	}
	if state := cmp.Or(inputs.States[u.Root.Environment], inputs.State); state != nil {
		u.Target.State, u.Setup.State = state, "state loaded in memory"
		return
	}
	if named.Path != "" {
		l.readState(u, named, true)
		return
	}
	path, isKnown := local.path(workspace)
	switch {
	case isKnown && l.Files.Exists(path):
		l.readState(u, settings.NamedFile{Path: path}, false)
	case mayBeRemote:
		u.Target.RemoteState, u.Setup.State = true, "remote state not loaded"
	case !isKnown || backend.isPartial:
		u.Target.RemoteState, u.Setup.State = true, "state not found"
	default:
		u.Setup.State = "no state (first apply)"
	}
}

// workspace returns the workspace whose local state a plan starts from, or "" if that cannot be told.
// It reports whether that is certain enough to be the value of terraform.workspace.
func (s localStates) workspace(env environment, mayBeRemote bool) (string, bool) {
	if env.Workspace != "" {
		return env.Workspace, true
	}
	selected := s.selectedWorkspace(s.dir)
	if env.varFile != "" && selected != env.Name {
		// Teams often give each var file a workspace of its name.
		switch {
		case s.has(env.Name):
			return env.Name, true
		case s.rootVarFiles(s.dir).named(selected) != nil:
			return "", false
		case selected == "" || selected == defaultWorkspace && s.Options.Workspace == "":
			return defaultWorkspace, false
		}
	}
	return cmp.Or(selected, defaultWorkspace), selected != "" || !mayBeRemote && !env.isWorkspaceOpen
}

// selectedWorkspace returns the one that TF_WORKSPACE or `workspace select` names, or "".
func (l Loader) selectedWorkspace(dir string) string {
	file, err := l.Files.File(l.Options.dataFile(dir, "environment"))
	if err != nil || l.Options.Workspace != "" {
		return l.Options.Workspace
	}
	return firstLine(string(file.Text))
}

// readState gives a unit the state in a file. With isNamed, the user asked for that file.
func (l Loader) readState(u *Unit, file settings.NamedFile, isNamed bool) {
	state, err := files.Decode(l.Files, u.code.sources.rootCache(), "state", file.Path, decodeState)
	switch name := u.code.relative(file.Path); {
	case errors.Is(err, ErrEmptyState) && !isNamed:
		// The engine leaves an empty file behind when it moves the state to a backend.
		u.Setup.State = "empty state (first apply)"
	case err != nil:
		// Objects exist, and which is as much out of sight as with a remote backend.
		u.Target.RemoteState, u.Setup.State = true, "state unreadable"
		skipped := note(placeOf(file), "The state in %s is not used: %v.", name, err)
		if isNamed {
			skipped.Severity, skipped.Named = diag.Warning, true
		}
		u.Skipped = append(u.Skipped, skipped)
	default:
		u.Target.State, u.Setup.State = state, "state from "+name
	}
}

func decodeState(found files.Content) (*config.State, error) {
	raw, err := found.Bytes(MaxStateSize)
	if err != nil {
		return nil, err
	}
	return ParseState(raw)
}
