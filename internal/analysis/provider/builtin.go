package provider

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

// builtin is the embedded catalog for one choice of releases.
type builtin struct{ choices map[string]choice }

// The choices by their requirement, the catalogs by their choices, and the schemas by builtinKey, for
// the life of the process.
var choicesMade, catalogs, builtinSchemas sync.Map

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
		if len(releasesOf(provider)) > 0 {
			if chosen := requirement.chosen(provider); chosen != (Requirement{}).chosen(provider) {
				choices[provider] = chosen
			}
		}
	}
	catalog, _ := catalogs.LoadOrStore(fmt.Sprint(choices), &builtin{choices})
	return catalog.(*builtin)
}

// chosen is choose for a provider with measured releases. The roots of an estate repeat a few requirements.
func (r Requirement) chosen(provider string) choice {
	r.Constraints = union(r.Constraints, nil)
	key := [3]string{provider, r.Locked, strings.Join(r.Constraints, "\n")}
	made, ok := choicesMade.Load(key)
	if !ok {
		made, _ = choicesMade.LoadOrStore(key, r.choose(releasesOf(provider)))
	}
	return made.(choice)
}

func (b *builtin) Schema(provider string, mode Mode, typeName string) *Schema {
	key := builtinKey{provider, b.choices[provider], Key{mode, typeName}}
	schema, ok := builtinSchemas.Load(key)
	if !ok {
		schema, _ = builtinSchemas.LoadOrStore(key, sync.OnceValue(key.load))
	}
	return schema.(func() *Schema)()
}

func (k builtinKey) load() *Schema {
	measured, chosen := releasesOf(k.provider), k.choice
	if chosen == (choice{}) && len(measured) > 0 {
		chosen = Requirement{}.chosen(k.provider)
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
