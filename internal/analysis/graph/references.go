package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/config"
)

// reference is one mention of a name.
type reference struct {
	to addrs.Name
	// written is nil where no traversal names it, as for the files that file() reads.
	written hcl.Traversal
	// late marks a reference in a validation, postcondition, provisioner or action trigger. These run after the
	// declaration has its value, and may name the declaration itself.
	late bool
}

// references has what each declaration of one module refers to, in source order.
type references map[addrs.Name][]reference

func referencesIn(module *config.Module) references { return config.Derived(module, scanModule) }

// readers is references turned round.
type readers struct {
	of map[addrs.Name][]addrs.Name
	// results lists, for the address of a call, the Results that are read of it.
	results map[string][]addrs.Name
}

func readersIn(module *config.Module) *readers { return config.Derived(module, invert) }

func invert(module *config.Module) *readers {
	references := referencesIn(module)
	r := &readers{of: make(map[addrs.Name][]addrs.Name, len(references)), results: map[string][]addrs.Name{}}
	for reader, all := range references {
		for _, read := range all {
			if read.to.Kind == addrs.Result && r.of[read.to] == nil {
				r.results[read.to.Name] = append(r.results[read.to.Name], read.to)
			}
			// A block often names one thing many times, as it does each.value.
			if known := r.of[read.to]; len(known) == 0 || known[len(known)-1] != reader {
				r.of[read.to] = append(known, reader)
			}
		}
	}
	return r
}

// Readers lists the declarations of a module that name something directly, in no order.
func Readers(module *config.Module, name addrs.Name) []addrs.Name { return readersIn(module).of[name] }

// Results lists what a module reads of the call with an address, in no order.
func Results(module *config.Module, call string) []addrs.Name { return readersIn(module).results[call] }

// Undeclared lists the names that a module refers to and does not declare, in no order.
func Undeclared(module *config.Module) []addrs.Name {
	return slices.DeleteFunc(slices.Collect(maps.Keys(readersIn(module).of)), func(name addrs.Name) bool { return name.IsIn(module) })
}

// References lists what some syntax refers to, in source order. The symbol of a for expression or
// a dynamic block within that syntax is no reference.
func References(nodes ...hclsyntax.Node) []hcl.Traversal {
	var s scanner
	for _, node := range nodes {
		switch node := node.(type) {
		case *hclsyntax.Block:
			s.nested(node)
		case *hclsyntax.Body:
			s.body(node)
		case *hclsyntax.Attribute:
			s.expression(node.Expr)
		case hclsyntax.Expression:
			s.expression(node)
		}
	}
	var traversals []hcl.Traversal
	for _, found := range s.take() {
		if found.written != nil {
			traversals = append(traversals, found.written)
		}
	}
	return traversals
}

// BlockOf returns the resource, data source or call that a reference starts with, or nil, and the
// number of steps that name it.
func BlockOf(module *config.Module, traversal hcl.Traversal) (*config.Block, int) {
	name, used := addrs.Parse(traversal)
	if name.Kind != addrs.Block && name.Kind != addrs.Result {
		return nil, used
	}
	return module.ByAddress[name.Name], used
}

// RepetitionSyntax returns the expression of a block's count, for_each or enabled.
func RepetitionSyntax(block *config.Block) []hclsyntax.Node {
	var nodes []hclsyntax.Node
	for _, attribute := range []*hclsyntax.Attribute{block.Count, block.ForEach, block.Enabled} {
		if attribute != nil {
			nodes = append(nodes, attribute.Expr)
		}
	}
	return nodes
}

func scanModule(module *config.Module) references {
	found, s := make(references, len(module.Locals)+len(module.Outputs)+4*len(module.Blocks)), scanner{}
	keep := func(name addrs.Name) {
		if len(s.found) > 0 {
			found[name] = append(found[name], s.take()...)
		}
	}
	for name, variable := range module.Variables {
		s.conditions(variable.Validations, true)
		keep(addrs.Name{Kind: addrs.Variable, Name: name})
	}
	for name, local := range module.Locals {
		s.expression(local.Expr)
		keep(addrs.Name{Kind: addrs.Local, Name: name})
	}
	for name, output := range module.Outputs {
		s.expression(output.Expr)
		s.conditions(output.Conditions, false)
		s.dependsOn(output.DependsOn)
		keep(addrs.Name{Kind: addrs.Output, Name: name})
	}
	for _, block := range slices.Concat(module.Blocks, module.Standalone) {
		s.instances = addrs.Name{Kind: addrs.Instances, Name: block.Address}
		for _, expr := range RepetitionSyntax(block) {
			s.expression(expr.(hclsyntax.Expression))
			s.repeated = true
		}
		keep(s.instances)
		s.block(block)
		keep(addrs.Of(block))
		if block.Kind == config.Call {
			for name, argument := range block.Body.Attributes {
				s.expression(argument.Expr)
				keep(addrs.Name{Kind: addrs.Argument, Name: block.Address, Part: name})
			}
		}
		s.repeated = false
	}
	return found
}

