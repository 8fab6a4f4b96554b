package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/testing/oracle"
)

var errOutOfTime = errors.New("out of time; run it again to go on")

// job is one run of the program.
type job struct {
	lab           *lab
	out, progress string
	only          *regexp.Regexp
	installOnly   bool
	deadline      time.Time
}

// generate writes the table of one release.
func (j job) generate(ctx context.Context, r oracle.Release) error {
	stem := filepath.Join(j.progress, r.Name()+"-"+r.Version)
	source, err := j.lab.schema(ctx, r, stem+".json")
	if err != nil {
		return err
	}
	schemas, err := readTable(stem + ".zip")
	if err != nil {
		return err
	}
	// What is measured is kept even if the run ends early.
	if err := errors.Join(j.measureTypes(ctx, r, source, schemas), writeTable(stem+".zip", r, schemas)); err != nil {
		return err
	}
	if len(schemas) < len(source.ResourceSchemas) {
		return nil
	}
	for key, schema := range schemas {
		applyRules(r.Name(), key.Name, schema)
	}
	fmt.Printf("%s: %s\n", r, tally(schemas))
	for mode, types := range map[provider.Mode]map[string]*tfjson.Schema{provider.Data: source.DataSourceSchemas, provider.Ephemeral: source.EphemeralResourceSchemas} {
		for name, schema := range types {
			schemas[provider.Key{Mode: mode, Name: name}] = provider.FromBlock(schema.Block, mode)
		}
	}
	return writeTable(filepath.Join(j.out, r.Source, r.Version+".zip"), r, schemas)
}

// measureTypes adds the resource types that schemas lacks.
func (j job) measureTypes(ctx context.Context, r oracle.Release, source *tfjson.ProviderSchema, schemas map[provider.Key]*provider.Schema) (err error) {
	last, err := j.lastTable(r)
	if err != nil {
		return err
	}
	var server *plugin
	if r != builtin {
		if server, err = j.lab.plugin(r, source); err != nil {
			return err
		}
		defer server.stop()
	}
	for _, name := range slices.Sorted(maps.Keys(source.ResourceSchemas)) {
		key := provider.Key{Mode: provider.Managed, Name: name}
		if j.only == nil && schemas[key] != nil || j.only != nil && !j.only.MatchString(name) {
			continue
		}
		if time.Now().After(j.deadline) {
			return errOutOfTime
		}
		s := &subject{server: server, name: name, schema: provider.FromBlock(source.ResourceSchemas[name].Block, provider.Managed)}
		if last[key] != nil && agrees(s.schema, last[key]) {
			s.schema = last[key]
		} else if server != nil {
			if err := s.measure(ctx); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		schemas[key] = s.schema
	}
	return nil
}

// tally counts the resource types, those whose creation was measured, and the share of their
// top-level arguments for which an edit was.
func tally(schemas map[provider.Key]*provider.Schema) string {
	created, arguments, edited := 0, 0, 0
	for _, schema := range schemas {
		if schema.Measured {
			created++
		}
		for _, leaf := range leaves(schema, "", 0) {
			if arguments++; leaf.attribute(schema).Change != provider.Unmeasured {
				edited++
			}
		}
	}
	return fmt.Sprintf("%d resource types, %d planned, edits measured for %d%% of their arguments", len(schemas), created, 100*edited/max(1, arguments))
}

func readTable(file string) (map[provider.Key]*provider.Schema, error) {
	encoded, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return map[provider.Key]*provider.Schema{}, nil
	} else if err != nil {
		return nil, err
	}
	return provider.DecodeTable(encoded)
}

func writeTable(file string, r oracle.Release, schemas map[provider.Key]*provider.Schema) error {
	encoded, err := provider.EncodeTable(r.Version, schemas)
	if err != nil {
		return err
	}
	return writeFile(file, encoded)
}

func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}
