// Package settings reads .tfknown.hcl.
package settings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// FileName is the name of the optional settings file.
const FileName = ".tfknown.hcl"

// Off is the severity of a code that is not reported.
const Off diag.Severity = 0

// Settings is a settings file. Without one, all is empty.
type Settings struct {
	Path string
	// Engine is the zero Engine when not set.
	Engine     dialect.Engine
	FirstApply bool
	// Since names the base revision, or is "none" or empty.
	Since      string
	Severities map[diag.Code]diag.Severity
	// Patterns are those of exclude, relative to the file's folder.
	Patterns    []string
	SchemaFiles []NamedFile
	// Workspaces has patterns for those of each root that uses terraform.workspace.
	Workspaces []string
	// Roots is keyed by folder.
	Roots         map[string]*Root
	moduleSources []moduleSource

	// Problems lists the mistakes in the file. What they spoil is left out, and the rest holds.
	Problems []config.Problem
}

// Root describes a folder that the settings declare to be a root.
type Root struct {
	Range  hcl.Range
	Engine dialect.Engine
	// Shared applies to every environment.
	Shared       Environment
	Environments []Environment
	// Workspaces has patterns for its workspaces.
	Workspaces []string
}

// dirPlaceholder stands in the name of a workspace for that of the root's folder.
const dirPlaceholder = "{dir}"

// Expand returns the workspaces that patterns such as {dir}-production name for the root in a folder.
func Expand(patterns []string, dir string) []string {
	names := make([]string, len(patterns))
	for i, pattern := range patterns {
		names[i] = strings.ReplaceAll(pattern, dirPlaceholder, filepath.Base(dir))
	}
	return names
}

// Environment is one way of planning a root.
type Environment struct {
	Name      string
	VarFiles  []NamedFile
	State     NamedFile
	Workspace string
	// Inferred means that nothing declares it: the code names the workspace, or the value of a variable.
	Inferred bool
}

// NamedFile is a path and the place that names it.
type NamedFile struct {
	Path  string
	Range hcl.Range
}

// moduleSource maps the package of a remote module to a local checkout.
type moduleSource struct {
	address SourceAddress
	dir     string
}

// Excludes reports whether a pattern matches the path or a folder above it.
func (s *Settings) Excludes(path string) bool {
	if len(s.Patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(filepath.Dir(s.Path), path)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	return slices.ContainsFunc(s.Patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(relative))
	})
}

// HasCheckouts reports whether a local folder stands for any remote module.
func (s *Settings) HasCheckouts() bool { return len(s.moduleSources) > 0 }

// Checkout returns the local folder that stands for a remote module.
func (s *Settings) Checkout(written string) (string, bool) {
	if len(s.moduleSources) == 0 {
		return "", false
	}
	address, dir := ParseSourceAddress(written), ""
	for _, mapping := range s.moduleSources {
		if mapping.address.Repository != address.Repository {
			continue
		}
		below, err := filepath.Rel(filepath.Clean(mapping.address.Subdir), filepath.Clean(address.Subdir))
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		// A mapping that names a ref outranks those that do not.
		if mapping.address.Query != "" && mapping.address.Query == address.Query {
			return filepath.Join(mapping.dir, below), true
		}
		if mapping.address.Query == "" && dir == "" {
			dir = filepath.Join(mapping.dir, below)
		}
	}
	return dir, dir != ""
}

// None stands for the lack of a settings file.
var None = &Settings{}

// Nearest returns the settings file in or above a folder, or None.
func Nearest(view files.View, cache *files.Decoded, dir string) *Settings {
	for dir := range files.Ancestors(dir) {
		path := filepath.Join(dir, FileName)
		settings, err := files.Decode(view, cache, "settings", path, func(found files.Content) (*Settings, error) {
			file, err := found.File()
			if err != nil {
				return nil, err
			}
			return parse(view, file), nil
		})
		if err == nil {
			return settings
		}
		if !files.IsMissing(err) && view.Exists(path) {
			message := fmt.Sprintf("The settings cannot be read: %v.", err)
			return &Settings{Path: path, Problems: []config.Problem{{Range: source.StartOf(path), Message: message}}}
		}
	}
	return None
}

// Environment lays one environment of a root over what all its environments share.
func (s *Settings) Environment(dir, name string) Environment {
	declared := s.Roots[dir]
	if declared == nil {
		return Environment{}
	}
	merged := declared.Shared
	for _, own := range declared.Environments {
		if own.Name == name {
			merged = Environment{
				Name:      own.Name,
				VarFiles:  slices.Concat(merged.VarFiles, own.VarFiles),
				State:     cmp.Or(own.State, merged.State),
				Workspace: cmp.Or(own.Workspace, merged.Workspace),
			}
		}
	}
	return merged
}

// Names reports whether a file holds the environment's variables or state.
func (e Environment) Names(path string) bool {
	return e.State.Path == path || slices.ContainsFunc(e.VarFiles, func(file NamedFile) bool { return file.Path == path })
}
