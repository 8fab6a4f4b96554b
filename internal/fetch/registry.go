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
	services  memo[account, service]
	versions  memo[listing, []string]
	// notes is written when the CLI configuration is read, which happens once.
	notes []string
}

// account is a host, and the token to send it.
type account struct {
	host  svchost.Hostname
	token string
}

// listing is a module whose versions an account may list.
type listing struct {
	account
	module tfaddr.ModulePackage
}

// service is where a host serves modules.
type service struct {
	account
	base   *url.URL
	client *http.Client
}

func newRegistry(environ []string, transport http.RoundTripper) *registry {
	r := &registry{transport: transport}
	r.config = sync.OnceValues(func() (cliConfig, error) {
		config, err := loadCLIConfig(environ)
		r.notes = config.notes
		return config, err
	})
	return r
}

// service finds where the host of a package serves modules.
func (r *registry) service(ctx context.Context, wanted modcache.Package) (service, error) {
	config, err := r.config()
	if err != nil {
		return service{}, err
	}
	host, token := wanted.Registry.Host, config.token(wanted)
	return r.services.get(account{host, token}, func() (service, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		discovery := disco.New()
		origin := &url.URL{Scheme: "https", Host: host.String()}
		discovery.Transport = cancellable{authorized{r.transport, origin, token}, ctx}
		if services, found := config.services[host]; found {
			discovery.ForceHostServices(host, services)
		}
		base, err := discovery.DiscoverServiceURL(host, "modules.v1")
		if err != nil {
			return service{}, err
		}
		return service{account{host, token}, base, newClient(authorized{r.transport, base, token})}, nil
	})
}

// newest is the version that the engine would install.
func (r *registry) newest(ctx context.Context, wanted modcache.Package) (*version.Version, error) {
	service, err := r.service(ctx, wanted)
	if err != nil {
		return nil, err
	}
	offered, err := r.versions.get(listing{service.account, wanted.Registry}, func() ([]string, error) {
		var answer struct {
			Modules []struct{ Versions []struct{ Version string } }
		}
		if _, err := service.get(ctx, wanted.Registry, &answer, "versions"); err != nil || len(answer.Modules) == 0 {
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

// location asks where a version's files are.
func (r *registry) location(ctx context.Context, wanted modcache.Package, version string) (location, error) {
	service, err := r.service(ctx, wanted)
	if err != nil {
		return location{}, err
	}
	// OpenTofu also takes an answer in the body. With use_registry_credentials, true or false, that names an archive.
	var answer struct {
		Location  string
		SendToken *bool `json:"use_registry_credentials"`
	}
	response, err := service.get(ctx, wanted.Registry, &answer, version, "download")
	if err != nil {
		return location{}, err
	}
	address := cmp.Or(answer.Location, response.Header.Get("X-Terraform-Get"))
	if address == "" {
		return location{}, errors.New("the registry does not say where the module is")
	}
	found := location{isArchive: answer.SendToken != nil}
	relative, err := url.Parse(address)
	if err == nil && (found.isArchive || relativeLocation.MatchString(address)) {
		address = response.Request.URL.ResolveReference(relative).String()
	}
	if !found.isArchive {
		found.Source, err = modcache.ParseURL(address)
		return found, err
	}
	found.URL = address
	if *answer.SendToken {
		found.token = service.token
	}
	return found, nil
}

// get asks about a module and decodes the answer, unless a header stands for it. The body of the
// response is closed.
func (s service) get(ctx context.Context, module tfaddr.ModulePackage, answer any, path ...string) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, (retries+1)*requestTimeout)
	defer cancel()
	address := s.base.JoinPath(module.ForRegistryProtocol()).JoinPath(path...)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, s.refusal(response.StatusCode)
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(answer)
	if err != nil && response.StatusCode != http.StatusNoContent && response.Header.Get("X-Terraform-Get") == "" {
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
