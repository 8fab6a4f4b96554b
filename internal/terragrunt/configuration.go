package terragrunt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// maxOpenedFiles bounds those that one unit reads with read_terragrunt_config.
const maxOpenedFiles = 200

// configuration is a file with those that it includes.
type configuration struct {
	*Unit
	// dir is what get_terragrunt_dir returns in these files.
	dir      string
	own      *file
	includes []*include
}

type include struct {
	*file
	name string
	// strategy is shallow, deep or no_merge.
	strategy string
}

// block is a block, and the file in which it is evaluated.
type block struct {
	*hclsyntax.Body
	file  *file
	label string
}

func (u *Unit) open(path, dir string) *configuration {
	c := &configuration{Unit: u, dir: dir}
	c.own = c.load(path, source.StartOf(path))
	for _, written := range c.own.blocks("include") {
		attribute := written.Attributes["path"]
		if attribute == nil {
			continue
		}
		included, inSight := text(c.own.evaluate(attribute.Expr))
		if !inSight {
			u.noteUnseen(attribute.Range(), "The included file")
			continue
		}
		strategy, inSight := text(written.get("merge_strategy"))
		if merge := written.Attributes["merge_strategy"]; merge != nil && !inSight {
			u.noteUnseen(merge.Range(), "How this file is merged")
		}
		c.includes = append(c.includes, &include{c.load(files.Resolve(dir, included), attribute.Range()), written.label, strategy})
	}
	return c
}

// merged lists the files whose settings apply, the weakest first.
func (c *configuration) merged() []*include {
	merged := slices.DeleteFunc(slices.Clone(c.includes), func(i *include) bool { return i.strategy == "no_merge" })
	return append(merged, &include{file: c.own})
}

// blocks lists the blocks of a type that apply, the weakest first.
func (c *configuration) blocks(kind string) []block { return blocksOf(c.merged(), kind) }

func blocksOf(layers []*include, kind string) []block {
	var blocks []block
	for _, layer := range layers {
		blocks = append(blocks, layer.blocks(kind)...)
	}
	return blocks
}

// strongest keeps of each label the last block.
func strongest(blocks []block) []block {
	var kept []block
	for _, b := range blocks {
		if i := slices.IndexFunc(kept, func(other block) bool { return other.label == b.label }); i >= 0 {
			kept[i] = b
		} else {
			kept = append(kept, b)
		}
	}
	return kept
}

// attribute evaluates the strongest top-level argument of a name, or returns nil.
func (c *configuration) attribute(name string) *value.Value {
	for _, layer := range slices.Backward(c.merged()) {
		if attribute := layer.body.Attributes[name]; attribute != nil {
			return layer.evaluate(attribute.Expr)
		}
	}
	return nil
}

// settings evaluates what may be written as a block or as an argument, or returns nil.
func (c *configuration) settings(name string) *value.Value {
	for _, layer := range slices.Backward(c.merged()) {
		if v := layer.settings(name); v != nil {
			return v
		}
	}
	return nil
}

// exposedTexts are the top-level arguments that another file reads as "" where they are not set.
var exposedTexts = []string{
	"download_dir", "iam_assume_role_session_name", "iam_role", "iam_web_identity_token",
	"terraform_binary", "terraform_version_constraint", "terragrunt_version_constraint",
}

// exposed is what read_terragrunt_config returns, or an exposed include holds. Terragrunt adds further
// attributes, and fills in those of blocks. What is not modelled here is opaque, and never missing.
func (c *configuration) exposed(layers []*include) *value.Value {
	own := layers[len(layers)-1].file
	names := append(strings.Fields("dependency generate inputs locals prevent_destroy remote_state terraform"), exposedTexts...)
	slices.Sort(names)
	return openObject(names, func(name string) *value.Value {
		switch name {
		case "locals":
			if len(own.blocks(name)) == 0 {
				return null
			}
			return own.locals()
		case "inputs":
			if !slices.ContainsFunc(layers, func(layer *include) bool { return layer.body.Attributes[name] != nil }) {
				return null
			}
			return inputsOf(layers).value()
		case "dependency":
			return c.dependencies()
		case "generate":
			return labelled(blocksOf(layers, name), block.exposed)
		}
		for _, layer := range slices.Backward(layers) {
			if blocks := layer.blocks(name); len(blocks) > 0 {
				return blocks[0].exposed()
			}
			if attribute := layer.body.Attributes[name]; attribute != nil {
				return layer.evaluate(attribute.Expr)
			}
		}
		if slices.Contains(exposedTexts, name) {
			return textValue("")
		}
		return opaque
	})
}

// features is the value of the name feature.
func (c *configuration) features() *value.Value {
	return labelled(c.blocks("feature"), func(b block) *value.Value {
		return value.NewObject(map[string]*value.Value{"value": c.feature(b.label, cmp.Or(b.get("default"), opaque))})
	})
}

// feature returns the value of a flag, which TG_FEATURE=name=value,… sets.
func (c *configuration) feature(name string, fallback *value.Value) *value.Value {
	for setting := range strings.SplitSeq(c.Environ["TG_FEATURE"], ",") {
		if written, isSet := strings.CutPrefix(strings.TrimSpace(setting), name+"="); isSet {
			converted, err := convert.Convert(cty.StringVal(written), fallback.Type())
			if err != nil || fallback.Kind != value.Known {
				return opaque
			}
			return value.Of(converted).WithMarks(value.Private)
		}
	}
	return c.overridable(fallback)
}

// overridable is a default that the environment of the real run may replace.
func (c *configuration) overridable(fallback *value.Value) *value.Value {
	if c.Exact {
		return fallback
	}
	return opaque
}

// stackValues is the value of the name values.
func (c *configuration) stackValues() *value.Value {
	if c.values == nil {
		c.values = opaque
		if path := filepath.Join(c.Dir, valuesFile); c.Files.Exists(path) {
			c.values = c.load(path, source.StartOf(path)).arguments()
		}
	}
	return c.values
}

// get evaluates an argument, or returns nil.
func (b block) get(name string) *value.Value {
	if attribute := b.Attributes[name]; attribute != nil {
		return b.file.evaluate(attribute.Expr)
	}
	return nil
}

func (b block) value() *value.Value { return object(slices.Sorted(maps.Keys(b.Attributes)), b.get) }

// exposed is the block as another file reads it.
func (b block) exposed() *value.Value {
	return openObject(slices.Sorted(maps.Keys(b.Attributes)), b.get)
}

// labelled is an object with a value for each label.
func labelled(blocks []block, valueOf func(block) *value.Value) *value.Value {
	byLabel := map[string]block{}
	for _, b := range blocks {
		byLabel[b.label] = b
	}
	return object(slices.Sorted(maps.Keys(byLabel)), func(label string) *value.Value { return valueOf(byLabel[label]) })
}
