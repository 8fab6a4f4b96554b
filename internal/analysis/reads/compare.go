package reads

import "slices"

// changed lists the names that were edited, added or removed.
func changed(before, after *outline) []name {
	var names []name
	seen := map[name]bool{}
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
	if before.problems != after.problems {
		names = append(names, name{kind: problems})
	}
	return names
}

// reordered reports whether the blocks that were not edited come in another order.
func reordered(before, after *outline, edited []name) bool {
	skipped := map[string]bool{}
	for _, n := range edited {
		skipped[n.name] = skipped[n.name] || n.kind == block
	}
	rest := func(o *outline) []string {
		return slices.DeleteFunc(slices.Clone(o.order), func(address string) bool { return skipped[address] })
	}
	return !slices.Equal(rest(before), rest(after))
}
