// Package modcache names remote modules and finds them in the cache that package fetch fills.
// It never uses the network.
package modcache

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	getter "github.com/hashicorp/go-getter/v2"
	"github.com/hashicorp/go-version"
	lru "github.com/hashicorp/golang-lru/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
)

const openTofuRegistry = "registry.opentofu.org"

// ErrUnsupported is for a source that only the engine can download.
var ErrUnsupported = errors.New("only registry, git and HTTP sources can be fetched")

// Package is what one download brings: a repository, an archive or a version from a registry.
// It is comparable.
type Package struct {
	// Registry and Constraint are set for a package in a registry.
	Registry   tfaddr.ModulePackage
	Constraint string
	// URL is set for any other, in go-getter's notation. It may hold a secret: show String.
	URL string
}

// Source is a module's folder in a package.
type Source struct {
	Package
	Subdir string
}

// Parse reads the source and version of a module call, or the source of a Terragrunt unit, which
// must not be a local path. Its errors never quote the source.
func Parse(source, constraint string, isOpenTofu bool) (Source, error) {
	key := written{source, constraint, isOpenTofu}
	found, known := recent.Get(key)
	if !known {
		found.source, found.err = parse(source, constraint, isOpenTofu)
		recent.Add(key, found)
	}
	return found.source, found.err
}

type written struct {
	source, constraint string
	isOpenTofu         bool
}

type parsed struct {
	source Source
	err    error
}

// recent has the sources that were read last, which an estate repeats in every root.
var recent, _ = lru.New[written, parsed](512) // the only error is for a size that is not positive

func parse(source, constraint string, isOpenTofu bool) (Source, error) {
	if rest, found := strings.CutPrefix(source, "tfr://"); found {
		address, query, _ := strings.Cut(rest, "?")
		values, _ := url.ParseQuery(query) // what is malformed gives no version
		return parseRegistry(strings.TrimPrefix(address, "/"), values.Get("version"), isOpenTofu)
	}
	if _, err := tfaddr.ParseModuleSource(source); err == nil {
		return parseRegistry(source, constraint, isOpenTofu)
	}
	return ParseURL(source)
}

func parseRegistry(address, constraint string, isOpenTofu bool) (Source, error) {
	module, err := tfaddr.ParseModuleSource(address)
	if err != nil {
		return Source{}, errors.New("its source is not a valid registry address")
	}
	if isOpenTofu && module.Package.Host == tfaddr.DefaultModuleRegistryHost && !strings.HasPrefix(address, string(module.Package.Host)) {
		module.Package.Host = openTofuRegistry
	}
	found := Package{Registry: module.Package, Constraint: strings.TrimSpace(constraint)}
	if _, err := version.NewConstraint(constraint); err != nil && found.Constraint != "" {
		return Source{}, errors.New("its version is not a valid constraint")
	}
	if exact := exactVersion(constraint); exact != nil {
		found.Constraint = exact.String()
	}
	return newSource(found, module.Subdir)
}

// ParseURL reads a source that is not in a registry, and spells out its shorthand.
func ParseURL(source string) (Source, error) {
	rest, isGit := strings.CutPrefix(source, "git::")
	if forced, after, found := strings.Cut(rest, "::"); found && (forced == "http" || forced == "https") {
		rest = after
	}
	rest, subdir := getter.SourceDirSubdir(rest)
	rest, query, _ := strings.Cut(rest, "?")
	if !strings.Contains(rest, "://") {
		var inner string
		rest, inner = getter.SourceDirSubdir(expandGitShorthand(rest, isGit))
		subdir, isGit = path.Join(inner, subdir), true
	}
	address, err := url.Parse(rest)
	if err != nil {
		return Source{}, ErrUnsupported
	}
	switch address.Scheme {
	case "git", "ssh":
		isGit = true
	case "file":
		if !isGit {
			return Source{}, ErrUnsupported
		}
	case "http", "https":
	default:
		return Source{}, ErrUnsupported
	}
	if isGit {
		rest = "git::" + rest
	}
	// Only the download can tell which folder a pattern stands for.
	if strings.Contains(subdir, "*") {
		rest, subdir = rest+"//"+subdir, ""
	}
	return newSource(Package{URL: strings.TrimSuffix(rest+"?"+query, "?")}, subdir)
}

// expandGitShorthand returns "" for what is no shorthand.
func expandGitShorthand(source string, isGit bool) string {
	if isGit && filepath.IsAbs(source) {
		return "file:///" + strings.TrimPrefix(filepath.ToSlash(source), "/")
	}
	// go-getter would ask Bitbucket's API, though Bitbucket hosts nothing but git.
	if rest, found := strings.CutPrefix(source, "bitbucket.org/"); found {
		return strings.Replace(expandGitShorthand("github.com/"+rest, true), "github.com", "bitbucket.org", 1)
	}
	for _, detector := range []getter.Detector{new(getter.GitHubDetector), new(getter.GitLabDetector), new(getter.GitDetector)} {
		if expanded, ok, err := detector.Detect(source, ""); ok && err == nil {
			return strings.TrimPrefix(expanded, "git::")
		}
	}
	return ""
}

func newSource(found Package, subdir string) (Source, error) {
	subdir = path.Clean(strings.TrimLeft(subdir, "/"))
	if !filepath.IsLocal(subdir) {
		return Source{}, errors.New("the folder after // in its source leads out of the package")
	}
	return Source{found, subdir}, nil
}

// String names the package without credentials.
func (p Package) String() string {
	if p.URL == "" {
		return strings.TrimSpace(p.Registry.ForDisplay() + " " + p.Constraint)
	}
	address := p.address()
	name := address.Host + strings.TrimSuffix(address.Path, ".git")
	return strings.TrimSpace(name + " " + address.Query().Get("ref"))
}

func (p Package) address() *url.URL {
	address, _ := url.Parse(strings.TrimPrefix(p.URL, "git::"))
	return cmp.Or(address, &url.URL{})
}

// Key is the same for all spellings of a package. It leaves out what does not change the content:
// the transport, credentials, and which of the two public registries is asked.
func (p Package) Key() string {
	if p.URL == "" {
		registry := p.Registry
		if registry.Host == openTofuRegistry {
			registry.Host = tfaddr.DefaultModuleRegistryHost
		}
		return "registry " + strings.ToLower(registry.String()) + " " + p.Constraint
	}
	address := p.address()
	query := address.Query()
	query.Del("depth")
	query.Del("sshkey")
	return "url " + strings.ToLower(address.Host) + strings.TrimSuffix(address.Path, ".git") + "?" + query.Encode()
}
