package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/convert"
)

// override merges an override file in. Declarations are merged as syntax and decoded again, so that
// an overriding argument keeps its own range.
func (a *assembler) override(file *File) {
	// Whatever decoding finds wrong is already a problem of the file that it is in.
	var decoder declarations
	for _, over := range file.variables {
		address := "var." + over.Name
		if base := a.Variables[over.Name]; a.canOverride(base != nil, address, over.Header) {
			merged := decoder.decodeVariable(a.merged.add(address, base.Syntax, over.Syntax))
			merged.Syntax, merged.Broken = base.Syntax, base.Broken || over.Broken
			// The engines keep the first type's optional() defaults (override-optional-defaults).
			merged.TypeDefaults = base.TypeDefaults
			if over.TypeExpr != nil {
				merged.Default = cmp.Or(over.convertedDefault(), base.convertedDefault())
			}
			a.Variables[over.Name] = merged
		}
	}
	for _, over := range file.locals {
		if a.canOverride(a.Locals[over.Name] != nil, "local."+over.Name, over.NameRange) {
			a.Locals[over.Name] = over
		}
	}
	for _, over := range file.outputs {
		address := "output " + over.Name
		if base := a.Outputs[over.Name]; a.canOverride(base != nil, address, over.Header) {
			merged := decoder.decodeOutput(a.merged.add(address, base.Syntax, over.Syntax))
			merged.Syntax, merged.Broken = base.Syntax, base.Broken || over.Broken
			a.Outputs[over.Name] = merged
		}
	}
	for _, over := range file.blocks {
		a.overrideBlock(over)
	}
	for _, move := range file.moves {
		a.report(move.Range, "an override file cannot have a moved block: put it in another file")
	}
	a.overrideSettings(file)
}

// convertedDefault is the default as the block's own type leaves it, which is what a later type
// converts (override-widens-a-type).
func (v *Variable) convertedDefault() hclsyntax.Expression {
	if v.Default == nil || v.TypeExpr == nil {
		return v.Default
	}
	value, diagnostics := v.Default.Value(nil)
	if v.TypeDefaults != nil {
		value = v.TypeDefaults.Apply(value)
	}
	converted, err := convert.Convert(value, v.Type)
	if diagnostics.HasErrors() || err != nil {
		return v.Default
	}
	return &hclsyntax.LiteralValueExpr{Val: converted, SrcRange: v.Default.Range()}
}

func (a *assembler) overrideBlock(over *Block) {
	if over.Kind == Import {
		a.report(over.Header, "an override file cannot have an import block: put it in another file")
		return
	}
	base := a.ByAddress[over.Address]
	if !a.canOverride(base != nil, over.Address, over.Header) {
		return
	}
	if over.DependsOn != nil && len(over.DependsOn.Entries) > 0 {
		a.report(over.DependsOn.Attribute.NameRange, "depends_on cannot be overridden: change it in the original block")
	}
	merged := decodeBlock(a.merged.add(over.Address, base.Syntax, over.Syntax))
	merged.Syntax, merged.Broken = base.Syntax, base.Broken || over.Broken
	// The engines pass over these in an override file (override-enabled, override-ignore-changes).
	merged.ReplaceTriggeredBy, merged.Enabled = base.ReplaceTriggeredBy, base.Enabled
	merged.IgnoreAllChanges = base.IgnoreAllChanges || over.IgnoreAllChanges
	if len(over.IgnoreChanges) == 0 {
		merged.IgnoreChanges = base.IgnoreChanges
	}
	a.ByAddress[over.Address], a.Blocks[slices.Index(a.Blocks, base)] = merged, merged
}

func (a *assembler) overrideSettings(file *File) {
	if len(file.requiredVersions) > 0 {
		a.RequiredVersions = file.requiredVersions
	}
	for _, required := range file.requiredProviders {
		a.RequiredProviders[required.Name] = required
	}
	for _, backend := range file.backends {
		a.Backend = backend
	}
	for _, over := range file.providerConfigs {
		i := slices.IndexFunc(a.providers, func(base providerConfig) bool { return base.name == over.name && base.alias == over.alias })
		if i < 0 {
			a.providers = append(a.providers, over)
			continue
		}
		a.providers[i].body = mergeBody(a.providers[i].body, over.body)
		if len(over.versions) > 0 {
			a.providers[i].versions = over.versions
		}
	}
}

func (a *assembler) canOverride(isDeclared bool, name string, span hcl.Range) bool {
	if !isDeclared {
		a.report(span, name+" overrides nothing: declare it in a file that is not an override file")
	}
	return isDeclared
}

type mergedSyntax map[string]*hclsyntax.Block

// add merges one more override into a declaration, and returns the result.
func (m *mergedSyntax) add(address string, original, over *hclsyntax.Block) *hclsyntax.Block {
	if *m == nil {
		*m = mergedSyntax{}
	}
	if soFar := (*m)[address]; soFar != nil {
		original = soFar
	}
	(*m)[address] = mergeBlock(original, over)
	return (*m)[address]
}

func mergeBlock(base, over *hclsyntax.Block) *hclsyntax.Block {
	merged := *base
	merged.Body = mergeBody(base.Body, over.Body)
	return &merged
}

// mergeBody replaces single arguments, and all nested blocks of a type at once. Only lifecycle is
// merged argument by argument.
func mergeBody(base, over *hclsyntax.Body) *hclsyntax.Body {
	body := without(base)
	// The engines refuse depends_on in an override file.
	maps.Copy(body.Attributes, without(over, "depends_on").Attributes)
	// JSON syntax writes nested blocks like arguments, so either replaces the other.
	replaced := map[string]bool{}
	for name := range over.Attributes {
		replaced[name] = true
	}
	for _, nested := range over.Blocks {
		replaced[BlockName(nested)] = true
		delete(body.Attributes, BlockName(nested))
	}
	var lifecycle *hclsyntax.Block
	for _, nested := range base.Blocks {
		if !replaced[BlockName(nested)] {
			body.Blocks = append(body.Blocks, nested)
		} else if nested.Type == "lifecycle" {
			lifecycle = nested
		}
	}
	for _, nested := range over.Blocks {
		if nested.Type == "lifecycle" && lifecycle != nil {
			nested = mergeBlock(lifecycle, nested)
		}
		body.Blocks = append(body.Blocks, nested)
	}
	return body
}
