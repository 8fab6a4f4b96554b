package lsp

import (
	"slices"
	"strings"

	"tfknown-ls/internal/unit"
)

const maxEnvironmentsNamed = 12

// caller is one use of a module: a chain of calls, empty for the root itself, in one environment of a root.
type caller struct {
	root unit.Root
	call string
}

// callerNames tells some callers from the rest in as few words as it can.
type callerNames struct {
	folders []string
	// environments counts those of each chain of calls; its keys have none.
	environments               map[caller]int
	severalRoots, severalCalls bool
}

func newCallerNames(folders []string, all []caller) *callerNames {
	names, seen := &callerNames{folders: folders, environments: map[caller]int{}}, map[caller]bool{}
	for _, use := range all {
		if !seen[use] {
			seen[use] = true
			names.environments[use.inAnyEnvironment()]++
			names.severalRoots = names.severalRoots || use.root.Dir != all[0].root.Dir
			names.severalCalls = names.severalCalls || use.call != all[0].call
		}
	}
	return names
}

func (c caller) inAnyEnvironment() caller { return caller{unit.Root{Dir: c.root.Dir}, c.call} }

// countAll makes list name the environments of a caller even if no other environment is among the
// callers, given how many each root has.
func (n *callerNames) countAll(environments map[string]int) {
	for key := range n.environments {
		n.environments[key] = environments[key.root.Dir]
	}
}

// list names callers, such as "module.a in live (prod)". Unless full, it leaves out a call that all
// share, and names fewer environments.
func (n *callerNames) list(callers []caller, full bool) []string {
	var order []caller
	environments := map[caller][]string{}
	for _, use := range callers {
		key, name := use.inAnyEnvironment(), use.root.Environment
		if name == "" {
			name = "default"
		}
		if environments[key] == nil {
			order = append(order, key)
		}
		if !slices.Contains(environments[key], name) {
			environments[key] = append(environments[key], name)
		}
	}
	limit := maxNamed
	if full {
		limit = maxEnvironmentsNamed
	}
	var names []string
	for _, key := range order {
		var parts []string
		if key.call != "" && (full || n.severalCalls) {
			parts = append(parts, key.call)
		}
		if n.severalRoots {
			parts = append(parts, shortName(n.folders, key.root.Dir))
		}
		name := strings.Join(parts, " in ")
		if len(environments[key]) < n.environments[key] {
			some := abridge(environments[key], limit)
			if name == "" {
				name = some
			} else {
				name += " (" + some + ")"
			}
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
