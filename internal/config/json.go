package config

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// jsonSchema says how to read the object that stands for a block's body, which JSON syntax leaves open.
type jsonSchema struct {
	labels int
	// blocks has the properties that are nested blocks.
	blocks map[string]*jsonSchema
	// modes has the arguments that are read otherwise than the rest.
	modes map[string]jsonMode
	rest  jsonMode
}

var jsonFile = newJSONFileSchema()

func newJSONFileSchema() *jsonSchema {
	type (
		blocks = map[string]*jsonSchema
		modes  = map[string]jsonMode
	)
	plain, literal := &jsonSchema{}, &jsonSchema{rest: asLiteral}
	content := &jsonSchema{rest: asArgumentOrBlock}
	dynamic := &jsonSchema{labels: 1, blocks: blocks{"content": content}, modes: modes{"iterator": asExpression}}
	content.blocks = blocks{"dynamic": dynamic}
	lifecycle := &jsonSchema{
		blocks: blocks{"precondition": plain, "postcondition": plain},
		modes:  modes{"ignore_changes": asExpression, "replace_triggered_by": asExpression},
	}
	provisioner := &jsonSchema{labels: 1, blocks: blocks{"connection": plain}, modes: modes{"when": asExpression, "on_failure": asExpression}}
	meta := modes{"count": asTemplate, "for_each": asTemplate, "depends_on": asExpression, "provider": asExpression}
	data := &jsonSchema{labels: 2, blocks: blocks{"dynamic": dynamic, "lifecycle": lifecycle, "_": content}, modes: meta, rest: asArgumentOrBlock}
	return &jsonSchema{blocks: blocks{
		"resource": {
			labels: 2, modes: meta, rest: asArgumentOrBlock,
			blocks: blocks{"dynamic": dynamic, "lifecycle": lifecycle, "_": content, "provisioner": provisioner, "connection": plain},
		},
		"data":      data,
		"ephemeral": data,
		"module": {
			labels: 1, blocks: blocks{"lifecycle": lifecycle, "_": plain},
			modes: modes{"depends_on": asExpression, "providers": asLiteral},
		},
		"variable": {labels: 1, blocks: blocks{"validation": plain}, modes: modes{"type": asExpression}, rest: asLiteral},
		"output": {
			labels: 1, blocks: blocks{"precondition": plain},
			modes: modes{"value": asTemplate, "type": asExpression, "depends_on": asExpression}, rest: asLiteral,
		},
		"action":   {labels: 2, blocks: blocks{"config": content}, modes: meta},
		"provider": {labels: 1, modes: modes{"for_each": asTemplate}, rest: asLiteral},
		"check":    {labels: 1, blocks: blocks{"data": data, "assert": plain}},
		"locals":   plain,
		"terraform": {
			blocks: blocks{"required_providers": literal, "cloud": literal, "backend": {labels: 1, rest: asLiteral}},
			rest:   asLiteral,
		},
		"moved":  {rest: asExpression},
		"import": {modes: modes{"to": asExpression, "provider": asExpression}},
	}}
}

func (d *declarations) declareJSON(file *source.File) {
	c := jsonConverter{file: file}
	if root, fault := parseJSON(file); fault == nil {
		for _, property := range c.properties(root) {
			if jsonFile.blocks[property.name] != nil {
				d.declareJSONBlocks(&c, hclsyntax.Block{Type: property.name, TypeRange: property.nameRange}, property.value)
			}
		}
	} else {
		d.problems = append(d.problems, fault.problem(file))
		d.noteUnread(file.Text)
		if checkJSON(file.Text) == nil {
			d.recoverJSON(&c)
		}
	}
	d.problems = append(d.problems, c.problems...)
}

// declareJSONBlocks declares the blocks in a value, below a header that may lack some labels.
func (d *declarations) declareJSONBlocks(c *jsonConverter, header hclsyntax.Block, value hcl.Expression) {
	c.eachBlock(header, value, jsonFile.blocks[header.Type].labels, func(block *hclsyntax.Block, body hcl.Expression) {
		d.declareJSONBlock(c, block, body)
	})
}

