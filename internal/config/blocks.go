package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
	"tfknown-ls/internal/textcache"
)

// Blocks has the top-level blocks that were parsed last, in any file. The roots of an estate repeat
// about half of their text, and copying a syntax tree costs much less than parsing it.
type Blocks = textcache.Table[ParsedBlock]

// ParsedBlock is the syntax of a block, as it was parsed at one position.
type ParsedBlock struct {
	body  *hclsyntax.Body
	start hcl.Pos
}

// maxRepeatedBlock is the longest text that is looked up. Longer blocks seldom repeat.
const maxRepeatedBlock = 4 << 10

// parseOrCopy returns what parseBody would.
func parseOrCopy(known *Blocks, file *source.File, start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
	if known == nil || end-start.Byte > maxRepeatedBlock || start.Column != 1 {
		return parseBody(file, start, end)
	}
	key := textcache.Key{Text: string(file.Text[start.Byte:end])}
	if block, found := known.Get(key); found {
		return shiftBody(block.body, block.start, start, file.Path), nil
	}
	body, failure := parseBody(file, start, end)
	if failure == nil {
		known.Add(key, ParsedBlock{body, start})
	}
	return body, failure
}
