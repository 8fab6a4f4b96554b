package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfknown-ls/internal/testing/oracle"
)

// lab is where providers run: a scratch folder, and a stand-in for the cloud.
type lab struct {
	dir   string
	cloud *httptest.Server
}

// openLab fails unless the process has no network.
func openLab(cloud http.Handler) (*lab, error) {
	if err := oracle.CheckIsolation(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "providerfacts")
	if err != nil {
		return nil, err
	}
	l := &lab{dir, httptest.NewServer(cloud)}
	if err := writeCharts(dir); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error {
	l.cloud.Close()
	return os.RemoveAll(l.dir)
}

func (l *lab) plugin(r oracle.Release, source *tfjson.ProviderSchema) (*plugin, error) {
	binary, err := r.Binary()
	return &plugin{
		binary: binary, dir: l.dir, env: environment(r.Name(), l.dir, l.cloud.URL),
		settings: settings(r.Name(), source.ConfigSchema.Block, l.cloud.URL),
	}, err
}

// requirements is the block that pins a release.
func requirements(r oracle.Release) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = %q, version = %q }\n  }\n}\n", r.Name(), r.Source, r.Version)
}

// schema reads a release's schema from a file, into which the engine prints it first if need be.
func (l *lab) schema(ctx context.Context, r oracle.Release, file string) (*tfjson.ProviderSchema, error) {
	printed, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if printed, err = l.printSchema(ctx, r); err == nil {
			err = writeFile(file, printed)
		}
	}
	if err != nil {
		return nil, err
	}
	var document tfjson.ProviderSchemas
	if err := json.Unmarshal(printed, &document); err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	for address, schema := range document.Schemas {
		if strings.HasSuffix(address, "/"+r.Name()) {
			return schema, nil
		}
	}
	return nil, errors.New("the engine printed no schema")
}

func (l *lab) printSchema(ctx context.Context, r oracle.Release) (_ []byte, err error) {
	configuration, pins := requirements(r), []oracle.Release{r}
	if r == builtin {
		configuration, pins = `resource "terraform_data" "any" {}`, nil
	}
	dir := filepath.Join(l.dir, "schema")
	if err := writeFile(filepath.Join(dir, "main.tf"), []byte(configuration)); err != nil {
		return nil, err
	}
	engines, err := oracle.Open(pins...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	result, err := engines.Run(ctx, oracle.Command{Engine: engine, Dir: dir, Args: []string{"providers", "schema", "-json"}})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("printing the schema: %s", result.Stderr)
	}
	return result.Stdout, err
}
