package provider

import (
	"embed"
	"io"
	"strings"
	"sync"
)

// tables holds NAMESPACE/NAME.zip for each provider, as written by tools/providerfacts.
//
//go:embed tables
var tables embed.FS

var builtin = &cache{load: loadBuiltin}

// Builtin returns the catalog that is compiled into the program. It decodes a type when first asked.
func Builtin() Catalog { return builtin }

// openTables maps a provider's address to its *table, for the life of the process.
var openTables sync.Map

func loadBuiltin(provider string, key Key) *Schema {
	// OpenTofu's registry also publishes HashiCorp's providers under its own namespace.
	if name, ok := strings.CutPrefix(provider, "opentofu/"); ok {
		provider = "hashicorp/" + name
	}
	if provider == "hashicorp/google-beta" {
		provider = "hashicorp/google"
	}
	opened, ok := openTables.Load(provider)
	if !ok {
		found, err := openBuiltin(provider)
		if err != nil {
			return nil
		}
		opened, _ = openTables.LoadOrStore(provider, found)
	}
	// A test decodes every embedded type, so the only failure left is a type that is not there.
	schema, _ := opened.(*table).schema(key)
	return schema
}

func openBuiltin(provider string) (*table, error) {
	file, err := tables.Open("tables/" + provider + ".zip")
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// Embedded files can be read in place, and need no closing.
	return openTable(file.(io.ReaderAt), info.Size())
}

// Chain returns a catalog that answers from the first of catalogs to know a type. It skips nil ones.
func Chain(catalogs ...Catalog) Catalog { return &chain{catalogs} }

type chain struct{ catalogs []Catalog }

func (c *chain) Schema(provider string, mode Mode, typeName string) *Schema {
	for _, catalog := range c.catalogs {
		if catalog == nil {
			continue
		}
		if schema := catalog.Schema(provider, mode, typeName); schema != nil {
			return schema
		}
	}
	return nil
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
