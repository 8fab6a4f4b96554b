package unit

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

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

// setState finds the workspace and the state that a plan would start from.
func (u *Unit) setState(backend backend) {
	mayBeRemote := backend.kind != localBackend || u.Root.MayBeSource
	workspace := u.setWorkspace(backend, mayBeRemote)

	named := u.environment.State
	if u.inputs.StateFile != "" {
		named = settings.NamedFile{Path: u.inputs.StateFile}
	}
	if state := cmp.Or(u.inputs.States[u.Root.Environment], u.inputs.State); state != nil {
		u.Target.State, u.Setup.State = state, "state loaded in memory"
		return
	}
	if named.Path != "" {
		u.readState(named, true)
		return
	}
	path, isFollowed := u.localState(backend, workspace)
	switch {
	case isFollowed && u.Files.Exists(path):
		u.readState(settings.NamedFile{Path: path}, false)
	case mayBeRemote:
		u.Target.RemoteState, u.Setup.State = true, "remote state not loaded"
	case !isFollowed || backend.isPartial:
		u.Target.RemoteState, u.Setup.State = true, "state not found"
	default:
		u.Setup.State = "no state (first apply)"
	}
}

// setWorkspace sets terraform.workspace where it is in sight, and returns the workspace whose
// local state the plan starts from, or "" if that cannot be told.
func (u *Unit) setWorkspace(backend backend, mayBeRemote bool) string {
	hasState := func(workspace string) bool {
		path, isFollowed := u.localState(backend, workspace)
		return isFollowed && u.Files.Exists(path)
	}
	selected := cmp.Or(u.environment.Workspace, u.Options.Workspace, u.selectedWorkspace())
	if own := u.ownEnvironment(); own != nil && u.environment.Workspace == "" && selected != own.name {
		// Teams often give each variables file a workspace of its name.
		isAnothers := slices.ContainsFunc(u.found, func(other foundEnvironment) bool { return other.name == selected })
		switch {
		case hasState(own.name):
			selected = own.name
		case isAnothers:
			return ""
		case selected == "" || selected == defaultWorkspace && u.Options.Workspace == "":
			return defaultWorkspace
		}
	}
	if u.Target.Workspace = selected; selected == "" && !mayBeRemote {
		u.Target.Workspace = defaultWorkspace
	}
	return cmp.Or(selected, defaultWorkspace)
}

func (u *Unit) selectedWorkspace() string {
	file, err := u.Files.File(u.Options.dataFile(u.root, "environment"))
	if err != nil {
		return ""
	}
	return firstLine(string(file.Text))
}

func (u *Unit) readState(file settings.NamedFile, isNamed bool) {
	state, err := files.Decode(u.Files, u.rootCache(), "state", file.Path, func(found files.Content) (*config.State, error) {
		raw, err := found.Bytes(MaxStateSize)
		if err != nil {
			return nil, err
		}
		return ParseState(raw)
	})
	switch {
	case errors.Is(err, ErrEmptyState) && !isNamed:
		// The engine leaves an empty file behind when it moves the state to a backend.
		u.Setup.State = "empty state (first apply)"
	case err != nil:
		// Objects exist, and which is as much out of sight as with a remote backend.
		u.Target.RemoteState, u.Setup.State = true, "state unreadable"
		skipped := Skipped{Severity: diag.Info}
		if isNamed {
			skipped = Skipped{Severity: diag.Warning, Named: true}
		}
		u.skip(skipped, file, "The state in %s is not used: %v.", u.relative(file.Path), err)
	default:
		u.Target.State, u.Setup.State = state, "state from "+u.relative(file.Path)
	}
}
