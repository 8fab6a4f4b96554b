package search

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// IsUnfilled reports whether an attribute is missing from settings that nobody has filled in for this
// workspace, so that nobody plans it yet. The code then uses none of the keys that they do have:
//
//	"production": { "example": "replace me" }
func (s *Searcher) IsUnfilled(f *plan.Failure) bool {
	if s.Workspace == "" || s.Workspace == "default" || f.Problem != value.MissingKey || f.Fault.Collection == nil {
		return false
	}
	settings, file := f.Fault.Collection.Expand(), plan.FileOf(f.Site.Node.Module, f.Sink.Filename)
	// The keys of a table that is indexed by a value, as in local.sizes[var.tier], need no mention.
	isAttribute := file != nil && bytes.HasPrefix(file.Slice(f.Sink), []byte("."))
	if !isAttribute || settings.Kind != value.Composite || !settings.Shape().Keyed() || settings.Len() == 0 {
		return false
	}
	return !slices.ContainsFunc(settings.Keys(), s.mentions)
}

// mentions reports whether the code has a name or a quoted text, outside comments.
func (s *Searcher) mentions(word string) bool {
	if s.words != nil {
		return s.words[word]
	}
	s.words = map[string]bool{}
	scanned := map[string]bool{}
	s.EachModule(func(node *graph.Node) {
		if scanned[node.Module.Dir] {
			return
		}
		scanned[node.Module.Dir] = true
		for _, file := range node.Module.Files {
			tokens, _ := hclsyntax.LexConfig(file.Text, file.Path, hcl.InitialPos) // a broken file is reported as such
			for _, token := range tokens {
				if token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenQuotedLit {
					s.words[string(token.Bytes)] = true
				}
			}
		}
	})
	return s.words[word]
}
