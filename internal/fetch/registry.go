package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"sync"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/disco"

	"tfknown-ls/internal/modcache"
)

const maxAnswerSize = 32 << 20

// registry speaks the module registry protocol, with any host.
type registry struct {
	transport http.RoundTripper
	config    func() (cliConfig, error)
	services  memo[svchost.Hostname, service]
	versions  memo[tfaddr.ModulePackage, []string]
}

// service is where a host serves modules.
type service struct {
	host   svchost.Hostname
	base   *url.URL
	client *http.Client
}

func newRegistry(environ []string, transport http.RoundTripper) *registry {
	return &registry{transport: transport, config: sync.OnceValues(func() (cliConfig, error) { return loadCLIConfig(environ) })}
}

func (r *registry) service(ctx context.Context, host svchost.Hostname) (service, error) {
	return r.services.get(host, func() (service, error) {
		config, err := r.config()
		if err != nil {
			return service{}, err
		}
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		discovery := disco.New()
		discovery.Transport = cancellable{authorized{r.transport, &url.URL{Scheme: "https", Host: host.String()}, config.tokens[host]}, ctx}
		if services, found := config.services[host]; found {
			discovery.ForceHostServices(host, services)
		}
		base, err := discovery.DiscoverServiceURL(host, "modules.v1")
		if err != nil {
			return service{}, err
		}
		return service{host, base, newClient(authorized{r.transport, base, config.tokens[host]})}, nil
	})
}

// newest is the version that the engine would install.
func (r *registry) newest(ctx context.Context, wanted modcache.Package) (*version.Version, error) {
	offered, err := r.versions.get(wanted.Registry, func() ([]string, error) {
		var answer struct {
			Modules []struct{ Versions []struct{ Version string } }
		}
		if _, err := r.get(ctx, wanted.Registry, &answer, "versions"); err != nil || len(answer.Modules) == 0 {
			return nil, err
		}
		var offered []string
		for _, entry := range answer.Modules[0].Versions {
			offered = append(offered, entry.Version)
		}
		return offered, nil
	})
	if err != nil {
		return nil, err
	}
	if newest := wanted.Newest(offered); newest != nil {
		return newest, nil
	}
	cure := "Check the module's source."
	if latest := (modcache.Package{}).Newest(offered); latest != nil {
		cure = fmt.Sprintf("Check the module's version; the newest is %s.", latest)
	}
	return nil, curable{errors.New("the registry has no such version"), cure}
}

var relativeLocation = regexp.MustCompile(`^\.{0,2}/`)

// location is where a version's files are.
func (r *registry) location(ctx context.Context, module tfaddr.ModulePackage, listed string) (modcache.Source, error) {
	var answer struct{ Location string }
	response, err := r.get(ctx, module, &answer, listed, "download")
	if err != nil {
		return modcache.Source{}, err
	}
	// OpenTofu's registry answers in the body.
	location := cmp.Or(response.Header.Get("X-Terraform-Get"), answer.Location)
	if location == "" {
		return modcache.Source{}, errors.New("the registry does not say where the module is")
	}
	if relative, err := url.Parse(location); err == nil && relativeLocation.MatchString(location) {
		location = response.Request.URL.ResolveReference(relative).String()
	}
	return modcache.ParseURL(location)
}

// get asks about a module and decodes the answer, unless a header stands for it. The body of the
// response is closed.
func (r *registry) get(ctx context.Context, module tfaddr.ModulePackage, answer any, path ...string) (*http.Response, error) {
	service, err := r.service(ctx, module.Host)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, (retries+1)*requestTimeout)
	defer cancel()
	address := service.base.JoinPath(module.ForRegistryProtocol()).JoinPath(path...)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := service.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, service.refusal(response.StatusCode)
	case response.StatusCode == http.StatusNoContent || response.Header.Get("X-Terraform-Get") != "":
		return response, nil
	case json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(answer) != nil:
		return nil, errors.New("the registry's answer is not the JSON that the protocol asks for")
	}
	return response, nil
}

func (s service) refusal(status int) error {
	err := fmt.Errorf("the registry answered %d %s", status, http.StatusText(status))
	login := fmt.Sprintf("set %s, or run `terraform login %s`.", tokenVariable(s.host), s.host.ForDisplay())
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return curable{err, "It needs a valid token: " + login}
	case http.StatusNotFound:
		return curable{err, "Check the module's source. For a private module, " + login}
	}
	return err
}
