package unit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/settings"
)

// This file finds remote modules on this machine. Its errors never quote a source, which may hold a token.

var (
	errNotInstalled   = errors.New("it is not installed")
	errVariableSource = fmt.Errorf("%w, written as a constant string", modcache.ErrUnsupported)
)

// remote finds the module of a call whose source is no relative path.
func (s *sources) remote(call *config.Block, key string) (*config.Module, error) {
	module, lack := s.installed(call, key)
	if lack == nil {
		return module, nil
	}
	dir, found := s.settings.Checkout(call.Source)
	if !found && filepath.IsAbs(call.Source) {
		dir, found = filepath.Clean(call.Source), true
	}
	if found {
		module, err := s.loadModule(dir)
		if err != nil {
			return nil, fmt.Errorf("the folder that stands for its source cannot be read (%w): check the path", err)
		}
		return module, nil
	}
	dir, err := s.callSourceDir(call, lack)
	if err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.uninstalled[key] = true
		return nil, err
	}
	if module, err = s.loadModule(dir); err != nil {
		return nil, fmt.Errorf("its downloaded copy cannot be read (%w): check the folder after // in its source", err)
	}
	return module, nil
}

// installed returns the copy that init has downloaded for this root.
func (s *sources) installed(call *config.Block, key string) (*config.Module, error) {
	manifest, err := readManifest(s.Files, s.rootCache(), s.Options.manifestFile(s.root))
	record, found := manifest[key]
	switch {
	case err != nil && !files.IsMissing(err):
		return nil, err
	case !found && call.Source == "":
		return nil, errors.New("its source is not a constant string, and it is not installed")
	case !found:
		return nil, errNotInstalled
	case call.Source != "" && settings.ParseSourceAddress(call.Source) != settings.ParseSourceAddress(record.Source):
		return nil, errors.New("its source has changed since it was installed")
	case !versionAllowed(call.Version, record.Version):
		return nil, fmt.Errorf("the installed version %s does not meet %q", record.Version, call.Version)
	}
	module, err := s.loadModule(files.Resolve(s.root, record.Dir))
	if err != nil {
		return nil, fmt.Errorf("its installed copy cannot be read (%w)", err)
	}
	return module, nil
}

// remoteSource is the source of a call or of a Terragrunt unit.
type remoteSource struct {
	modcache.Source
	// err says why Source is empty.
	err                 error
	written, constraint string
	at                  hcl.Range
}

func (s *sources) parseSource(call *config.Block) (modcache.Source, error) {
	return modcache.Parse(call.Source, call.Version, s.product == dialect.OpenTofu)
}

// callSourceDir finds the source of a call. lack says why the root has no copy of its own.
func (s *sources) callSourceDir(call *config.Block, lack error) (string, error) {
	if call.Source == "" {
		s.tellUnfetchable(call.SourceRange, errVariableSource)
		return "", fmt.Errorf("%w: run `%s init`", lack, command(s.product))
	}
	parsed, err := s.parseSource(call)
	return s.findRemote(remoteSource{parsed, err, call.Source, call.Version, call.SourceRange}, lack)
}

// terragruntSourceDir finds the source of a Terragrunt unit.
func (s *sources) terragruntSourceDir(written string, at hcl.Range) (string, error) {
	defaultHost := s.Options.Environ["TG_TF_DEFAULT_REGISTRY_HOST"]
	parsed, err := modcache.ParseTerragrunt(written, defaultHost, s.product == dialect.OpenTofu)
	return s.findRemote(remoteSource{parsed, err, written, "", at}, errNotInstalled)
}

// findRemote looks for a source among the copies that other roots have installed, and in the cache.
// Its error says why the module is missing, and what to do.
func (s *sources) findRemote(source remoteSource, lack error) (string, error) {
	cached, failure := "", ""
	if source.err == nil {
		if s.Wanted != nil {
			s.Wanted(source.Package)
		}
		if source.URL == "" {
			source.written, source.constraint = source.Registry.String()+"//"+source.Subdir, source.Constraint
		}
		failure = s.Options.FailedDownloads[source.Key()]
		if failure == "" {
			cached = s.cachedDir(source.Source)
		}
		// Under an open constraint another root's copy may be of any age, and fetch has asked the registry.
		if cached != "" && source.IsOpen() {
			return cached, nil
		}
	}
	if dir := cmp.Or(s.installedElsewhere(source.written, source.constraint), cached); dir != "" {
		return dir, nil
	}
	if source.err != nil {
		s.tellUnfetchable(source.at, source.err)
	}
	initCommand := "`" + command(s.product) + " init`"
	switch {
	case failure != "":
		return "", fmt.Errorf("%w: %s", graph.ErrDownloadFailed, strings.TrimSuffix(failure, "."))
	case source.err == nil:
		return "", fmt.Errorf("%w: %w or %s", lack, graph.ErrNotFetched, initCommand)
	case errors.Is(source.err, modcache.ErrUnsupported):
		return "", fmt.Errorf("%w: run %s, or map its source to a local checkout in %s", lack, initCommand, settings.FileName)
	case s.Options.FailedDownloads != nil:
		return "", fmt.Errorf("%w: %w", graph.ErrDownloadFailed, source.err)
	}
	return "", source.err
}

func (s *sources) tellUnfetchable(at hcl.Range, reason error) {
	if s.Unfetchable != nil {
		s.Unfetchable(at, reason)
	}
}

// cachedRecord returns the record of a package that was fetched.
func (s *sources) cachedRecord(wanted modcache.Package) (modcache.Record, bool) {
	cache := s.Options.ModuleCache
	if cache == "" {
		return modcache.Record{}, false
	}
	raw, _ := s.Files.Content(cache.RecordPath(wanted)).Bytes(files.MaxFileSize)
	record, err := modcache.ParseRecord(raw)
	return record, err == nil && s.Files.Exists(cache.Dir(record))
}

// cachedDir returns "" for a source that was not fetched.
func (s *sources) cachedDir(source modcache.Source) string {
	record, found := s.cachedRecord(source.Package)
	if !found {
		return ""
	}
	dir := s.Options.ModuleCache.Dir(record)
	for name := range strings.SplitSeq(source.Subdir, "/") {
		dir = filepath.Join(dir, s.matchFolder(dir, name))
	}
	return dir
}

// matchFolder returns the one folder in dir that a pattern such as * stands for, or else the pattern.
func (s *sources) matchFolder(dir, pattern string) string {
	children, _ := s.Files.List(dir) // loading the module reports a folder that cannot be read
	var matches []string
	for _, child := range children {
		if isMatch, _ := path.Match(pattern, child.Name); isMatch && child.IsDir {
			matches = append(matches, child.Name)
		}
	}
	if len(matches) != 1 {
		return pattern
	}
	return matches[0]
}

// IsCached reports whether a path is, or lies in, the folder of the modules that fetch has downloaded.
func (o *Options) IsCached(file string) bool {
	modules := o.ModuleCache.Modules()
	return o.ModuleCache != "" && strings.HasPrefix(file, modules) && files.Within(modules, file)
}
