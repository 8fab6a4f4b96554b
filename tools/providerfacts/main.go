// Providerfacts writes the tables that package provider embeds. It reads the schemas of real
// providers, then asks each provider to plan each of its resource types, with no network.
//
// Usage:
//
//	go run ./tools/providerfacts [-v] [-out DIR] [PROVIDER...]
//
// It prints a row of docs/providers.md for each provider.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/oracle"
)

const (
	// engine reads the schemas, and is the source of the built-in types.
	engineVersion = "1.15.5"
	engine        = "terraform-" + engineVersion
	// builtinName is the provider that is part of the engine.
	builtinName = "terraform"
)

var providerNames = []string{
	"aws", "google", "azurerm", "kubernetes", "helm",
	"random", "null", "tls", "local", "time", "archive", "external", "cloudinit", builtinName,
}

func main() {
	out := flag.String("out", "internal/analysis/provider/tables", "the folder to write tables to")
	verbose := flag.Bool("v", false, "say why each unmeasured type could not be planned")
	flag.Parse()
	if *verbose {
		slog.SetLogLoggerLevel(slog.LevelDebug)
	}
	names := flag.Args()
	if len(names) == 0 {
		names = providerNames
	}
	if err := run(context.Background(), names, *out); err != nil {
		fmt.Fprintln(os.Stderr, "providerfacts:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, out string) error {
	if err := oracle.Isolate(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "providerfacts")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := writeChart(scratch); err != nil {
		return err
	}
	cloud := httptest.NewServer(standIn())
	defer cloud.Close()

	for _, name := range names {
		if !slices.Contains(providerNames, name) {
			return fmt.Errorf("unknown provider %q: choose from %s", name, strings.Join(providerNames, ", "))
		}
		if err := generate(ctx, name, scratch, cloud.URL, out); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func generate(ctx context.Context, name, scratch, cloudURL, out string) error {
	source, err := readSchema(ctx, name, scratch)
	if err != nil {
		return err
	}
	schemas := map[provider.Key]*provider.Schema{}
	for mode, types := range map[provider.Mode]map[string]*tfjson.Schema{
		provider.Managed: source.ResourceSchemas, provider.Data: source.DataSourceSchemas, provider.Ephemeral: source.EphemeralResourceSchemas,
	} {
		for typeName, schema := range types {
			schemas[provider.Key{Mode: mode, Name: typeName}] = provider.FromBlock(schema.Block, mode)
		}
	}

	namespace, version := "builtin", engineVersion
	var server *plugin
	if name != builtinName {
		namespace = "hashicorp"
		server = &plugin{dir: scratch, env: environment(name, scratch, cloudURL), settings: settings(name, source.ConfigSchema.Block)}
		if server.binary, version, err = findProvider(name); err != nil {
			return err
		}
		defer server.stop()
	}
	measured := 0
	for _, typeName := range slices.Sorted(maps.Keys(source.ResourceSchemas)) {
		schema := schemas[provider.Key{Mode: provider.Managed, Name: typeName}]
		if server != nil {
			if err := measureType(ctx, server, typeName, schema); err != nil {
				return fmt.Errorf("%s: %w", typeName, err)
			}
		}
		applyRules(name, typeName, schema)
		if schema.Measured {
			measured++
		}
	}

	table, err := provider.EncodeTable(version, schemas)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(out, namespace), 0o755); err != nil {
		return err
	}
	total := len(source.ResourceSchemas)
	share := "-"
	if total > 0 {
		share = fmt.Sprintf("%d (%.1f%%)", measured, 100*float64(measured)/float64(total))
	}
	fmt.Printf("| `%s/%s` | %s | %d | %s | %d | %d |\n",
		namespace, name, version, total, share, len(source.DataSourceSchemas), len(source.EphemeralResourceSchemas))
	return os.WriteFile(filepath.Join(out, namespace, name+".zip"), table, 0o644)
}

// findProvider returns the program and the version of an installed provider.
func findProvider(name string) (binary, version string, err error) {
	root, err := filepath.Abs(filepath.Join(oracle.Dir(), "providers/plugins/registry.terraform.io/hashicorp", name))
	if err != nil {
		return "", "", err
	}
	found, err := fs.Glob(os.DirFS(root), "*/"+runtime.GOOS+"_*/terraform-provider-*")
	if err != nil {
		return "", "", err
	}
	if len(found) != 1 {
		return "", "", fmt.Errorf("want one release in %s, found %d", root, len(found))
	}
	version, _, _ = strings.Cut(found[0], "/")
	return filepath.Join(root, found[0]), version, nil
}

func readSchema(ctx context.Context, name, scratch string) (_ *tfjson.ProviderSchema, err error) {
	dir := filepath.Join(scratch, name)
	configuration := fmt.Sprintf("provider %q {}\n", name)
	if name == builtinName {
		configuration = `resource "terraform_data" "any" {}`
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o644); err != nil {
		return nil, err
	}
	engines, err := oracle.Open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	result, err := engines.Run(ctx, oracle.Command{Engine: engine, Dir: dir, Args: []string{"providers", "schema", "-json"}})
	if err != nil {
		return nil, err
	}
	var document tfjson.ProviderSchemas
	if err := json.Unmarshal(result.Stdout, &document); err != nil {
		return nil, fmt.Errorf("reading the schema: %w: %s", err, result.Stderr)
	}
	for address, schema := range document.Schemas {
		if strings.HasSuffix(address, "/"+name) {
			return schema, nil
		}
	}
	return nil, errors.New("the engine printed no schema")
}
