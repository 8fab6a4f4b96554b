// Package config turns the files of a folder into a model of the module, and reads the files
// that lie beside a root module: variable values, state, the lock file and the module manifest.
//
// It tolerates broken source and does no I/O. Every expression in the model is a native-syntax
// tree, also for JSON files, and nothing is changed after it is built.
package config

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// Module is the configuration in one folder, with override files merged in.
type Module struct {
	Dir   string
	Files []*source.File

	Variables map[string]*Variable
	Locals    map[string]*Local
	Outputs   map[string]*Output
	// Blocks lists resources, data sources, ephemeral resources, module calls and imports in source order.
	Blocks []*Block
	// ByAddress finds every block but an import by its Address.
	ByAddress map[string]*Block
	Moves     []Move
	// Standalone lists the actions, checks, provider blocks and backend, which no value refers to.
	Standalone []*Block
	// CheckData lists the data sources inside check blocks, which nothing outside can refer to.
	CheckData []*Block

	RequiredVersions  []Constraint
	RequiredProviders map[string]*RequiredProvider
	// ProviderConfigs has the header of the first provider block for each local name.
	ProviderConfigs map[string]hcl.Range
	// ProviderBodies has the bodies of the provider blocks, by name or name.alias.
	ProviderBodies map[string][]*hclsyntax.Body
	// ProvidersBroken means that text which may give a provider's source or version could not be read.
	ProvidersBroken bool
	// Backend is nil without a backend or cloud block.
	Backend *Backend

	// Problems says what could not be read. With any, a name missing from the maps above may
	// well be declared.
	Problems []Problem

	// parsed has the parse of each of Files.
	parsed []*File
	// derived is the store of Derived.
	derived sync.Map
}

// BodyOf returns one of the module's files as it is written, or nil if it is broken or JSON.
func (m *Module) BodyOf(file *source.File) *hclsyntax.Body {
	parsed := m.parsed[slices.Index(m.Files, file)]
	if parsed.pieces == nil && (len(parsed.problems) > 0 || IsJSON(file.Path)) {
		return nil
	}
	body := &hclsyntax.Body{SrcRange: file.Range(0, len(file.Text))}
	for _, piece := range parsed.pieces {
		if piece.body == nil {
			return nil
		}
		body.Blocks = append(body.Blocks, piece.body.Blocks...)
	}
	return body
}

// Variable is an input variable.
type Variable struct {
	Name   string
	Header hcl.Range
	Syntax *hclsyntax.Block
	// Type is cty.DynamicPseudoType when none is declared, and keeps its optional attributes.
	Type cty.Type
	// ValueType is the type that values have after conversion: Type without optional attributes.
	ValueType cty.Type
	// TypeExpr, TypeDefaults and Default are nil when not written.
	TypeExpr     hclsyntax.Expression
	TypeDefaults *typeexpr.Defaults
	Default      hclsyntax.Expression
	Nullable     bool
	Sensitive    bool
	Ephemeral    bool
	Validations  []Condition
	// MayBeSensitive means that the block has an argument that we do not know, such as a misspelt sensitive.
	MayBeSensitive bool
	// Broken means that the block has a syntax error, so that nothing but its name can be trusted.
	Broken bool
}

// Local is one local value.
type Local struct {
	Name      string
	NameRange hcl.Range
	// Expr is nil if the local is Broken.
	Expr   hclsyntax.Expression
	Broken bool
}

// Output is an output value.
type Output struct {
	Name   string
	Header hcl.Range
	// Syntax is the block as written, before overrides.
	Syntax *hclsyntax.Block
	// Expr is nil only if the output is Broken.
	Expr hclsyntax.Expression
	// Type is cty.NilType when none is declared.
	Type         cty.Type
	TypeDefaults *typeexpr.Defaults
	Sensitive    bool
	Ephemeral    bool
	DependsOn    *DependsOn
	Conditions   []Condition
	Broken       bool
}

// BlockKind tells the blocks that can have instances apart.
type BlockKind uint8

