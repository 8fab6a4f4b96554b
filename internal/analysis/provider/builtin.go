package provider

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

// Library has the facts that are compiled into the program. It decodes a type when first asked for it, and
// keeps it. Its zero value is ready, and it is safe for concurrent use.
type Library struct {
	// The choices by their requirement, the catalogs by their choices, and the schemas by builtinKey.
	choices, catalogs, schemas sync.Map
}

// builtin is a library's catalog for one choice of releases.
type builtin struct {
	library *Library
	choices map[string]choice
}

type builtinKey struct {
	provider string
	choice   choice
	key      Key
}

// For returns the catalog for a root with some requirements, by provider address. Requirements that come
// to the same releases give equal catalogs.
func (l *Library) For(required map[string]Requirement) Catalog {
	choices := map[string]choice{}
	for provider, requirement := range required {
		if len(releasesOf(provider)) > 0 {
			if chosen := l.chosen(provider, requirement); chosen != l.chosen(provider, Requirement{}) {
				choices[provider] = chosen
			}
		}
	}
	catalog, _ := l.catalogs.LoadOrStore(fmt.Sprint(choices), &builtin{l, choices})
	return catalog.(*builtin)
}

// chosen is choose for a provider with measured releases. The roots of an estate repeat a few requirements.
func (l *Library) chosen(provider string, r Requirement) choice {
	r.Constraints = union(r.Constraints, nil)
	key := [3]string{provider, r.Locked, strings.Join(r.Constraints, "\n")}
	made, ok := l.choices.Load(key)
	if !ok {
		made, _ = l.choices.LoadOrStore(key, r.choose(releasesOf(provider)))
	}
	return made.(choice)
}

func (b *builtin) Schema(provider string, mode Mode, typeName string) *Schema {
	key := builtinKey{provider, b.choices[provider], Key{mode, typeName}}
	schema, ok := b.library.schemas.Load(key)
	if !ok {
		schema, _ = b.library.schemas.LoadOrStore(key, sync.OnceValue(func() *Schema { return b.library.load(key) }))
	}
	return schema.(func() *Schema)()
}

func (l *Library) load(k builtinKey) *Schema {
	measured, chosen := releasesOf(k.provider), k.choice
	if chosen == (choice{}) && len(measured) > 0 {
		chosen = l.chosen(k.provider, Requirement{})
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
