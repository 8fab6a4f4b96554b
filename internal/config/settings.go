package config

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ProviderAddress returns the lower-case namespace/type, without a host, of the provider that has
// a local name in the module.
func (m *Module) ProviderAddress(localName string) string {
	address := localName
	if required := m.RequiredProviders[localName]; required != nil && required.Source != "" {
		address = required.Source
	} else if localName == "terraform" {
		return "builtin/terraform"
	}
	parts := strings.Split(strings.ToLower(address), "/")
	if len(parts) == 1 {
		return "hashicorp/" + parts[0]
	}
	return strings.Join(parts[len(parts)-2:], "/")
}

// noteUnread records whether text that could not be read may say something of providers.
func (d *declarations) noteUnread(text []byte) {
	hasVersion := bytes.HasPrefix(text, []byte("provider")) && bytes.Contains(text, []byte("version"))
	d.providersBroken = d.providersBroken || hasVersion || bytes.Contains(text, []byte("required_providers"))
}

// providerConfig is a provider block.
type providerConfig struct {
	name, alias string
	header      hcl.Range
	versions    []Constraint
	body        *hclsyntax.Body
}

func (d *declarations) declareProvider(block *hclsyntax.Block) {
	alias, _ := constantString(argument(block.Body, "alias"))
	d.providerConfigs = append(d.providerConfigs, providerConfig{
		name: block.Labels[0], alias: alias, body: block.Body, header: block.DefRange(), versions: constraints(argument(block.Body, "version")),
	})
}

// declareSettings reads the body of a terraform block.
func (d *declarations) declareSettings(body *hclsyntax.Body) {
	d.requiredVersions = append(d.requiredVersions, constraints(argument(body, "required_version"))...)
	for _, block := range body.Blocks {
		d.declareSetting(block)
	}
}

func (d *declarations) declareSetting(block *hclsyntax.Block) {
	switch block.Type {
	case "required_providers":
		for _, attribute := range inSourceOrder(block.Body.Attributes) {
			d.requiredProviders = append(d.requiredProviders, decodeRequiredProvider(attribute))
		}
	case "backend", "cloud":
		backend := &Backend{Type: block.Type, Range: block.DefRange(), Arguments: map[string]hclsyntax.Expression{}}
		if block.Type == "backend" {
			if len(block.Labels) == 0 {
				return
			}
			backend.Type = block.Labels[0]
		}
		for name, attribute := range block.Body.Attributes {
			backend.Arguments[name] = attribute.Expr
		}
		d.backends = append(d.backends, backend)
	}
}

func decodeRequiredProvider(attribute *hclsyntax.Attribute) *RequiredProvider {
	required := &RequiredProvider{Name: attribute.Name, Range: attribute.SrcRange}
	object, ok := attribute.Expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		// Before Terraform 0.13 an entry was just the constraint.
		required.Versions = constraints(attribute.Expr)
		return required
	}
	for _, item := range object.Items {
		switch key, _ := constantString(item.KeyExpr); key {
		case "source":
			required.Source, _ = constantString(item.ValueExpr)
		case "version":
			required.Versions = constraints(item.ValueExpr)
		}
	}
	return required
}

// constraints returns the constraint that an expression is, or none if it is nil or not constant.
func constraints(expression hclsyntax.Expression) []Constraint {
	if text, ok := constantString(expression); ok {
		return []Constraint{{Text: text, Range: expression.Range()}}
	}
	return nil
}
