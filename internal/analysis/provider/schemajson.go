package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// FromSchemaJSON returns a catalog of the types in the output of `terraform providers schema -json`.
// Nothing in it is measured. A type is converted when first asked for; a malformed one is not found.
func FromSchemaJSON(raw []byte) (Catalog, error) {
	var document struct {
		FormatVersion string `json:"format_version"`
		Providers     map[string]struct {
			Managed   map[string]json.RawMessage `json:"resource_schemas"`
			Data      map[string]json.RawMessage `json:"data_source_schemas"`
			Ephemeral map[string]json.RawMessage `json:"ephemeral_resource_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal(raw, &document); err != nil {
		return nil, fmt.Errorf("not the output of `providers schema -json`: %w", err)
	}
	switch major, _, _ := strings.Cut(document.FormatVersion, "."); {
	case major == "":
		return nil, errors.New("not the output of `providers schema -json`: it has no format_version")
	case major != "0" && major != "1":
		return nil, fmt.Errorf("provider schema format %s is not supported", document.FormatVersion)
	case len(document.Providers) == 0:
		return nil, errors.New("it has no provider_schemas: run `providers schema -json` in an initialised folder")
	}

	types := map[cacheKey]json.RawMessage{}
	for _, address := range slices.Sorted(maps.Keys(document.Providers)) {
		parts := strings.Split(strings.ToLower(address), "/")
		provider := strings.Join(parts[max(0, len(parts)-2):], "/")
		schemas := document.Providers[address]
		for mode, byName := range map[Mode]map[string]json.RawMessage{Managed: schemas.Managed, Data: schemas.Data, Ephemeral: schemas.Ephemeral} {
			for name, schema := range byName {
				types[cacheKey{provider, Key{mode, name}}] = schema
			}
		}
	}
	return &cache{load: func(provider string, key Key) *Schema {
		var schema tfjson.Schema
		if json.Unmarshal(types[cacheKey{provider, key}], &schema) != nil || schema.Block == nil {
			return nil
		}
		return FromBlock(schema.Block, key.Mode)
	}}, nil
}

// FromBlock converts a provider's own schema into a new Schema that claims only what can be told
// without a plan. It leaves out malformed attributes.
func FromBlock(block *tfjson.SchemaBlock, mode Mode) *Schema {
	attributes := map[string]*Attribute{}
	for name, source := range block.Attributes {
		if attribute := fromAttribute(source, mode); attribute != nil {
			attributes[name] = attribute
		}
	}
	for name, source := range block.NestedBlocks {
		if source == nil || source.Block == nil {
			continue
		}
		attribute := &Attribute{
			Nested: FromBlock(source.Block, mode), IsBlock: true, Configurable: true, Required: source.MinItems > 0,
		}
		attribute.Type = nest(string(source.NestingMode), attribute.Nested.Type)
		// The schema does not show that a list or set of blocks is computed or has a default.
		// Single blocks have neither, and a group is an object even when absent.
		if source.NestingMode == tfjson.SchemaNestingModeGroup || mode == Managed && attribute.Type.IsCollectionType() {
			attribute.Unset = Filled
		}
		attributes[name] = attribute
	}
	return newSchema(attributes)
}

func fromAttribute(source *tfjson.SchemaAttribute, mode Mode) *Attribute {
	if source == nil {
		return nil
	}
	attribute := &Attribute{
		Type:         source.AttributeType,
		Configurable: source.Required || source.Optional,
		Required:     source.Required,
		Computed:     source.Computed,
		Sensitive:    source.Sensitive,
		WriteOnly:    source.WriteOnly,
	}
	switch nested := source.AttributeNestedType; {
	case nested != nil:
		attribute.Nested = FromBlock(&tfjson.SchemaBlock{Attributes: nested.Attributes}, mode)
		attribute.Type = nest(string(nested.NestingMode), attribute.Nested.Type)
	case attribute.Type == cty.NilType:
		return nil
	case attribute.Configurable && mayBeWrittenAsBlocks(attribute.Type):
		fields := map[string]*tfjson.SchemaAttribute{}
		for name, fieldType := range attribute.Type.ElementType().AttributeTypes() {
			fields[name] = &tfjson.SchemaAttribute{AttributeType: fieldType, Optional: true}
		}
		attribute.Nested = FromBlock(&tfjson.SchemaBlock{Attributes: fields}, mode)
	}

	switch {
	case source.Computed && (mode != Managed || !source.Optional):
		attribute.Unset = Unknown
	case source.Computed:
		attribute.Unset = AssumedUnknown
	case mode == Managed && source.Optional && !source.WriteOnly:
		attribute.Unset = Filled
	}
	return attribute
}

func mayBeWrittenAsBlocks(t cty.Type) bool {
	return (t.IsListType() || t.IsSetType()) && t.ElementType().IsObjectType()
}

// nest returns the type of a list, set or map of element; for any other nesting, element itself.
func nest(nesting string, element cty.Type) cty.Type {
	switch nesting {
	case "list":
		return cty.List(element)
	case "set":
		return cty.Set(element)
	case "map":
		return cty.Map(element)
	default:
		return element
	}
}

// nestingOf is the inverse of nest.
func nestingOf(t cty.Type) string {
	switch {
	case t.IsListType():
		return "list"
	case t.IsSetType():
		return "set"
	case t.IsMapType():
		return "map"
	default:
		return "single"
	}
}
