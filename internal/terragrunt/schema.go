package terragrunt

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// blockTypes has the blocks of Terragrunt 1.0.
var blockTypes = map[string]config.BlockType{
	"catalog": {}, "dependencies": {}, "engine": {}, "exclude": {}, "locals": {}, "remote_state": {},
	"dependency": {Labels: 1}, "feature": {Labels: 1}, "generate": {Labels: 1}, "include": {Labels: 1},
	"stack": {Labels: 1}, "unit": {Labels: 1},
	"errors": {Nested: map[string]config.BlockType{"retry": {Labels: 1}, "ignore": {Labels: 1}}},
	"terraform": {Nested: map[string]config.BlockType{
		"extra_arguments": {Labels: 1}, "before_hook": {Labels: 1}, "after_hook": {Labels: 1}, "error_hook": {Labels: 1},
	}},
}

// The files with which Terragrunt 1.1 lays settings over a unit or a stack.
const (
	autoIncludeFile      = "terragrunt.autoinclude.hcl"
	autoIncludeStackFile = "terragrunt.autoinclude.stack.hcl"
)

// unmodelled returns the first block that a later release has added, such as autoinclude, or nil.
// Such a block may change anything that the plan gets.
func unmodelled(body *hclsyntax.Body, types map[string]config.BlockType) *hclsyntax.Block {
	for _, written := range body.Blocks {
		if _, isKnown := types[written.Type]; !isKnown {
			return written
		}
		// One in the unit block of a stack concerns that unit alone.
		if written.Type == "terraform" || written.Type == "dependency" {
			if nested := unmodelled(written.Body, types[written.Type].Nested); nested != nil {
				return nested
			}
		}
	}
	return nil
}

func (u *Unit) noteUnmodelled(written *hclsyntax.Block) {
	if written != nil {
		u.add(Problem{config.Problem{Range: written.DefRange(), Message: "The " + written.Type + " block is not analysed"}, true})
	}
}
