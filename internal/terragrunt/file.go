package terragrunt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// file is one file of a configuration, with the evaluator of its expressions.
type file struct {
	*configuration
	path     string
	text     *source.File
	body     *hclsyntax.Body
	module   *config.Module
	instance *eval.Instance
	// evaluated has each expression once it is asked for, and nil while it is being worked out.
	evaluated map[hclsyntax.Expression]*value.Value
}

type parsedFile struct {
	text     *source.File
	body     *hclsyntax.Body
	problems []config.Problem
}

func parse(found files.Content) (parsed parsedFile, err error) {
	parsed.text, err = found.File()
	switch {
	case err != nil:
	case config.IsJSON(found.Path):
		parsed.body, parsed.problems = config.ParseJSONBody(parsed.text, blockTypes)
	default:
		parsed.body, parsed.problems = config.ParseBody(parsed.text)
	}
	return parsed, err
}

// load reads a file. One that cannot be read is noted at the place that names it, and counts as empty.
func (c *configuration) load(path string, named hcl.Range) *file {
	path = c.Files.Spelling(c.Home, path)
	parsed, err := files.Decode(c.Files, c.Cache, "terragrunt", path, parse)
	if err != nil {
		c.note(named, "%s cannot be read: %v", filepath.Base(path), err)
	}
	for _, problem := range parsed.problems {
		c.note(problem.Range, "This file cannot be read: %s", problem.Message)
	}
	f := &file{
		configuration: c, path: path, text: parsed.text, body: cmp.Or(parsed.body, &hclsyntax.Body{}),
		evaluated: map[hclsyntax.Expression]*value.Value{},
	}
	c.noteUnmodelled(unmodelled(f.body, blockTypes))
	f.module = &config.Module{Dir: filepath.Dir(path), Locals: map[string]*config.Local{}}
	for _, locals := range f.blocks("locals") {
		for name, attribute := range locals.Attributes {
			f.module.Locals[name] = &config.Local{Name: name, NameRange: attribute.NameRange, Expr: attribute.Expr}
		}
	}
	f.instance = eval.NewHosted(f.module, c.Sources, f)
	return f
}

func (f *file) evaluate(expr hclsyntax.Expression) *value.Value {
	v, started := f.evaluated[expr]
	if !started {
		f.evaluated[expr] = nil
		v = f.instance.Evaluate(expr)
		f.evaluated[expr] = v
	}
	return cmp.Or(v, opaque)
}

func (f *file) blocks(kind string) []block { return block{f.body, f, ""}.blocks(kind) }

func (b block) blocks(kind string) []block {
	var blocks []block
	for _, written := range b.Blocks {
		if written.Type == kind {
			blocks = append(blocks, block{written.Body, b.file, cmp.Or(written.Labels...)})
		}
	}
	return blocks
}

func (f *file) settings(name string) *value.Value {
	if blocks := f.blocks(name); len(blocks) > 0 {
		return blocks[0].value()
	}
	return block{f.body, f, ""}.get(name)
}

// arguments is the value of a file that has only arguments, as terragrunt.values.hcl does.
func (f *file) arguments() *value.Value { return block{f.body, f, ""}.value() }

func (f *file) locals() *value.Value {
	return object(slices.Sorted(maps.Keys(f.module.Locals)), func(name string) *value.Value {
		return f.evaluate(f.module.Locals[name].Expr)
	})
}

// localOf returns the local that an expression is a plain reference to, or nil.
func (f *file) localOf(expr hclsyntax.Expression) *config.Local {
	if e, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok && len(e.Traversal) == 2 && e.Traversal.RootName() == "local" {
		if name, ok := e.Traversal[1].(hcl.TraverseAttr); ok {
			return f.module.Locals[name.Name]
		}
	}
	return nil
}

// Name implements eval.Host.
func (f *file) Name(root string) *value.Value {
	switch root {
	case "dependency":
		return f.dependencies()
	case "feature":
		return f.features()
	case "values":
		return f.stackValues()
	case "include":
		byName := map[string]*value.Value{}
		for _, included := range f.includes {
			byName[included.name] = f.exposed([]*include{included})
		}
		return cmp.Or(byName[""], value.NewObject(byName))
	}
	return opaque
}

// textOf returns the source text of a range in the file.
func (f *file) textOf(span hcl.Range) []byte { return f.text.Slice(span) }
