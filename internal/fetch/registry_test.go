package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tfknown-ls/internal/testing/fetchtest"
)

func TestAVersionIsDownloadedOnce(t *testing.T) {
	b := newBench(t)
	b.Publish("acme/vpc/aws", "1.0.0", module("one"))
	b.Publish("acme/vpc/aws", "v2.0.0", module("two")+"\n-- sub/main.tf --\nsub")
	sources := []string{"acme/vpc/aws 1.0.0", "acme/vpc/aws ~> 1.0", "acme/vpc/aws", "acme/vpc/aws//sub = 2.0", "tfr:///acme/vpc/aws?version=1.0.0"}
	equal(t, "downloads", b.fetch(sources...), 2)
	for i, want := range []string{"one", "one", "two", "sub", "one"} {
		equal(t, sources[i], b.read(sources[i], "main.tf"), want)
	}
	equal(t, "requests", []int{b.Requests("/versions"), b.Requests("/download"), b.Requests("/archives")}, []int{1, 2, 2})

	before := b.Requests("/")
	b.fetch("acme/vpc/aws 1.0.0")
	equal(t, "requests for a cached version", b.Requests("/"), before)

	check(t, os.RemoveAll(b.store.Modules()))
	equal(t, "downloads after the files were deleted", b.fetch("acme/vpc/aws 1.0.0"), 1)
}

func TestEachFetchResolvesAnOpenConstraintAgain(t *testing.T) {
	b := newBench(t)
	const source = "acme/vpc/aws ~> 1.0"
	b.Publish("acme/vpc/aws", "1.0.0", module("old"))
	b.fetch(source)
	equal(t, "downloads with nothing new", b.fetch(source), 0)
	b.Publish("acme/vpc/aws", "1.1.0", module("new"))
	b.fetch(source)
	equal(t, "content", b.read(source, "main.tf"), "new")

	b.Close()
	b.fails(source, "the cached copy stays", "Check the network")
	equal(t, "content when offline", b.read(source, "main.tf"), "new")
}

func TestLocations(t *testing.T) {
	b := newBench(t)
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", "-- a/main.tf --\ngit")
	archive := b.Archive("wrapped", "-- top-1/main.tf --\narchive")
	b.Point("acme/a/aws", "1.0.0", repository.Source()+"//a?ref=v1")
	b.Point("acme/a/aws", "2.0.0", b.URL+archive+"//*")
	b.Point("acme/a/aws", "3.0.0", "../../../../.."+archive+"//top-1")
	b.Point("acme/a/aws", "4.0.0", "in the body")
	b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		isMine := strings.HasSuffix(request.URL.Path, "4.0.0/download")
		if isMine {
			fmt.Fprintf(w, `{"location": %q}`, repository.Source()+"//a")
		}
		return isMine
	}
	for version, want := range map[string]string{"1.0.0": "git", "2.0.0": "archive", "3.0.0": "archive", "4.0.0": "git"} {
		b.fetch("acme/a/aws " + version)
		equal(t, version, b.read("acme/a/aws "+version, "main.tf"), want)
	}
}

func TestAnArchiveThatTheRegistryServesItself(t *testing.T) {
	for sendToken, want := range map[bool]string{true: "Bearer secret", false: ""} {
		b := newBench(t)
		b.options.Environ = append(b.options.Environ, "TF_TOKEN_registry_terraform_io=secret")
		b.Point("acme/a/aws", "1.0.0", "in the body")
		archive, sent := b.Archive("a", module("direct")), "no request"
		b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
			switch path.Base(request.URL.Path) {
			case "download":
				fmt.Fprintf(w, `{"location": "package", "use_registry_credentials": %t}`, sendToken)
			case "package":
				sent = request.Header.Get("Authorization")
				http.Redirect(w, request, archive, http.StatusFound)
			default:
				return false
			}
			return true
		}
		b.fetch("acme/a/aws")
		equal(t, "content and token", []string{b.read("acme/a/aws", "main.tf"), sent}, []string{"direct", want})
	}
}

