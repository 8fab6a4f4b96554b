package analysis

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Definitions finds in called modules what is at a byte offset of a file: the module of a call's
// source, the variable of an argument, or the output of a reference.
func Definitions(ctx context.Context, target *Target, path string, offset int) (found []hcl.Range) {
	plan.New(ctx, target).World.Root.Walk(func(node *graph.Node) {
		if node.Parent == nil || node.Module == nil || plan.FileOf(node.Parent.Module, path) == nil {
			return
		}
		if span, ok := definitionIn(node, cursor{path, offset}); ok {
			found = append(found, span)
		}
	})
	return found
}

// definitionIn looks in a called module for what the cursor is on in its caller.
func definitionIn(callee *graph.Node, c cursor) (hcl.Range, bool) {
	call, module := callee.Call, callee.Module
	if c.in(call.SourceRange) || c.in(call.Header) {
		return StartOf(module), true
	}
	for name, argument := range call.Body.Attributes {
		if variable := module.Variables[name]; variable != nil && c.in(argument.NameRange) {
			return variable.Header, true
		}
	}
	for _, traversal := range graph.References(surroundingsAt(callee.Parent.Module, c).nodes...) {
		block, used := graph.BlockOf(callee.Parent.Module, traversal)
		if block != call || !c.in(traversal.SourceRange()) {
			continue
		}
		for _, step := range traversal[used:] {
			if attribute, ok := step.(hcl.TraverseAttr); ok && module.Outputs[attribute.Name] != nil {
				return module.Outputs[attribute.Name].Header, true
			}
		}
	}
	return hcl.Range{}, false
}

// StartOf returns where a reader would begin a module: in main.tf, or else in its first file.
func StartOf(module *config.Module) hcl.Range {
	i := slices.IndexFunc(module.Files, func(file *source.File) bool { return filepath.Base(file.Path) == "main.tf" })
	return source.StartOf(module.Files[max(0, i)].Path)
}
