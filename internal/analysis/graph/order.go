package graph

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// order says whether a module's own references can close a loop, whatever is in the modules that it calls.
// They cannot in most modules, which is then found once for all their calls.
type order uint8

const (
	inOrder order = iota + 1
	mayLoop
)

// findOrder assumes the worst of a call: each output waits for each argument. It also has each block and
// call wait for every provider block of the module.
func findOrder(module *config.Module) order {
	waitsFor := map[addrs.Name][]addrs.Name{}
	anyProvider := addrs.Name{Kind: addrs.Provider}
	for from, all := range referencesIn(module) {
		whole := wholeOf(from)
		for _, r := range all {
			if !r.late && r.to.Kind != addrs.Instances && r.to.Kind != addrs.BuiltIn {
				waitsFor[whole] = append(waitsFor[whole], wholeOf(r.to))
			}
		}
	}
	orders := make(map[addrs.Name]order, len(waitsFor))
	var loops func(addrs.Name) bool
	loops = func(name addrs.Name) bool {
		if orders[name] == 0 {
			orders[name] = mayLoop // to come back here is to have found a loop
			if !slices.ContainsFunc(waitsFor[name], loops) && (name.Kind != addrs.Block || !loops(anyProvider)) {
				orders[name] = inOrder
			}
		}
		return orders[name] == mayLoop
	}
	for name := range waitsFor {
		if loops(name) {
			return mayLoop
		}
	}
	return inOrder
}

// wholeOf makes one name of all that belongs to a block or a call, and one of all provider blocks.
func wholeOf(name addrs.Name) addrs.Name {
	switch name.Kind {
	case addrs.Instances, addrs.Argument, addrs.Result:
		return addrs.Name{Kind: addrs.Block, Name: name.Name}
	case addrs.Provider:
		return addrs.Name{Kind: addrs.Provider}
	default:
		return name
	}
}