// The kinds of Block.
const (
	Managed BlockKind = iota
	Data
	Ephemeral
	Call
	Import
	// These are in Module.Standalone.
	Action
	Check
	ProviderBlock
	BackendBlock
	// These stand in for other declarations in a Position, and have no Syntax or Body.
	LocalValue
	OutputValue
	InputVariable
	// Configuration stands in for what concerns no one block, such as a cycle or a moved block.
	Configuration
)

// Block is a resource, data source, ephemeral resource, module call or import.
type Block struct {
	Kind BlockKind
	// Type is empty for calls and imports, Name for imports.
	Type, Name string
	// Address is how the module refers to the block: aws_vpc.a, data.aws_vpc.a, ephemeral.x.a or
	// module.a. For an import it is the source text of its target.
	Address string
	Header  hcl.Range
	// Syntax is the block as written, before overrides.
	Syntax *hclsyntax.Block
	// Body has the provider's arguments and nested blocks, dynamic ones included, or a call's
	// input values, or an import's id and to. Meta-arguments are left out.
	Body *hclsyntax.Body

	// Count, ForEach and Enabled are nil when not written. Enabled comes from lifecycle.
	Count, ForEach, Enabled *hclsyntax.Attribute
	DependsOn               *DependsOn
	// Provider is the local name of the provider, written or implied by Type.
	Provider string
	// ProviderExpr is the provider argument, or a call's providers argument, or nil.
	ProviderExpr hclsyntax.Expression
	Conditions   []Condition
	// Provisioning holds the provisioner and connection blocks.
	Provisioning []*hclsyntax.Block

	PreventDestroy bool
	// Triggers holds the action_trigger blocks.
	Triggers         []*hclsyntax.Block
	IgnoreAllChanges bool
	// IgnoreChanges holds relative traversals, each starting with an attribute.
	IgnoreChanges      []hcl.Traversal
	ReplaceTriggeredBy []hclsyntax.Expression

	// Source and Version belong to calls. Source is empty when local values alone do not decide it.
	Source, Version string
	SourceRange     hcl.Range
	// SourceExpr is the source as written, which newer engines let refer to variables and locals.
	SourceExpr hclsyntax.Expression

	// Broken means that the block has a syntax error, so that nothing but its address can be trusted.
	Broken bool
}

// Condition is a validation, precondition or postcondition block. Its Message may be nil.
type Condition struct {
	Test, Message hclsyntax.Expression
	// Before marks a precondition, and After a postcondition.
	Before, After bool
}

// DependsOn is a depends_on argument.
type DependsOn struct {
	Attribute *hclsyntax.Attribute
	// Entries has an absolute traversal for each element that is a reference.
	Entries []hcl.Traversal
}

// Move is a moved block.
type Move struct {
	From, To hcl.Traversal
	Range    hcl.Range
}

// Constraint is a version constraint as written. Range covers the string with its quotes.
type Constraint struct {
	Text  string
	Range hcl.Range
}

// RequiredProvider is an entry of required_providers.
type RequiredProvider struct {
	Name string
	// Source is as written, and empty when implied.
	Source   string
	Range    hcl.Range
	Versions []Constraint
}

// Backend is a backend block, or a cloud block with Type "cloud".
type Backend struct {
	Type      string
	Range     hcl.Range
	Arguments map[string]hclsyntax.Expression
}

// Problem is something that could not be read, with the reason and the cure in Message.
type Problem struct {
	Range   hcl.Range
	Message string
}

// Assignment is a value for a root variable, from a variables file or the command line.
type Assignment struct {
	Name string
	// NameRange is unset for a value from the command line.
	NameRange hcl.Range
	// Expr is nil where the value is Raw or could not be read.
	Expr hclsyntax.Expression
	// Raw is the text after the = of --var, which the variable's type says how to read.
	Raw *string
	// Given, in place of those, is a value whose unknown parts are out of sight.
	Given *cty.Value
	// Private forbids showing the value.
	Private bool
	// Unseen means that something out of sight may outrank this value, or without one, the default.
	Unseen bool
}
