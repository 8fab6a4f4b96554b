package terragrunt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
		strategy, _ := text(written.get("merge_strategy"))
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
func (c *configuration) blocks(kind string) []block {
	var blocks []block
	for _, layer := range c.merged() {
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

// exposed is what read_terragrunt_config returns, or an exposed include holds.
func (c *configuration) exposed(layers []*include) *value.Value {
	own := layers[len(layers)-1].file
	return object([]string{"dependency", "generate", "inputs", "locals", "remote_state", "terraform"}, func(name string) *value.Value {
		switch name {
		case "locals":
			return own.locals()
		case "inputs":
			return inputsOf(layers).value()
		case "dependency":
			return c.dependencies()
		case "generate":
			return labelled(own.blocks(name), block.value)
		}
		return cmp.Or(own.settings(name), opaque)
	})
}

// dependencies is the value of the name dependency.
func (c *configuration) dependencies() *value.Value {
	return labelled(c.blocks("dependency"), func(b block) *value.Value {
		return value.NewLazy(value.Lazy{
			Shape: value.Object, Keys: []string{"outputs"}, Traits: value.Unexplored,
			Fetch: func(int) *value.Value { return c.outputs(b) }, Other: func(string) *value.Value { return opaque },
		})
	})
}

// outputs are those of another unit's last apply, which the plan has, or else the mocks.
func (c *configuration) outputs(dependency block) *value.Value {
	mocks := dependency.get("mock_outputs")
	commands := dependency.get("mock_outputs_allowed_terraform_commands")
	isUnapplied := c.FirstApply || is(dependency.get("skip_outputs"), cty.True) || is(dependency.get("enabled"), cty.False)
	if allowed, inSight := textList(commands); mocks == nil || !isUnapplied || commands != nil && (!inSight || !slices.Contains(allowed, "plan")) {
		return opaque
	}
	return mocks
}

// features is the value of the name feature.
func (c *configuration) features() *value.Value {
	return labelled(c.blocks("feature"), func(b block) *value.Value {
		flag := c.overridable(cmp.Or(b.get("default"), opaque))
		if strings.Contains(c.Environ["TG_FEATURE"], b.label+"=") {
			flag = opaque
		}
		return value.NewObject(map[string]*value.Value{"value": flag})
	})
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
			f := c.load(path, source.StartOf(path))
			c.values = block{f.body, f, ""}.value()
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

// labelled is an object with a value for each label.
func labelled(blocks []block, valueOf func(block) *value.Value) *value.Value {
	byLabel := map[string]block{}
	for _, b := range blocks {
		byLabel[b.label] = b
	}
	return object(slices.Sorted(maps.Keys(byLabel)), func(label string) *value.Value { return valueOf(byLabel[label]) })
}
