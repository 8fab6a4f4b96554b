package lock

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// tree is what the modules under a root require. Modules that are out of sight add nothing.
type tree struct {
	// providers is in order of first mention, with modules nearer the root first.
	providers []*requirement
	// isBroken means that some requirement could not be read.
	isBroken bool

	defaultHost svchost.Hostname
	byAddress   map[tfaddr.Provider]*requirement
}

// requirement is all that the tree says of one provider. Its place is the first mention.
type requirement struct {
	place
	address tfaddr.Provider
	// usesDefaultHost means that the first mention leaves the registry to the engine.
	usesDefaultHost bool
	constraints     []constraint
}

// place is a span and the calls that lead to its module.
type place struct {
	span  hcl.Range
	calls []*config.Block
}

func walk(target *plan.Target) *tree {
	t := &tree{defaultHost: registryHost(target.Engine.Product), byAddress: map[tfaddr.Provider]*requirement{}}
	type visit struct {
		module *config.Module
		calls  []*config.Block
		key    string
	}
	seen := map[string]bool{target.Module.Dir: true}
	for queue := []visit{{module: target.Module}}; len(queue) > 0; queue = queue[1:] {
		caller := queue[0]
		t.addModule(caller.module, caller.calls)
		for _, call := range caller.module.Blocks {
			if call.Kind != config.Call || call.Broken {
				continue
			}
			key := strings.TrimPrefix(caller.key+"."+call.Name, ".")
			// The evaluator reports a module that cannot be loaded.
			if callee, err := target.Sources.Callee(caller.module, call, key); err == nil && !seen[callee.Dir] {
				seen[callee.Dir] = true
				queue = append(queue, visit{callee, append(slices.Clip(caller.calls), call), key})
			}
		}
	}
	return t
}

func (t *tree) addModule(module *config.Module, calls []*config.Block) {
	declared := slices.SortedFunc(maps.Values(module.RequiredProviders), func(a, b *config.RequiredProvider) int {
		return cmp.Or(strings.Compare(a.Range.Filename, b.Range.Filename), a.Range.Start.Byte-b.Range.Start.Byte)
	})
	t.isBroken = t.isBroken || module.ProvidersBroken
	for _, provider := range declared {
		if provider.Source == "" && module.ProvidersBroken {
			continue
		}
		required := t.require(cmp.Or(provider.Source, provider.Name), place{provider.Range, calls})
		for _, written := range provider.Versions {
			if terms, ok := parseConstraint(written.Text); !ok {
				t.isBroken = true
			} else if required != nil {
				required.constraints = append(required.constraints, constraint{place{written.Range, calls}, written.Text, terms})
			}
		}
	}
	// Any name might be declared, with another source, in what could not be read.
	if module.ProvidersBroken {
		return
	}
	implied := map[string]bool{}
	imply := func(name string, span hcl.Range) {
		if name != "" && module.RequiredProviders[name] == nil && !implied[name] {
			implied[name] = true
			t.require(name, place{span, calls})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.ProviderConfigs)) {
		imply(name, module.ProviderConfigs[name])
	}
	for _, block := range slices.Concat(module.Blocks, module.CheckData) {
		if !block.Broken {
			imply(block.Provider, block.Header)
		}
	}
}

// require returns nil for a source that is invalid or is never locked.
func (t *tree) require(source string, at place) *requirement {
	address, err := tfaddr.ParseProviderSource(source)
	if err != nil || source == "terraform" || address.IsBuiltIn() || address.Namespace == tfaddr.LegacyProviderNamespace {
		return nil
	}
	if !address.HasKnownNamespace() {
		address.Namespace = "hashicorp"
	}
	usesDefaultHost := strings.Count(source, "/") < 2
	if usesDefaultHost {
		address.Hostname = t.defaultHost
	}
	if t.byAddress[address] == nil {
		t.byAddress[address] = &requirement{place: at, address: address, usesDefaultHost: usesDefaultHost}
		t.providers = append(t.providers, t.byAddress[address])
	}
	return t.byAddress[address]
}

func (r *requirement) name() string {
	if r.usesDefaultHost {
		return r.address.Namespace + "/" + r.address.Type
	}
	return r.address.String()
}

// moduleAddress is empty in the root.
func (p place) moduleAddress() string {
	addresses := make([]string, len(p.calls))
	for i, call := range p.calls {
		addresses[i] = call.Address
	}
	return strings.Join(addresses, ".")
}

func (p place) inModule() string {
	if len(p.calls) == 0 {
		return ""
	}
	return " in " + p.moduleAddress()
}

// registryHost is the host that an engine gives to a source address without one.
func registryHost(product dialect.Product) svchost.Hostname {
	if product == dialect.OpenTofu {
		return "registry.opentofu.org"
	}
	return tfaddr.DefaultProviderRegistryHost
}

func otherProduct(product dialect.Product) dialect.Product {
	if product == dialect.OpenTofu {
		return dialect.Terraform
	}
	return dialect.OpenTofu
}