func (d *declarations) declareJSONBlock(c *jsonConverter, block *hclsyntax.Block, body hcl.Expression) {
	if block.Type == "locals" {
		for _, property := range c.properties(body) {
			if property.name != jsonComment {
				expression := c.wholeExpression(property.value, asTemplate)
				d.locals = append(d.locals, &Local{Name: property.name, NameRange: property.nameRange, Expr: expression, Broken: expression == nil})
			}
		}
		return
	}
	before := len(c.problems)
	c.fill(block, body, jsonFile.blocks[block.Type])
	if len(c.problems) == before {
		d.declare(c.file, block)
		return
	}
	c.problems = c.problems[:before+1]
	block.Body.Attributes, block.Body.Blocks = nil, nil
	d.declareBroken(block)
	d.noteUnread(c.file.Slice(body.Range()))
}

// eachBlock visits the blocks in a value: one level of objects for each label, then a body or an array of bodies.
func (c *jsonConverter) eachBlock(header hclsyntax.Block, value hcl.Expression, labels int, visit func(*hclsyntax.Block, hcl.Expression)) {
	if len(header.Labels) == labels {
		for _, body := range c.objects(value) {
			block := header
			visit(&block, body)
		}
		return
	}
	for _, property := range c.properties(value) {
		if property.name == jsonComment && c.firstByte(property.value) == '"' {
			continue
		}
		c.eachBlock(labelled(header, property.name, property.nameRange), property.value, labels, visit)
	}
}

func labelled(header hclsyntax.Block, label string, at hcl.Range) hclsyntax.Block {
	header.Labels = append(slices.Clip(header.Labels), label)
	header.LabelRanges = append(slices.Clip(header.LabelRanges), at)
	// The keyword is shared by many blocks and may be far away, so the header is just the name.
	header.TypeRange = at
	return header
}

// fill gives a block the body that a JSON object stands for.
func (c *jsonConverter) fill(block *hclsyntax.Block, object hcl.Expression, schema *jsonSchema) {
	span := object.Range()
	block.OpenBraceRange, block.CloseBraceRange = object.StartRange(), span
	block.CloseBraceRange.Start = hcl.Pos{Line: span.End.Line, Column: span.End.Column - 1, Byte: span.End.Byte - 1}
	body := &hclsyntax.Body{
		Attributes: hclsyntax.Attributes{}, SrcRange: span,
		EndRange: hcl.Range{Filename: span.Filename, Start: span.End, End: span.End},
	}
	block.Body = body
	for _, property := range c.properties(object) {
		if property.name == jsonComment {
			continue
		}
		if nested := schema.blocks[property.name]; nested != nil {
			header := hclsyntax.Block{Type: property.name, TypeRange: property.nameRange}
			c.eachBlock(header, property.value, nested.labels, func(block *hclsyntax.Block, object hcl.Expression) {
				c.fill(block, object, nested)
				body.Blocks = append(body.Blocks, block)
			})
			continue
		}
		mode, isSpecial := schema.modes[property.name]
		if !isSpecial {
			mode = schema.rest
		}
		attribute := &hclsyntax.Attribute{
			Name: property.name, Expr: c.expression(property.value, mode), NameRange: property.nameRange,
			SrcRange:    hcl.RangeBetween(property.nameRange, property.value.Range()),
			EqualsRange: hcl.Range{Filename: span.Filename, Start: property.nameRange.End, End: property.value.Range().Start},
		}
		if first := body.Attributes[property.name]; first != nil {
			c.joinRepeated(first, attribute, mode)
		} else {
			body.Attributes[property.name] = attribute
		}
	}
}

// joinRepeated turns a repeated property, which is one way to write several nested blocks, into
// the other way: an array. It changes first.
func (c *jsonConverter) joinRepeated(first, second *hclsyntax.Attribute, mode jsonMode) {
	earlier, later := asBlockList(first.Expr), asBlockList(second.Expr)
	if mode != asArgumentOrBlock || earlier == nil || later == nil {
		c.report(second.NameRange, fmt.Sprintf("%q is set twice: remove one", second.Name))
		return
	}
	earlier.Exprs, earlier.SrcRange.End = append(earlier.Exprs, later.Exprs...), later.SrcRange.End
	first.Expr, first.SrcRange.End = earlier, second.SrcRange.End
}

// asBlockList returns nil for a value that cannot stand for blocks.
func asBlockList(value hclsyntax.Expression) *hclsyntax.TupleConsExpr {
	switch value := value.(type) {
	case *hclsyntax.TupleConsExpr:
		return value
	case *hclsyntax.ObjectConsExpr:
		return &hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{value}, SrcRange: value.SrcRange, OpenRange: value.OpenRange}
	default:
		return nil
	}
}
