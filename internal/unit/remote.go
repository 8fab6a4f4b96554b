package unit

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/settings"
)

// This file finds remote modules on this machine. Its errors never quote a source, which may hold a token.

var errNotInstalled = errors.New("it is not installed")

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
	dir, err := s.remoteDir(call.Source, call.Version, lack)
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

// remoteDir finds a source, of a call or a Terragrunt unit, among the copies that other roots have
// installed and in the cache. lack says why the root has no copy of its own; the error adds the cure.
func (s *sources) remoteDir(written, constraint string, lack error) (string, error) {
	initCommand := "`" + command(s.product) + " init`"
	if written == "" {
		return "", fmt.Errorf("%w: run %s", lack, initCommand)
	}
	source, err := modcache.Parse(written, constraint, s.product == dialect.OpenTofu)
	isFetchable := err == nil
	if !isFetchable && !errors.Is(err, modcache.ErrUnsupported) {
		return "", err
	}
	cached := ""
	if isFetchable {
		if s.Wanted != nil {
			s.Wanted(source.Package)
		}
		if source.URL == "" {
			written, constraint = source.Registry.String()+"//"+source.Subdir, source.Constraint
		}
		// Under an open constraint another root's copy may be of any age, and fetch has asked the registry.
		if cached = s.cachedDir(source); cached != "" && source.IsOpen() {
			return cached, nil
		}
	}
	switch dir := s.installedElsewhere(written, constraint); {
	case dir != "":
		return dir, nil
	case cached != "":
		return cached, nil
	case isFetchable:
		return "", fmt.Errorf("%w: %w or %s", lack, eval.ErrNotFetched, initCommand)
	}
	return "", fmt.Errorf("%w: run %s, or map its source to a local checkout in %s", lack, initCommand, settings.FileName)
}

// cachedDir returns "" for a source that was not fetched.
func (s *sources) cachedDir(source modcache.Source) string {
	cache := s.Options.ModuleCache
	if cache == "" {
		return ""
	}
	raw, _ := s.Files.Content(cache.RecordPath(source.Package)).Bytes(files.MaxFileSize)
	record, err := modcache.ParseRecord(raw)
	if err != nil || !s.Files.Exists(cache.Dir(record)) {
		return ""
	}
	return filepath.Join(cache.Dir(record), filepath.FromSlash(source.Subdir))
}

// IsCached reports whether a path is, or lies in, the folder of the modules that fetch has downloaded.
func (o *Options) IsCached(path string) bool {
	modules := o.ModuleCache.Modules()
	return o.ModuleCache != "" && strings.HasPrefix(path, modules) && files.Within(modules, path)
}
