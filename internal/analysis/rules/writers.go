package rules

import (
	"bytes"
	"encoding/base64"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// writtenPaths has, for each resource type that writes a file, the argument that names it.
var writtenPaths = map[string]string{"local_file": "filename", "local_sensitive_file": "filename", "archive_file": "output_path"}

type writer struct {
	address string
	place   eval.Place
}

// fileWriters finds the files whose content this apply changes.
func fileWriters(p *plan.Plan) map[string]writer {
	writers := map[string]writer{}
	p.World.Root.Walk(func(node *eval.Node) {
		if node.Module == nil {
			return
		}
		for _, block := range node.Module.Blocks {
			argument := writtenPaths[block.Type]
			if block.Kind != config.Managed || argument == "" {
				continue
			}
			for _, in := range p.Next.Instances(node) {
				for i, name := range in.Arguments(block, argument) {
					path, ok := knownString(name)
					if path = p.World.Absolute(path); ok && in.Pending(block) && !holdsAlready(p, path, in, block, i) {
						writers[path] = writer{eval.Qualify(in.Address(), block.Address), eval.Place{Node: node, Block: block}}
					}
				}
			}
		}
	})
	return writers
}

func knownString(v *value.Value) (string, bool) {
	if v.Kind != value.Known || v.IsNull() || v.Type() != cty.String {
		return "", false
	}
	return v.Unmarked().AsString(), true
}

// holdsAlready reports whether a file has the content that an instance of its writer will give it.
func holdsAlready(p *plan.Plan, path string, in *eval.Instance, block *config.Block, i int) bool {
	present, err := p.Sources.ReadFile(path)
	if err != nil {
		return false
	}
	argument := func(name string) (string, bool) {
		if values := in.Arguments(block, name); i < len(values) {
			return knownString(values[i])
		}
		return "", false
	}
	if encoded, known := argument("content_base64"); known {
		return base64.StdEncoding.EncodeToString(present) == encoded
	}
	if from, known := argument("source"); known {
		copied, err := p.Sources.ReadFile(p.World.Absolute(from))
		return err == nil && bytes.Equal(present, copied)
	}
	text, known := argument("content")
	return known && string(present) == text
}
