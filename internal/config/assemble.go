package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// NewModule assembles the files of a folder, in any order, into a module. It parses nothing and
// shares the files' declarations.
func NewModule(dir string, files []*File) *Module {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b *File) int {
		return strings.Compare(filepath.Base(a.Source.Path), filepath.Base(b.Source.Path))
	})
	a := assembler{Module: &Module{
		Dir:               dir,
		parsed:            files,
		Variables:         map[string]*Variable{},
		Locals:            map[string]*Local{},
		Outputs:           map[string]*Output{},
		ByAddress:         map[string]*Block{},
		RequiredProviders: map[string]*RequiredProvider{},
		ProviderConfigs:   map[string]hcl.Range{},
		ProviderBodies:    map[string][]*hclsyntax.Body{},
	}}
	var overrides []*File
	for _, file := range files {
		a.Files = append(a.Files, file.Source)
		a.Problems = append(a.Problems, file.problems...)
		a.ProvidersBroken = a.ProvidersBroken || file.providersBroken
		if IsOverride(file.Source.Path) {
			overrides = append(overrides, file)
		} else {
			a.add(file)
		}
	}
	for _, file := range overrides {
		a.override(file)
		a.dropOverridden(file)
	}
	a.addProviderConfigs()
	if a.Backend != nil {
		a.Standalone = append(a.Standalone, a.Backend.block())
	}
	a.requireOutputValues()
	a.resolveSources()
	return a.Module
}

// assembler is a module being built.
type assembler struct {
	*Module
	providers []providerConfig
	// outputNames has the keys of Outputs in source order.
	outputNames []string
	// merged has the syntax, with the overrides so far, of each overridden declaration by its address.
	merged mergedSyntax
}

// add takes in a file that is not an override file. Of two declarations with one name, the first stays.
func (a *assembler) add(file *File) {
	for _, variable := range file.variables {
		if first := a.Variables[variable.Name]; first != nil {
			a.reportDuplicate("var."+variable.Name, variable.Header, first.Header)
		} else {
			a.Variables[variable.Name] = variable
		}
	}
	for _, local := range file.locals {
		if first := a.Locals[local.Name]; first != nil {
			a.reportDuplicate("local."+local.Name, local.NameRange, first.NameRange)
		} else {
			a.Locals[local.Name] = local
		}
	}
	for _, output := range file.outputs {
		if first := a.Outputs[output.Name]; first != nil {
			a.reportDuplicate("output "+output.Name, output.Header, first.Header)
		} else {
			a.Outputs[output.Name] = output
			a.outputNames = append(a.outputNames, output.Name)
		}
	}
	for _, block := range file.blocks {
		if block.Kind == Import {
			a.Blocks = append(a.Blocks, block)
		} else if first := a.ByAddress[block.Address]; first != nil {
			a.reportDuplicate(block.Address, block.Header, first.Header)
		} else {
			a.Blocks, a.ByAddress[block.Address] = append(a.Blocks, block), block
		}
	}
	a.Standalone = append(a.Standalone, file.standalone...)
	a.CheckData = append(a.CheckData, file.checkData...)
	a.Moves = append(a.Moves, file.moves...)
	a.addSettings(file)
}

func (a *assembler) addSettings(file *File) {
	for _, required := range file.requiredProviders {
		if first := a.RequiredProviders[required.Name]; first != nil {
			a.reportDuplicate("required provider "+required.Name, required.Range, first.Range)
		} else {
			a.RequiredProviders[required.Name] = required
		}
	}
	for _, backend := range file.backends {
		if a.Backend != nil {
			a.reportDuplicate("a backend", backend.Range, a.Backend.Range)
		} else {
			a.Backend = backend
		}
	}
	a.RequiredVersions = append(a.RequiredVersions, file.requiredVersions...)
	a.providers = append(a.providers, file.providerConfigs...)
}

// addProviderConfigs records the provider blocks, whose version argument is a constraint like any other.
func (a *assembler) addProviderConfigs() {
	for _, provider := range a.providers {
		if _, seen := a.ProviderConfigs[provider.name]; !seen {
			a.ProviderConfigs[provider.name] = provider.header
		}
		address := strings.TrimSuffix(provider.name+"."+provider.alias, ".")
		a.Standalone = append(a.Standalone, provider.block(address))
		a.ProviderBodies[address] = append(a.ProviderBodies[address], provider.body)
		if len(provider.versions) == 0 {
			continue
		}
		required := RequiredProvider{Name: provider.name, Range: provider.header}
		if declared := a.RequiredProviders[provider.name]; declared != nil {
			required = *declared
		}
		required.Versions = slices.Concat(required.Versions, provider.versions)
		a.RequiredProviders[provider.name] = &required
	}
}

// requireOutputValues comes last because an override file's output may leave the value out.
func (a *assembler) requireOutputValues() {
	for _, name := range a.outputNames {
		if output := a.Outputs[name]; output.Expr == nil && !output.Broken {
			broken := *output
			broken.Broken = true
			a.Outputs[name] = &broken
			a.report(output.Header, fmt.Sprintf("output %s needs a value argument", name))
		}
	}
}

func (a *assembler) reportDuplicate(name string, again, first hcl.Range) {
	a.report(again, fmt.Sprintf("%s is already declared at %s:%d: rename or remove one", name, filepath.Base(first.Filename), first.Start.Line))
}

func (a *assembler) report(span hcl.Range, message string) {
	a.Problems = append(a.Problems, Problem{Range: span, Message: message})
}
