package config

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// BlockType describes a block of another tool's file, since JSON syntax does not tell blocks from arguments.
type BlockType struct {
	Labels int
	Nested map[string]BlockType
}

// ParseJSONBody is ParseBody for a file in JSON syntax that may have these blocks.
func ParseJSONBody(file *source.File, blocks map[string]BlockType) (*hclsyntax.Body, []Problem) {
	if len(file.Text) > MaxFileSize {
		return nil, []Problem{{Range: fileStart(file.Path), Message: overFileSize}}
	}
	root, fault := parseJSON(file)
	if fault != nil {
		return nil, []Problem{fault.problem(file)}
	}
	c, whole := jsonConverter{file: file}, &hclsyntax.Block{}
	c.fill(whole, root, BlockType{Nested: blocks}.schema())
	if len(c.problems) > 0 {
		return nil, c.problems[:1]
	}
	return whole.Body, nil
}

func (t BlockType) schema() *jsonSchema {
	schema := &jsonSchema{labels: t.Labels, blocks: map[string]*jsonSchema{}}
	for name, nested := range t.Nested {
		schema.blocks[name] = nested.schema()
	}
	return schema
}
