package reads

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
)

// changed lists the names that were edited, added or removed.
func changed(before, after *outline) []addrs.Name {
	var names []addrs.Name
	seen := map[addrs.Name]bool{}
	for _, pair := range [][2]*outline{{after, before}, {before, after}} {
		for path, file := range pair[0].byFile {
			other := pair[1].byFile[path]
			if other == file {
				continue
			}
			for _, p := range file.parts {
				if !slices.EqualFunc(file.partsOf(p.name), other.partsOf(p.name), func(a, b part) bool { return a.hash == b.hash }) && !seen[p.name] {
					names, seen[p.name] = append(names, p.name), true
				}
			}
		}
	}
	return names
}

// reordered reports whether the blocks that were not edited come in another order.
func reordered(before, after *outline, edited []addrs.Name) bool {
	skipped := map[string]bool{}
	for _, n := range edited {
		skipped[n.Name] = skipped[n.Name] || n.Kind == addrs.Block
	}
	rest := func(o *outline) []string {
		return slices.DeleteFunc(slices.Clone(o.order), func(address string) bool { return skipped[address] })
	}
	return !slices.Equal(rest(before), rest(after))
}
