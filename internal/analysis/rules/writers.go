package rules

import (
	"bytes"
	"encoding/base64"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

type writer struct {
	address string
	place   graph.Place
}

// fileWriters finds the files whose content this apply changes.
func fileWriters(p *plan.Plan) map[string]writer {
	writers := map[string]writer{}
	p.EachCoveredModule(func(node *graph.Node) {
		for _, block := range config.Derived(node.Module, findWriters) {
			arguments, _ := provider.WriterOf(resource.ModeOf(block), block.Type)
			for _, in := range p.Next.Instances(node) {
				for i, name := range resource.Arguments(in, block, arguments.Path) {
					path, ok := knownString(name)
					if path = p.World.Absolute(path); ok && writesAtApply(in, block, i) && !holdsAlready(p, path, in, block, i, arguments) {
						writers[path] = writer{addrs.Qualify(in.Address(), block.Address), graph.Place{Node: node, Block: block}}
					}
				}
			}
		}
	})
	return writers
}

// writingBlocks are the resources and data sources of a module that write a file, such as local_file.
type writingBlocks []*config.Block

func findWriters(module *config.Module) (found writingBlocks) {
	for _, block := range module.Blocks {
		if _, writes := provider.WriterOf(resource.ModeOf(block), block.Type); writes {
			found = append(found, block)
		}
	}
	return found
}

// writesAtApply tells a writer with a change pending, or a data source whose read is deferred, from one that is done by then.
func writesAtApply(in *eval.Instance, block *config.Block, i int) bool {
	if block.Kind == config.Managed {
		return resource.Pending(in, block)
	}
	causes := resource.Deferrals(in, block)
	return i < len(causes) && causes[i] != nil && causes[i].Kind == value.Unknown
}

func knownString(v *value.Value) (string, bool) {
	if v.Kind != value.Known || v.IsNull() || v.Type() != cty.String {
		return "", false
	}
	return v.Unmarked().AsString(), true
}

// holdsAlready reports whether a file has the content that an instance of its writer will give it.
func holdsAlready(p *plan.Plan, path string, in *eval.Instance, block *config.Block, i int, arguments provider.Writer) bool {
	present, err := p.Sources.ReadFile(path)
	if err != nil {
		return false
	}
	argument := func(name string) (string, bool) {
		if values := resource.Arguments(in, block, name); i < len(values) {
			return knownString(values[i])
		}
		return "", false
	}
	if encoded, known := argument(arguments.Base64); known {
		return base64.StdEncoding.EncodeToString(present) == encoded
	}
	if from, known := argument(arguments.CopyOf); known {
		copied, err := p.Sources.ReadFile(p.World.Absolute(from))
		return err == nil && bytes.Equal(present, copied)
	}
	text, known := argument(arguments.Text)
	return known && string(present) == text
}
