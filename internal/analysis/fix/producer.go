package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

var (
	// calculators are the data sources that look nothing up, so that it cannot matter when they are read.
	calculators = []string{
		"aws_iam_policy_document", "aws_arn", "google_iam_policy", "cloudinit_config",
		"template_cloudinit_config", "template_file", "null_data_source", "tls_public_key",
	}
	// ambient are the data sources that tell where and as whom the provider runs, which no apply changes.
	ambient = []string{
		"aws_partition", "aws_region", "aws_caller_identity", "aws_availability_zones", "aws_default_tags",
		"aws_service_principal", "aws_iam_session_context", "google_client_config", "azurerm_client_config", "azuread_client_config",
	}
	// programs are the data sources that run a program or call an address, and so may read anything.
	programs = []string{"external", "local_command", "shell_script", "http"}
	// fileReaders and fileWriters are the types that use the disk of the machine that runs the engine.
	fileReaders = []string{
		"local_file", "local_sensitive_file", "archive_file", "sops_file", "helm_template",
		"kubectl_path_documents", "kubectl_filename_list", "kustomization_build", "kustomization_overlay",
	}
	fileWriters = []string{"local_file", "local_sensitive_file", "archive_file", "template_dir", "external", "local_command", "shell_script"}
)

// needsOrdering reports whether a data source that an entry of a block's depends_on holds back may
// read what the entry produces, which would not be there during the plan.
func (p *problem) needsOrdering(waiting *hclsyntax.Block, entry hclsyntax.Expression) bool {
	module := p.moduleOf(waiting)
	i := slices.IndexFunc(module.Blocks, func(block *config.Block) bool { return covers(waiting.Range(), block.Header) })
	if i < 0 {
		return true
	}
	producers := p.withContents(module, p.upstream(module, entry.Range()), map[string]bool{})
	return slices.ContainsFunc(p.withContents(module, module.Blocks[i:i+1], map[string]bool{}), func(reader *config.Block) bool {
		if reader.Kind != config.Data || slices.Contains(calculators, reader.Type) || slices.Contains(ambient, reader.Type) {
			return false
		}
		// Large modules are full of lookups that are switched off, so those count only if the failure is theirs.
		isOptional := reader.Count != nil || reader.ForEach != nil || reader.Enabled != nil
		if isOptional && !slices.ContainsFunc(p.Hops, func(hop diag.Hop) bool { return hop.Kind == value.Deferred && covers(hop.Range, reader.Header) }) {
			return false
		}
		return slices.ContainsFunc(producers, func(producer *config.Block) bool { return mayRead(reader, producer) })
	})
}

func mayRead(reader, producer *config.Block) bool {
	switch {
	case reader == producer:
		return false
	case len(producer.Provisioning) > 0 || slices.Contains(programs, reader.Type):
		return true
	case slices.Contains(fileReaders, reader.Type):
		return slices.Contains(fileWriters, producer.Type)
	}
	return producer.Kind == config.Managed && slices.Contains([]string{producer.Type, producer.Type + "s", producer.Type + "_ids"}, reader.Type)
}

// upstream lists the blocks of a module that the code in a range waits for, directly or not.
func (p *problem) upstream(module *placed, at hcl.Range) []*config.Block {
	var blocks []*config.Block
	seen := map[hcl.Range]bool{}
	for pending := []hcl.Range{at}; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		for _, use := range p.usesIn(pending[0]) {
			names := namesOf(use)
			if block, _ := p.blockOf(use); block != nil && !slices.Contains(blocks, block) {
				if blocks = append(blocks, block); block.Syntax != nil {
					pending = append(pending, block.Syntax.Range())
				}
			} else if len(names) > 1 && names[0] == "local" {
				if local := module.Locals[names[1]]; local != nil && local.Expr != nil {
					pending = append(pending, local.Expr.Range())
				}
			}
		}
	}
	return blocks
}

// withContents adds to some blocks of a module those of the modules that they call, at any depth.
func (p *problem) withContents(module *placed, blocks []*config.Block, seen map[string]bool) []*config.Block {
	all := slices.Clone(blocks)
	for _, block := range blocks {
		if block.Kind != config.Call {
			continue
		}
		if callee := p.callee(module, func(call *config.Block) bool { return call == block }); callee != nil && !seen[callee.Dir] {
			seen[callee.Dir] = true
			all = append(all, p.withContents(callee, callee.Blocks, seen)...)
		}
	}
	return all
}
