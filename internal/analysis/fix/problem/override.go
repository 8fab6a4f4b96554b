package problem

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// IsOverridden reports whether an override file may change the declaration of this name.
func IsOverridden(module *config.Module, name string) bool {
	return slices.ContainsFunc(module.Files, func(file *source.File) bool {
		return config.IsOverride(file.Path) && bytes.Contains(file.Text, []byte(name))
	})
}

// PartsOf lists the blocks that the engine merges with a top-level one, and that one too. It reports
// false if a file that cannot be searched may have another.
func (s *Scope) PartsOf(block *hclsyntax.Block) (parts []*hclsyntax.Block, complete bool) {
	parts, complete = []*hclsyntax.Block{block}, true
	if len(block.Labels) == 0 {
		return parts, true
	}
	for _, file := range s.ModuleOf(block).Files {
		merges := config.IsOverride(file.Path) || config.IsOverride(block.TypeRange.Filename)
		if !merges || !bytes.Contains(file.Text, []byte(block.Labels[len(block.Labels)-1])) {
			continue
		}
		body := s.Body(file.Path)
		if body == nil {
			complete = false
			continue
		}
		for _, other := range body.Blocks {
			if other != block && other.Type == block.Type && slices.Equal(other.Labels, block.Labels) {
				parts = append(parts, other)
			}
		}
	}
	return parts, complete
}

// UsesInParts is UsesIn for all the parts of a block.
func (s *Scope) UsesInParts(block *hclsyntax.Block, names ...string) (uses []*hclsyntax.ScopeTraversalExpr, complete bool) {
	parts, complete := s.PartsOf(block)
	for _, part := range parts {
		uses = append(uses, s.UsesIn(part.Range(), names...)...)
	}
	return uses, complete
}

// SoleArgument returns a block's argument if just one of its parts sets it, or else nil.
func (s *Scope) SoleArgument(block *hclsyntax.Block, name string) *hclsyntax.Attribute {
	parts, complete := s.PartsOf(block)
	parts = slices.DeleteFunc(parts, func(part *hclsyntax.Block) bool { return part.Body.Attributes[name] == nil })
	if !complete || len(parts) != 1 {
		return nil
	}
	return parts[0].Body.Attributes[name]
}
