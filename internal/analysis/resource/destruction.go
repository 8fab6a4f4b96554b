package resource

import (
	"regexp"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Destruction returns the cause for which the plan certainly replaces or destroys an instance of a
// resource, or nil.
func Destruction(in *eval.Instance, block *config.Block) *value.Value {
	if x := in.Expand(block); x.Existence == nil {
		for _, o := range objectsOf(in, block) {
			if change := o.change(); change.action == replace && change.prior != nil && change.prior.Certain() && certain(change.cause) {
				return change.cause
			}
		}
	}
	if cause := plannerOf(in.Evaluator()).destroyed(graph.Place{Node: in.Node, Block: block}.Vertex(), nil); certain(cause) {
		return cause
	}
	return nil
}

// Orphan is a resource whose objects the plan destroys, though their provider configuration is gone.
type Orphan struct {
	Resource string
	// Provider is the address of the configuration, such as module.a.provider.aws.west, and
	// ProviderName its aws.
	Provider, ProviderName string
}

// Orphans lists one resource for each provider configuration that is removed too early.
func Orphans(e *eval.Evaluator) []Orphan {
	p := plannerOf(e)
	var orphans []Orphan
	told := map[string]bool{}
	check := func(resource addrs.Address, moduleKey, name string) {
		// The root's default configuration is implied, if it is not written.
		if moduleKey == "" && !strings.Contains(name, ".") || !p.lacksProvider(moduleKey, name) {
			return
		}
		address := "provider." + name
		if moduleKey != "" {
			address = "module." + strings.ReplaceAll(moduleKey, ".", ".module.") + "." + address
		}
		if old := p.existing().Destroyed(resource, true); old != nil && old.Certain() && !told[address] {
			told[address] = true
			localName, _, _ := strings.Cut(name, ".")
			orphans = append(orphans, Orphan{resource.String(), address, localName})
		}
	}
	switch {
	case p.State != nil:
		for _, instance := range p.State.Instances {
			if parts := storedProvider.FindStringSubmatch(instance.Provider); parts != nil && instance.Kind == config.Managed {
				key := strings.TrimSuffix(strings.ReplaceAll(parts[1], "module.", ""), ".")
				check(prior.AddressOf(instance).Block(), key, p.localName(key, parts[2])+parts[3])
			}
		}
	case p.Base != nil && p.before() != nil:
		p.before().World.Root.Walk(func(node *graph.Node) {
			for _, block := range managedIn(node) {
				if home, name := node.ProviderOf(block); home != nil && isConfigured(home, name) {
					check(append(node.Path(), addrs.Step{Name: block.Address}), home.Key, name)
				}
			}
		})
	}
	return orphans
}

// storedProvider reads module.a.provider["registry.terraform.io/hashicorp/aws"].west into the module
// path, the provider's type and the alias.
var storedProvider = regexp.MustCompile(`^((?:module\.[^.]+\.)*)provider\["[^"]*/([^"/]+)"\](\.[\w-]+)?$`)

// localName returns the name under which a module requires the provider of a type.
func (p *planner) localName(moduleKey, providerType string) string {
	if node := p.ev.World.Root.Find(moduleKey); node != nil && node.Module != nil {
		for name, required := range node.Module.RequiredProviders {
			if strings.HasSuffix(strings.ToLower(required.Source), "/"+providerType) {
				return name
			}
		}
	}
	return providerType
}

func managedIn(node *graph.Node) []*config.Block {
	if node.Module == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(node.Module.Blocks), func(block *config.Block) bool { return block.Kind != config.Managed })
}

// isConfigured leaves out the empty provider blocks by which old modules ask for their caller's.
func isConfigured(node *graph.Node, name string) bool {
	return slices.ContainsFunc(node.Module.Standalone, func(block *config.Block) bool {
		isEmpty := len(block.Body.Attributes)+len(block.Body.Blocks) == 0
		return block.Kind == config.ProviderBlock && block.Name == name && (!isEmpty || node.Parent == nil)
	})
}

// lacksProvider reports whether a provider configuration is certainly not declared in a module.
func (p *planner) lacksProvider(moduleKey, name string) bool {
	node := p.ev.World.Root
	for call := range strings.SplitSeq(moduleKey, ".") {
		if node.Module == nil || len(node.Module.Problems) > 0 {
			return false
		}
		if call != "" {
			if node = node.Called("module." + call); node == nil {
				return true
			}
		}
	}
	return node.Module != nil && len(node.Module.Problems) == 0 && node.Module.ProviderBodies[name] == nil
}
