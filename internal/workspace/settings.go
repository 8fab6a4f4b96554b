package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
)

// SettingsFile is the name of the optional settings file.
const SettingsFile = ".tfknown.hcl"

// Off is the severity of a code that is not reported.
const Off diag.Severity = 0

// Settings is a settings file. Without one, all is empty.
type Settings struct {
	Path string
	// Engine is the zero Engine when not set.
	Engine     dialect.Engine
	FirstApply bool
	Severities map[diag.Code]diag.Severity
	// Excludes are patterns relative to the file's folder.
	Excludes    []string
	SchemaFiles []NamedFile
	// Roots is keyed by folder.
	Roots         map[string]*RootSettings
	moduleSources []moduleSource

	// Problems lists the mistakes in the file. What they spoil is left out, and the rest holds.
	Problems []config.Problem
}

// RootSettings describes a folder that the settings declare to be a root.
type RootSettings struct {
	Range  hcl.Range
	Engine dialect.Engine
	// Shared applies to every environment.
	Shared       Environment
	Environments []Environment
}

// Environment is one way of planning a root.
type Environment struct {
	Name      string
	VarFiles  []NamedFile
	State     NamedFile
	Workspace string
}

// NamedFile is a path and the place that names it.
type NamedFile struct {
	Path  string
	Range hcl.Range
}

// moduleSource maps the package of a remote module to a local checkout.
type moduleSource struct {
	address sourceAddress
	dir     string
}

// Settings returns the nearest settings file in or above a folder.
func (s *Snapshot) Settings(dir string) *Settings { return s.view().settings(dir) }

var noSettings = &Settings{}

func (v view) settings(dir string) *Settings {
	for dir := range ancestors(dir) {
		if settings := v.settingsIn(dir); settings != nil {
			return settings
		}
	}
	return noSettings
}

func (v view) settingsIn(dir string) *Settings {
	path := filepath.Join(dir, SettingsFile)
	settings, err := decode(v, v.decoded, "settings", path, func(found content) (*Settings, error) {
		file, err := found.file()
		if err != nil {
			return nil, err
		}
		return parseSettings(file), nil
	})
	if err != nil && !isMissing(err) && v.exists(path) {
		message := fmt.Sprintf("The settings cannot be read: %v.", err)
		return &Settings{Path: path, Problems: []config.Problem{{Range: StartOf(path), Message: message}}}
	}
	return settings
}

// SettingsProblems lists the mistakes in a settings file, and the roots that it names in vain.
func (s *Snapshot) SettingsProblems(settings *Settings) []config.Problem {
	problems := slices.Clone(settings.Problems)
	for _, dir := range slices.Sorted(maps.Keys(settings.Roots)) {
		if !slices.ContainsFunc(s.view().fileNames(dir), IsConfigFile) {
			problems = append(problems, config.Problem{Range: settings.Roots[dir].Range, Message: "This root's folder has no configuration files."})
		}
	}
	return problems
}

// Names reports whether the settings give a file to a root, as its variables or state.
func (s *Settings) Names(root Root, path string) bool {
	environment := s.environment(root)
	return environment.State.Path == path || slices.ContainsFunc(environment.VarFiles, func(file NamedFile) bool { return file.Path == path })
}

// excludes reports whether a pattern matches the path or a folder above it.
func (s *Settings) excludes(path string) bool {
	if len(s.Excludes) == 0 {
		return false
	}
	relative, err := filepath.Rel(filepath.Dir(s.Path), path)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	return slices.ContainsFunc(s.Excludes, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(relative))
	})
}

// mapped returns the local folder that stands for a remote module.
func (s *Settings) mapped(written string) (string, bool) {
	if len(s.moduleSources) == 0 {
		return "", false
	}
	address, dir := parseSourceAddress(written), ""
	for _, mapping := range s.moduleSources {
		if mapping.address.repository != address.repository {
			continue
		}
		below, err := filepath.Rel(filepath.Clean(mapping.address.subdir), filepath.Clean(address.subdir))
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		// A mapping that names a ref outranks those that do not.
		if mapping.address.query != "" && mapping.address.query == address.query {
			return filepath.Join(mapping.dir, below), true
		}
		if mapping.address.query == "" && dir == "" {
			dir = filepath.Join(mapping.dir, below)
		}
	}
	return dir, dir != ""
}

// StartOf is the range of a finding about a whole file.
func StartOf(path string) hcl.Range {
	return hcl.Range{Filename: path, Start: hcl.InitialPos, End: hcl.InitialPos}
}
