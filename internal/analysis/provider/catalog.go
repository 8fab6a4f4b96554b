package provider

import (
	"strings"
	"sync"
)

// Chain returns a catalog that answers from the first of catalogs to know a type. It skips nil ones.
// Chains of equal catalogs are equal.
func Chain(catalogs ...Catalog) Catalog {
	var all chain
	for _, catalog := range catalogs {
		if catalog != nil {
			all = chain{all, catalog}
		}
	}
	return all
}

// chain asks earlier before last. Its zero value knows nothing.
type chain struct{ earlier, last Catalog }

func (c chain) Schema(provider string, mode Mode, typeName string) *Schema {
	if c.last == nil {
		return nil
	}
	if schema := c.earlier.Schema(provider, mode, typeName); schema != nil {
		return schema
	}
	return c.last.Schema(provider, mode, typeName)
}

// Key identifies a type within one provider.
type Key struct {
	Mode Mode
	Name string
}

// String returns the type as a reference spells it, such as data.aws_ami.
func (k Key) String() string {
	switch k.Mode {
	case Data:
		return "data." + k.Name
	case Ephemeral:
		return "ephemeral." + k.Name
	default:
		return k.Name
	}
}

// ParseKey is the inverse of String.
func ParseKey(text string) Key {
	if name, ok := strings.CutPrefix(text, "data."); ok {
		return Key{Data, name}
	}
	if name, ok := strings.CutPrefix(text, "ephemeral."); ok {
		return Key{Ephemeral, name}
	}
	return Key{Managed, text}
}

// cache is a Catalog that remembers what load returned, misses included, for as long as it lives.
type cache struct {
	load    func(provider string, key Key) *Schema
	schemas sync.Map // cacheKey to *Schema
}

type cacheKey struct {
	provider string
	key      Key
}

func (c *cache) Schema(provider string, mode Mode, typeName string) *Schema {
	key := cacheKey{provider, Key{mode, typeName}}
	schema, ok := c.schemas.Load(key)
	if !ok {
		schema, _ = c.schemas.LoadOrStore(key, withExceptions(key.key, c.load(provider, key.key)))
	}
	return schema.(*Schema)
}
