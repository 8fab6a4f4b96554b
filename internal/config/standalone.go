package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func decodeAction(syntax *hclsyntax.Block) *Block {
	block := decodeBlock(syntax)
	block.Kind, block.Address = Action, "action."+block.Address
	return block
}

func decodeCheck(syntax *hclsyntax.Block) *Block {
	return &Block{
		Kind: Check, Name: syntax.Labels[0], Address: "check." + syntax.Labels[0], Header: syntax.DefRange(), Syntax: syntax,
		Body: &hclsyntax.Body{}, Conditions: conditions(syntax.Body, "assert"),
	}
}

// block returns the provider block, which its module knows under a name or name.alias.
func (p providerConfig) block(name string) *Block {
	body := without(p.body, "alias", "version", "for_each")
	body.Blocks = p.body.Blocks
	return &Block{
		Kind: ProviderBlock, Name: name, Address: "provider." + name, Header: p.header, Provider: p.name,
		Syntax: &hclsyntax.Block{Body: p.body}, Body: body, ForEach: p.body.Attributes["for_each"],
	}
}

func (b *Backend) block() *Block {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for name, expr := range b.Arguments {
		body.Attributes[name] = ArgumentOf(name, expr)
	}
	return &Block{Kind: BackendBlock, Address: "backend." + b.Type, Header: b.Range, Body: body}
}

// dropOverridden leaves out the actions that an override file changes, which are not merged.
func (a *assembler) dropOverridden(file *File) {
	a.Standalone = slices.DeleteFunc(a.Standalone, func(block *Block) bool {
		return slices.ContainsFunc(file.standalone, func(over *Block) bool { return over.Address == block.Address })
	})
}
