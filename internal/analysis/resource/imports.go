package resource

import (
	"fmt"
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// isImported reports whether an import block may name the instance.
func (o *object) isImported() bool {
	root := o.planner.ev.Root
	for _, block := range config.Derived(root.Node.Module, listImports) {
		to := block.Body.Attributes["to"].Expr
		if path, ok := root.Scope().StaticAddress(to); !ok || path.Address().Block().String() != o.path().Block().String() {
			continue
		}
		imports := root.Expand(block)
		for i := range imports.Len() {
			path, _ := imports.Scope(i).StaticAddress(to)
			if slices.EqualFunc(path.Address(), o.path(), func(a, b addrs.Step) bool {
				return a.Index == b.Index || a.Index == addrs.AnyIndex || b.Index == addrs.AnyIndex
			}) {
				return true
			}
		}
	}
	return false
}

// importChange allows for the arguments that change an object as soon as it is imported. Which
// others do cannot be told without the object.
func (o *object) importChange() *plannedChange {
	for _, trigger := range o.block.ReplaceTriggeredBy {
		if replaced := o.triggered(trigger, nil); replaced != nil {
			return replaced
		}
	}
	result := &plannedChange{action: imported}
	for _, name := range config.ArgumentNames(o.block.Body) {
		effect := o.effectOf(name)
		if effect == alter || o.ignores(name) || o.ignoresPart(name) {
			continue
		}
		switch unknown := value.Examine(o.set(name)).Unknown; {
		case effect == replace && unknown != nil:
			return o.changed(replace, nil, unknown.Trail, fmt.Sprintf("its %s is unknown", name), "")
		case !o.schema.Attributes[name].NotImported:
		case effect == replace && !o.set(name).MayHave(value.NotWhollyKnown|value.OpaquePart|value.MarkedPart) &&
			!provider.SameButBlanks.TakesForNull(o.set(name).Unmarked()):
			return o.changed(replace, nil, nil, fmt.Sprintf("it is imported without its %s", name), "")
		case effect == update && o.set(name).NotNull():
			result.cause = o.changed(update, nil, nil, fmt.Sprintf("it is imported without its %s", name), "").cause
		}
	}
	return result
}

type importBlocks []*config.Block

func listImports(module *config.Module) importBlocks {
	return slices.DeleteFunc(slices.Clone(module.Blocks), func(block *config.Block) bool {
		return block.Kind != config.Import || block.Body.Attributes["to"] == nil
	})
}
