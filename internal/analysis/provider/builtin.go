package provider

import (
	"bytes"
	"fmt"
	"maps"
	"sync"
)

// builtin is the embedded catalog for one choice of releases.
type builtin struct{ choices map[string]choice }

// The catalogs by their choices, and the schemas by builtinKey, for the life of the process.
var catalogs, builtinSchemas sync.Map

type builtinKey struct {
	provider string
	choice   choice
	key      Key
}

// Builtin returns the catalog that is compiled into the program, for a root that requires no version.
// A type is decoded when first asked for.
func Builtin() Catalog { return BuiltinFor(nil) }

// BuiltinFor is Builtin for a root with requirements, by provider address. Requirements that come
// to the same releases give equal catalogs.
func BuiltinFor(required map[string]Requirement) Catalog {
	choices := map[string]choice{}
	for provider, requirement := range required {
		if measured := releasesOf(provider); len(measured) > 0 {
			choices[provider] = requirement.choose(measured)
		}
	}
	maps.DeleteFunc(choices, func(provider string, c choice) bool { return c == Requirement{}.choose(releasesOf(provider)) })
	catalog, _ := catalogs.LoadOrStore(fmt.Sprint(choices), &builtin{choices})
	return catalog.(*builtin)
}

func (b *builtin) Schema(provider string, mode Mode, typeName string) *Schema {
	key := builtinKey{provider, b.choices[provider], Key{mode, typeName}}
	schema, ok := builtinSchemas.Load(key)
	if !ok {
		schema, _ = builtinSchemas.LoadOrStore(key, key.load())
	}
	return schema.(*Schema)
}

func (k builtinKey) load() *Schema {
	measured, chosen := releasesOf(k.provider), k.choice
	if chosen == (choice{}) && len(measured) > 0 {
		chosen = Requirement{}.choose(measured)
	}
	var found []versioned[*Schema]
	var schema *Schema
	var previous []byte
	for i, r := range measured {
		if chosen.indexes&(1<<i) == 0 {
			continue
		}
		// A test decodes every table, so the only failure left is a type that this release lacks.
		record, err := r.record(k.key)
		if err != nil {
			continue
		}
		if !bytes.Equal(record, previous) { // most types are the same from one release to the next
			schema, _ = decodeRecord(record)
		}
		found, previous = append(found, versioned[*Schema]{r, schema}), record
	}
	if len(found) == 0 {
		return nil
	}
	schema = agree(found)
	if chosen.foreign && k.key.Mode == Managed {
		distrust(schema, found[0].release)
	}
	schema.Source = nameReleases(found)
	return withExceptions(k.key, schema)
}
