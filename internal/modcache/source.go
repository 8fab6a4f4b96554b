// Package modcache names remote modules and finds them in the cache that package fetch fills.
// It never uses the network.
package modcache

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	getter "github.com/hashicorp/go-getter/v2"
	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
)

const openTofuRegistry = "registry.opentofu.org"

// ErrUnsupported is for a source that only the engine can download.
var ErrUnsupported = errors.New("only registry, git and HTTP sources can be fetched")

var (
	errNoAddress     = errors.New("its source is not a registry address, a URL, or a path that starts with ./ or ../")
	errInvalidURL    = errors.New("its source is not a valid URL")
	errUnescapedUser = errors.New("the user name or password in its source has a /, ? or #, which must be written as %2F, %3F or %23")
)

// Package is what one download brings: a repository, an archive or a version from a registry.
// It is comparable.
type Package struct {
	// Registry and Constraint are set for a package in a registry.
	Registry   tfaddr.ModulePackage
	Constraint string
	// IsTerragrunt means that it is written as tfr://, for which Terragrunt has a token of its own.
	IsTerragrunt bool
	// URL is set for any other, in go-getter's notation. It may hold a secret: show String.
	URL string
}

// Source is a module's folder in a package.
type Source struct {
	Package
	// Subdir may be a pattern, as in archive.tar.gz//*/modules/vpc.
	Subdir string
}

// Parse reads the source and version of a module call, which must not be a local path.
// Its errors never quote the source.
func Parse(source, constraint string, isOpenTofu bool) (Source, error) {
	if _, err := tfaddr.ParseModuleSource(source); err == nil {
		return parseRegistry(source, constraint, isOpenTofu)
	}
	return ParseURL(source)
}

// gitHost matches the start of a URL that Terragrunt clones, where the engines would download a file.
var gitHost = regexp.MustCompile(`(?i)^https?://((?:github\.com|gitlab\.com|bitbucket\.org)/)`)

// ParseTerragrunt reads the source of a Terragrunt unit, which must not be a local path. defaultHost,
// if not empty, is the registry for tfr:///. Its errors never quote the source.
func ParseTerragrunt(source, defaultHost string, isOpenTofu bool) (Source, error) {
	rest, isRegistry := strings.CutPrefix(source, "tfr://")
	if !isRegistry {
		return ParseURL(gitHost.ReplaceAllString(source, "$1"))
	}
	if strings.HasPrefix(rest, "/") {
		rest = strings.TrimPrefix(defaultHost+rest, "/")
	}
	address, query, _ := strings.Cut(rest, "?")
	values, _ := url.ParseQuery(query) // what is malformed gives no version
	parsed, err := parseRegistry(address, values.Get("version"), isOpenTofu)
	parsed.IsTerragrunt = true
	return parsed, err
}

func parseRegistry(address, constraint string, isOpenTofu bool) (Source, error) {
	module, err := tfaddr.ParseModuleSource(address)
	if err != nil {
		return Source{}, errors.New("its source is not a valid registry address")
	}
	namesHost := strings.HasPrefix(address, string(module.Package.Host))
	if isOpenTofu && module.Package.Host == tfaddr.DefaultModuleRegistryHost && !namesHost {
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

var (
	// unescapedUser matches https://to/ken@example.com/vpc, where a part of the token would pass for the
	// host and be shown. It takes an @ that is followed by a domain, an address or a port, or that
	// comes after a first word that is no domain.
	unescapedUser = regexp.MustCompile(`://.*[/?#].*@(?:(?:[\w-]+\.)+[A-Za-z]{2,}|\d+(?:\.\d+){3}|[\w.-]+:\d+)[:/]|` +
		`://[^.@/?#]+[/?#][^?]*@[A-Za-z][\w-]*/`)
	options = regexp.MustCompile(`\?[\w-]+=.*`)
	// otherKind matches the sources that the engines know besides git and HTTP: s3::, oci://, and buckets.
	otherKind = regexp.MustCompile(`^(?:git::)?[\w+-]+:(?::|//)|\.amazonaws\.com/|googleapis\.com/`)
)

// ParseURL reads a source that is not in a registry, and spells out its shorthand.
func ParseURL(source string) (Source, error) {
	if strings.ContainsFunc(source, unicode.IsControl) {
		return Source{}, errInvalidURL
	}
	if unescapedUser.MatchString(options.ReplaceAllString(source, "")) && !strings.Contains(source, "file://") {
		return Source{}, errUnescapedUser
	}
	rest, isGit := strings.CutPrefix(source, "git::")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "http::"), "https::")
	rest, subdir := getter.SourceDirSubdir(rest)
	rest, query, _ := strings.Cut(rest, "?")
	if !strings.Contains(rest, "://") {
		var inner string
		rest, inner = getter.SourceDirSubdir(expandGitShorthand(rest, isGit))
		subdir, isGit = path.Join(inner, subdir), true
	}
	scheme, _, _ := strings.Cut(strings.ToLower(rest), "://")
	isGit = isGit || scheme == "git" || scheme == "ssh"
	isFetchable := slices.Contains([]string{"git", "ssh", "http", "https"}, scheme) || scheme == "file" && isGit
	switch {
	case !isFetchable && otherKind.MatchString(source):
		return Source{}, ErrUnsupported
	case !isFetchable:
		return Source{}, errNoAddress
	}
	rest = strings.TrimSuffix(rest+"?"+query, "?")
	if _, err := url.Parse(rest); err != nil {
		return Source{}, errInvalidURL
	}
	if isGit {
		rest = "git::" + rest
	}
	return newSource(Package{URL: rest}, subdir)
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
	detectors := []getter.Detector{new(getter.GitHubDetector), new(getter.GitLabDetector), new(getter.GitDetector)}
	for _, detector := range detectors {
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
	return strings.TrimSpace(name + " " + p.Ref())
}

// minTokenLength tells a token from a user name such as git, and from an option such as depth=1.
const minTokenLength = 8

// Secrets lists the parts of the URL that may be credentials, decoded.
func (p Package) Secrets() []string {
	address := p.address()
	query := address.Query()
	query.Del("ref")
	password, _ := address.User.Password()
	secrets := []string{address.User.Username(), password}
	for _, values := range query {
		secrets = append(secrets, values...)
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minTokenLength })
}

// Address is the URL of a package that is not in a registry, without git::.
func (p Package) Address() url.URL { return *p.address() }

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