func TestTerragruntsTokenIsForItsOwnSources(t *testing.T) {
	b := newBench(t)
	b.Token = "secret"
	b.Publish("acme/vpc/aws", "1.0.0", module("one"))
	b.options.Environ = append(b.options.Environ, "TG_TF_REGISTRY_TOKEN=secret")
	b.fails("acme/vpc/aws 1.0.0", "401")
	equal(t, "downloads", b.fetch("tfr:///acme/vpc/aws?version=1.0.0"), 1)
}

func TestServiceDiscovery(t *testing.T) {
	b := newBench(t)
	private := fetchtest.NewRegistry(t)
	private.Token = "secret"
	private.StartTLS()
	private.Publish("acme/vpc/aws", "1.0.0", module("found"))
	host, home := private.Listener.Addr().String(), t.TempDir()
	path := filepath.Join(home, "credentials.tfrc.json")
	check(t, os.WriteFile(path, fmt.Appendf(nil, `{"credentials": {%q: {"token": "secret"}}}`, host), 0o600))
	b.options = Options{Environ: []string{"TF_CLI_CONFIG_FILE=" + path}, transport: private.Client().Transport}
	b.fetch(host + "/acme/vpc/aws")
	equal(t, "content", b.read(host+"/acme/vpc/aws", "main.tf"), "found")
}

func TestATokenGoesOnlyToItsOwnHost(t *testing.T) {
	b := newBench(t)
	var strays atomic.Int64
	other := fetchtest.NewRegistry(t)
	other.Intercept = func(_ http.ResponseWriter, request *http.Request) bool {
		strays.Add(int64(len(request.Header.Values("Authorization"))))
		return false
	}
	other.Start()
	other.Publish("acme/moved/aws", "1.0.0", module("moved"))
	b.Token = "secret"
	b.Point("acme/vpc/aws", "1.0.0", other.URL+other.Archive("vpc", module("vpc")))
	b.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		isMoved := strings.Contains(request.URL.Path, "/moved/")
		if isMoved {
			http.Redirect(w, request, other.URL+request.URL.Path, http.StatusFound)
		}
		return isMoved
	}
	b.options.Environ = append(b.Environ("my-registry.test"), "TF_TOKEN_my__registry_test=wrong-secret")
	text := b.fails("my-registry.test/acme/vpc/aws", "my-registry.test/acme/vpc/aws", "401", "TF_TOKEN_my__registry_test")
	equal(t, "the token is shown", strings.Contains(text, "secret"), false)

	b.options.Environ = append(b.Environ("my-registry.test"), "TF_TOKEN_my__registry_test=secret")
	b.fetch("my-registry.test/acme/vpc/aws", "my-registry.test/acme/moved/aws")
	b.fails("acme/vpc/aws", "401")
	equal(t, "tokens that the other server saw", strays.Load(), 0)
}

func TestCLIConfiguration(t *testing.T) {
	home := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(home, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	tokens := func(environ ...string) string {
		return fmt.Sprint(must(loadCLIConfig(append(environ, "HOME="+home))).tokens)
	}
	write(".terraformrc", `plugin_cache_dir = "$HOME/plugins"
provider_installation {
  dev_overrides { "acme/a" = "/a" }
}
credentials "A.test" { token = "rc" }`)
	write(".terraform.d/credentials.tfrc.json", `{"credentials": {"b.test": {"token": "login"}, "c.test": {"token": "login"}}}`)
	equal(t, "home", tokens("TF_TOKEN_c_test=variable"), `map[a.test:rc b.test:login c.test:variable]`)
	equal(t, "named", tokens("TF_CLI_CONFIG_FILE="+write("named", `credentials "d.test" { token = "named" }`)), `map[d.test:named]`)

	equal(t, "missing", must(loadCLIConfig([]string{"TF_CLI_CONFIG_FILE=absent"})).notes, []string{"the CLI configuration file absent does not exist"})

	_, err := loadCLIConfig([]string{"TF_CLI_CONFIG_FILE=" + write("broken", `credentials "d.test" { token = secret }`)})
	if err == nil || !strings.Contains(err.Error(), "broken has a syntax error") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
