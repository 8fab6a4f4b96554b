// Package fetchtest serves modules to tests, from the loopback interface and from local folders.
package fetchtest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"
)

// Registry is a module registry that serves archives too.
type Registry struct {
	*httptest.Server
	// Token, if set, is demanded for all but the archives.
	Token string
	// Intercept, if set, sees each request first, and reports whether it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool

	t     *testing.T
	mutex sync.Mutex
	// locations is keyed by module, then by version.
	locations map[string]map[string]string
	archives  map[string][]byte
	requests  []string
}

// NewRegistry returns an empty registry, to be started with Start or StartTLS.
func NewRegistry(t *testing.T) *Registry {
	r := &Registry{t: t, locations: map[string]map[string]string{}, archives: map[string][]byte{}}
	r.Server = httptest.NewUnstartedServer(r)
	t.Cleanup(r.Close)
	return r
}

// Environ has the variables that send both public registries, and the given hosts, to this one.
func (r *Registry) Environ(hosts ...string) []string {
	var config strings.Builder
	for _, host := range append(hosts, "registry.terraform.io", "registry.opentofu.org") {
		fmt.Fprintf(&config, "host %q {\n  services = { \"modules.v1\" = \"%s/v1/\" }\n}\n", host, r.URL)
	}
	path := filepath.Join(r.t.TempDir(), "terraformrc")
	check(r.t, os.WriteFile(path, []byte(config.String()), 0o600))
	return []string{"TF_CLI_CONFIG_FILE=" + path}
}

// Publish adds a version of a module, such as acme/vpc/aws, with the files of a txtar archive.
func (r *Registry) Publish(module, version, files string) {
	r.Point(module, version, r.Archive(module+"/"+version, files))
}

// Point adds a version whose files are at a location.
func (r *Registry) Point(module, version, location string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.locations[module] == nil {
		r.locations[module] = map[string]string{}
	}
	r.locations[module][version] = location
}

// Archive serves the files of a txtar archive as a zip file, and returns its path on the server.
func (r *Registry) Archive(name, files string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, file := range txtar.Parse([]byte(files)).Files {
		writer, err := archive.Create(file.Name)
		check(r.t, err)
		_, err = writer.Write(file.Data)
		check(r.t, err)
	}
	check(r.t, archive.Close())
	path := "/archives/" + name + ".zip"
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.archives[path] = content.Bytes()
	return path
}

// Requests counts the requests so far whose path has part in it.
func (r *Registry) Requests(part string) (count int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, path := range r.requests {
		if strings.Contains(path, part) {
			count++
		}
	}
	return count
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	path := request.URL.Path
	r.mutex.Lock()
	r.requests = append(r.requests, path)
	r.mutex.Unlock()
	if r.Intercept != nil && r.Intercept(w, request) {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	parts := strings.SplitN(strings.TrimPrefix(path, "/v1/"), "/", 4)
	versions, action := r.locations[strings.Join(parts[:len(parts)-1], "/")], parts[len(parts)-1]
	w.Header().Set("Content-Type", "application/json")
	// A version that is listed as v1.0.0 is asked for as 1.0.0.
	version := strings.TrimSuffix(action, "/download")
	if strings.HasPrefix(version, "v") {
		version = ""
	}
	switch location := cmp.Or(versions[version], versions["v"+version]); {
	case r.archives[path] != nil:
		_, _ = w.Write(r.archives[path])
	case r.Token != "" && request.Header.Get("Authorization") != "Bearer "+r.Token:
		w.WriteHeader(http.StatusUnauthorized)
	case path == "/.well-known/terraform.json":
		fmt.Fprint(w, `{"modules.v1": "/v1/"}`)
	case versions != nil && action == "versions":
		var listed []map[string]string
		for version := range versions {
			listed = append(listed, map[string]string{"version": version})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"modules": []any{map[string]any{"versions": listed}}})
	case location != "":
		w.Header().Set("X-Terraform-Get", location)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