// scanner gathers the references in syntax.
type scanner struct {
	found []reference
	// symbols are those of the for expressions and dynamic blocks around the present expression.
	symbols []string
	late    bool
	// instances is what each and count stand for in a repeated block.
	instances addrs.Name
	repeated  bool
}

// take returns what was found, and starts afresh. The result is good until the next find.
func (s *scanner) take() []reference {
	position := func(r reference) int {
		if r.written == nil {
			return 0
		}
		return r.written[0].SourceRange().Start.Byte
	}
	found := s.found
	slices.SortStableFunc(found, func(a, b reference) int { return position(a) - position(b) })
	s.found = s.found[:0]
	return found
}

// block scans all but the block's count, and the input values of a call.
func (s *scanner) block(b *config.Block) {
	if s.repeated {
		s.found = append(s.found, reference{to: s.instances})
	}
	if b.Kind != config.Call {
		s.body(b.Body)
	}
	s.dependsOn(b.DependsOn)
	s.conditions(b.Conditions, false)
	s.expression(b.SourceExpr)
	for _, key := range ProviderKeys(b) {
		s.expression(key.Expr)
	}
	for _, trigger := range b.ReplaceTriggeredBy {
		s.expression(trigger)
	}
	s.late = true
	for _, nested := range slices.Concat(b.Provisioning, b.Triggers) {
		s.body(nested.Body)
	}
	s.late = false
}

func (s *scanner) conditions(conditions []config.Condition, late bool) {
	for _, condition := range conditions {
		s.late = late || condition.After
		s.expression(condition.Test)
		s.expression(condition.Message)
	}
	s.late = false
}

func (s *scanner) dependsOn(dependsOn *config.DependsOn) {
	for _, entry := range dependsOn.References() {
		s.reference(entry)
	}
}

func (s *scanner) body(body *hclsyntax.Body) {
	for _, attribute := range body.Attributes {
		s.expression(attribute.Expr)
	}
	for _, nested := range body.Blocks {
		s.nested(nested)
	}
}

func (s *scanner) nested(block *hclsyntax.Block) {
	iterator := config.Iterator(block)
	if forEach := block.Body.Attributes["for_each"]; iterator != "" && forEach != nil {
		s.expression(forEach.Expr)
	} else {
		s.body(block.Body)
		return
	}
	s.symbols = append(s.symbols, iterator)
	for _, content := range block.Body.Blocks {
		s.body(content.Body)
	}
	s.symbols = s.symbols[:len(s.symbols)-1]
}

func (s *scanner) expression(expr hclsyntax.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.reference(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if name := strings.TrimPrefix(e.Name, "core::"); funcs.ReadsFile(name) || name == "templatestring" {
			s.found = append(s.found, reference{to: addrs.Name{Kind: addrs.Files}})
		}
	case *hclsyntax.ForExpr:
		s.expression(e.CollExpr) // the symbols are not yet bound there
		s.symbols = append(s.symbols, e.KeyVar, e.ValVar)
		for _, part := range [...]hclsyntax.Expression{e.KeyExpr, e.ValExpr, e.CondExpr} {
			s.expression(part)
		}
		s.symbols = s.symbols[:len(s.symbols)-2]
		return
	}
	config.EachOperand(expr, s.expression)
}

func (s *scanner) reference(traversal hcl.Traversal) {
	if slices.Contains(s.symbols, traversal.RootName()) {
		return
	}
	name, _ := addrs.Parse(traversal)
	if s.repeated && name.Kind == addrs.BuiltIn && (name.Name == "each" || name.Name == "count") {
		name = s.instances
	}
	s.found = append(s.found, reference{name, traversal, s.late})
}
