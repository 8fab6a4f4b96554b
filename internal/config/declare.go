package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// declarations holds what one file declares, in source order, duplicates included.
type declarations struct {
	variables []*Variable
	locals    []*Local
	outputs   []*Output
	blocks    []*Block
	checkData []*Block
	// standalone has the actions and checks.
	standalone []*Block
	moves      []Move

	requiredVersions  []Constraint
	requiredProviders []*RequiredProvider
	providerConfigs   []providerConfig
	backends          []*Backend
	providersBroken   bool

	problems []Problem
}

// labelCounts lists the top-level blocks that are read. Others, which a later engine may add, are passed over.
var labelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	"module": 1, "variable": 1, "output": 1, "provider": 1, "check": 1,
	"locals": 0, "terraform": 0, "moved": 0, "import": 0,
}

func (d *declarations) declare(file *source.File, block *hclsyntax.Block) {
	count, isRead := labelCounts[block.Type]
	if !isRead {
		return
	}
	if len(block.Labels) != count {
		d.report(block.DefRange(), fmt.Sprintf("a %s block takes %s", block.Type, [...]string{"no label", "one label", "two labels"}[count]))
		return
	}
	if isMisnamedCall(block) {
		d.report(block.DefRange(), "a module's name must start with a letter or underscore, and hold only letters, digits, underscores and dashes")
		return
	}
	switch block.Type {
	case "variable":
		d.variables = append(d.variables, d.decodeVariable(block))
	case "output":
		d.outputs = append(d.outputs, d.decodeOutput(block))
	case "locals":
		for _, attribute := range inSourceOrder(block.Body.Attributes) {
			d.locals = append(d.locals, &Local{Name: attribute.Name, NameRange: attribute.NameRange, Expr: attribute.Expr})
		}
	case "moved":
		if from, to := reference(argument(block.Body, "from")), reference(argument(block.Body, "to")); from != nil && to != nil {
			d.moves = append(d.moves, Move{From: from, To: to, Range: block.Range()})
		} else {
			d.report(block.DefRange(), "a moved block needs an address in both from and to")
		}
	case "import":
		d.declareImport(file, block)
	case "terraform":
		d.declareSettings(block.Body)
	case "provider":
		d.declareProvider(block)
	case "action":
		d.standalone = append(d.standalone, decodeAction(block))
	case "check":
		d.standalone = append(d.standalone, decodeCheck(block))
		for _, nested := range block.Body.Blocks {
			if nested.Type == "data" && len(nested.Labels) == labelCounts["data"] {
				d.checkData = append(d.checkData, decodeBlock(nested))
			}
		}
	default:
		decoded := decodeBlock(block)
		decoded.Broken = d.refuseQuotes(append(bareReferences(block.Body), decoded.ProviderExpr)...)
		d.blocks = append(d.blocks, decoded)
	}
}

// isMisnamedCall picks out the calls that would not have a key of their own in the call tree.
func isMisnamedCall(block *hclsyntax.Block) bool {
	return block.Type == "module" && (block.Labels[0] == "" || strings.Contains(block.Labels[0], "."))
}

// declareBroken declares just the name of a block, whose body must be empty.
func (d *declarations) declareBroken(block *hclsyntax.Block) {
	if count := labelCounts[block.Type]; count == 0 || len(block.Labels) != count || isMisnamedCall(block) {
		return
	}
	switch block.Type {
	case "variable":
		variable := d.decodeVariable(block)
		variable.Broken = true
		d.variables = append(d.variables, variable)
	case "output":
		d.outputs = append(d.outputs, &Output{Name: block.Labels[0], Header: block.DefRange(), Syntax: block, Broken: true})
	case "provider":
		d.declareProvider(block)
	case "resource", "data", "ephemeral", "module":
		decoded := decodeBlock(block)
		decoded.Broken = true
		d.blocks = append(d.blocks, decoded)
	}
}

func (d *declarations) report(span hcl.Range, message string) {
	d.problems = append(d.problems, Problem{Range: span, Message: message})
}

func (d *declarations) decodeVariable(block *hclsyntax.Block) *Variable {
	body, problems := block.Body, len(d.problems)
	variable := &Variable{
		Name: block.Labels[0], Header: block.DefRange(), Syntax: block,
		Type: cty.DynamicPseudoType, TypeExpr: argument(body, "type"), Default: argument(body, "default"),
		Nullable: d.flag(body, "nullable", true), Sensitive: d.flag(body, "sensitive", false), Ephemeral: d.flag(body, "ephemeral", false),
		Validations: conditions(body, "validation"), MayBeSensitive: hasOtherArguments(body, variableArguments),
	}
	if variable.TypeExpr != nil {
		variable.Type, variable.TypeDefaults = d.decodeType(variable.TypeExpr)
	}
	variable.Broken = len(d.problems) > problems
	variable.ValueType = variable.Type.WithoutOptionalAttributesDeep()
	return variable
}

func (d *declarations) decodeOutput(block *hclsyntax.Block) *Output {
	body, problems := block.Body, len(d.problems)
	output := &Output{
		Name: block.Labels[0], Header: block.DefRange(), Syntax: block, Expr: argument(body, "value"),
		Sensitive: d.flag(body, "sensitive", false), Ephemeral: d.flag(body, "ephemeral", false),
		DependsOn: decodeDependsOn(body.Attributes["depends_on"]), Conditions: conditions(body, "precondition"),
	}
	if typeExpr := argument(body, "type"); typeExpr != nil {
		output.Type, output.TypeDefaults = d.decodeType(typeExpr)
	}
	d.refuseQuotes(bareReferences(body)...)
	output.Broken = len(d.problems) > problems
	return output
}

var variableArguments = []string{"type", "default", "description", "nullable", "sensitive", "ephemeral", "const", "deprecated"}

func hasOtherArguments(body *hclsyntax.Body, expected []string) bool {
	for name := range body.Attributes {
		if !slices.Contains(expected, name) {
			return true
		}
	}
	return false
}

// flag returns the value of an argument that must be true or false.
func (d *declarations) flag(body *hclsyntax.Body, name string, fallback bool) bool {
	written := argument(body, name)
	if value, ok := constant(written, cty.Bool); ok {
		return value.True()
	}
	if written != nil {
		d.report(written.Range(), name+" must be true or false")
	}
	return fallback
}

// refuseQuotes reports the first of some types or references that is written as a string, if any.
func (d *declarations) refuseQuotes(expressions ...hclsyntax.Expression) bool {
	for _, expression := range expressions {
		if _, isQuoted := expression.(*hclsyntax.TemplateExpr); isQuoted {
			d.report(expression.Range(), "these quotes are Terraform 0.11 syntax, which is not supported: remove them")
			return true
		}
	}
	return false
}

// bareReferences lists the expressions in a block's meta-arguments that must be references.
func bareReferences(body *hclsyntax.Body) []hclsyntax.Expression {
	found := slices.Clip(elements(argument(body, "depends_on")))
	for _, nested := range body.Blocks {
		if nested.Type == "lifecycle" {
			found = append(found, elements(argument(nested.Body, "ignore_changes"))...)
		}
	}
	return found
}

// conditions returns the condition of each nested block of the given types.
func conditions(body *hclsyntax.Body, types ...string) []Condition {
	var found []Condition
	for _, block := range body.Blocks {
		if test := argument(block.Body, "condition"); test != nil && slices.Contains(types, block.Type) {
			found = append(found, Condition{test, argument(block.Body, "error_message"), block.Type == "precondition", block.Type == "postcondition"})
		}
	}
	return found
}

func inSourceOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}
