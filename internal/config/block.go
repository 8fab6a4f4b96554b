package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// decodeBlock reads a resource, data, ephemeral or module block that has the right number of labels.
func decodeBlock(syntax *hclsyntax.Block) *Block {
	attributes := syntax.Body.Attributes
	block := &Block{
		Header: syntax.DefRange(), Syntax: syntax,
		Count: attributes["count"], ForEach: attributes["for_each"], DependsOn: decodeDependsOn(attributes["depends_on"]),
	}
	if syntax.Type == "module" {
		block.Kind, block.Name, block.Address = Call, syntax.Labels[0], "module."+syntax.Labels[0]
		block.Body = without(syntax.Body, "count", "for_each", "depends_on", "source", "version", "providers")
		block.ProviderExpr = argument(syntax.Body, "providers")
		block.Version, _ = constantString(argument(syntax.Body, "version"))
		if block.SourceExpr = argument(syntax.Body, "source"); block.SourceExpr != nil {
			block.Source, _ = constantString(block.SourceExpr)
			block.SourceRange = block.SourceExpr.Range()
		}
	} else {
		block.Type, block.Name = syntax.Labels[0], syntax.Labels[1]
		block.Address = block.Type + "." + block.Name
		switch syntax.Type {
		case "data":
			block.Kind, block.Address = Data, "data."+block.Address
		case "ephemeral":
			block.Kind, block.Address = Ephemeral, "ephemeral."+block.Address
		}
		block.Body = without(syntax.Body, "count", "for_each", "depends_on", "provider")
		block.ProviderExpr = argument(syntax.Body, "provider")
		if block.Provider = providerName(block.ProviderExpr); block.Provider == "" {
			block.Provider, _, _ = strings.Cut(block.Type, "_")
		}
	}
	for _, nested := range syntax.Body.Blocks {
		block.addNested(nested)
	}
	return block
}

func (b *Block) addNested(nested *hclsyntax.Block) {
	switch {
	case nested.Type == "lifecycle":
		b.addLifecycle(nested.Body)
	case b.Kind == Managed && (nested.Type == "provisioner" || nested.Type == "connection"):
		b.Provisioning = append(b.Provisioning, nested)
	case nested.Type == "_":
		// The escaping block holds ordinary arguments that are named like meta-arguments.
		maps.Copy(b.Body.Attributes, nested.Body.Attributes)
		b.Body.Blocks = append(b.Body.Blocks, nested.Body.Blocks...)
	default:
		b.Body.Blocks = append(b.Body.Blocks, nested)
	}
}

func (b *Block) addLifecycle(body *hclsyntax.Body) {
	b.Enabled = body.Attributes["enabled"]
	b.Conditions = conditions(body, "precondition", "postcondition")
	b.ReplaceTriggeredBy = elements(argument(body, "replace_triggered_by"))
	prevented, isConstant := constant(argument(body, "prevent_destroy"), cty.Bool)
	b.PreventDestroy = isConstant && prevented.True()
	for _, nested := range body.Blocks {
		if nested.Type == "action_trigger" {
			b.Triggers = append(b.Triggers, nested)
		}
	}
	ignored := argument(body, "ignore_changes")
	if ignored != nil && hcl.ExprAsKeyword(ignored) == "all" {
		b.IgnoreAllChanges = true
	}
	for _, element := range elements(ignored) {
		if path := reference(element); path != nil {
			first := hcl.TraverseAttr{Name: path.RootName(), SrcRange: path[0].SourceRange()}
			b.IgnoreChanges = append(b.IgnoreChanges, append(hcl.Traversal{first}, path[1:]...))
		}
	}
}

func (d *declarations) declareImport(file *source.File, syntax *hclsyntax.Block) {
	target := argument(syntax.Body, "to")
	if target == nil {
		d.report(syntax.DefRange(), "an import block needs a to argument")
		return
	}
	address := string(file.Slice(target.Range()))
	if IsJSON(file.Path) {
		_ = json.Unmarshal([]byte(`"`+address+`"`), &address) // left as written unless it is part of a string
	}
	d.blocks = append(d.blocks, &Block{
		Kind: Import, Address: address, Header: syntax.DefRange(), Syntax: syntax,
		Body: without(syntax.Body, "for_each", "provider"), ForEach: syntax.Body.Attributes["for_each"],
		Provider: providerName(argument(syntax.Body, "provider")),
	})
}

// without returns a body with all but the named attributes, and no blocks.
func without(body *hclsyntax.Body, names ...string) *hclsyntax.Body {
	attributes := make(hclsyntax.Attributes, len(body.Attributes))
	for name, attribute := range body.Attributes {
		if !slices.Contains(names, name) {
			attributes[name] = attribute
		}
	}
	return &hclsyntax.Body{Attributes: attributes, SrcRange: body.SrcRange, EndRange: body.EndRange}
}

// providerName returns the local name in a provider argument, which in OpenTofu may end in an instance key.
func providerName(expression hclsyntax.Expression) string {
	if index, ok := expression.(*hclsyntax.IndexExpr); ok {
		expression = index.Collection
	}
	if traversal := reference(expression); traversal != nil {
		return traversal.RootName()
	}
	return ""
}

func decodeDependsOn(attribute *hclsyntax.Attribute) *DependsOn {
	if attribute == nil {
		return nil
	}
	dependsOn := &DependsOn{Attribute: attribute}
	for _, element := range elements(attribute.Expr) {
		if traversal := reference(element); traversal != nil {
			dependsOn.Entries = append(dependsOn.Entries, traversal)
		}
	}
	return dependsOn
}

// ProviderName reads aws or aws.west, and returns "" for anything else.
func ProviderName(expr hcl.Expression) string {
	traversal, diagnostics := hcl.AbsTraversalForExpr(expr)
	switch {
	case diagnostics.HasErrors():
		return ""
	case NameAt(traversal, 1) == "":
		return traversal.RootName()
	}
	return traversal.RootName() + "." + NameAt(traversal, 1)
}

// References lists the entries of a depends_on, which may be nil.
func (d *DependsOn) References() []hcl.Traversal {
	if d == nil {
		return nil
	}
	return d.Entries
}

// Holds reports whether a reference is an entry of a depends_on, which may be nil.
func (d *DependsOn) Holds(reference hcl.Traversal) bool {
	return d != nil && reference != nil && d.Attribute.Range().Overlaps(reference.SourceRange())
}
