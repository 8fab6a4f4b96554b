package unit

import (
	"slices"
	"strings"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

// TerragruntRefs lists the source folders and the included files of the unit or stack in a folder.
type TerragruntRefs struct {
	// Sources lists the folders that it plans as its own, and Includes the files that it includes.
	Sources, Includes []string
	// Names has the last part of each source that may name a folder here in another way, such as
	// by the address of this repository. An empty one may name any.
	Names []string
	// Reads has the files that decide all this.
	Reads *files.Reads
	// isPlanned is false for a file that only holds settings for other units.
	isPlanned bool
}

// Equal reports whether two scans, which may be nil, have the same result.
func (r *TerragruntRefs) Equal(other *TerragruntRefs) bool {
	if r == nil || other == nil {
		return r == other
	}
	return r.isPlanned == other.isPlanned && slices.Equal(r.Sources, other.Sources) &&
		slices.Equal(r.Includes, other.Includes) && slices.Equal(r.Names, other.Names)
}

func (l Loader) scanTerragrunt(dir string) *TerragruntRefs {
	hasUnit, hasStack := hasUnitFile(l.Files, dir), slices.Contains(l.Files.FileNames(dir), terragrunt.StackFile)
	if !hasUnit && !hasStack {
		return nil
	}
	refs := &TerragruntRefs{Reads: files.NewReads(), isPlanned: hasStack}
	l.Files = l.Files.Recording(refs.Reads)
	s := l.newSources(dir)
	if hasUnit {
		refs.add(s, terragrunt.Location{Dir: dir, Home: dir})
	}
	members, _ := s.stack(dir)
	for _, member := range members {
		if refs.Sources = append(refs.Sources, member.Stacks...); member.Err == nil {
			refs.Sources = append(refs.Sources, member.Home)
			refs.add(s, member.Location)
		}
	}
	return refs
}

func (r *TerragruntRefs) add(s *sources, at terragrunt.Location) {
	opened := s.terragruntReader().Open(at)
	written := opened.Source()
	dirs := s.localSources(at, written)
	r.Includes = append(r.Includes, opened.Includes()...)
	r.Sources = append(r.Sources, slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == s.root })...)
	hasSource := written.Range.Filename != "" || len(opened.Problems) > 0
	if r.isPlanned = r.isPlanned || hasSource; !hasSource || len(dirs) > 0 {
		return
	}
	if checkout, found := s.settings.Checkout(written.Ending); found {
		r.Sources = append(r.Sources, checkout)
	}
	ending, _, _ := strings.Cut(written.Ending, "?")
	// A source that ends in // names the top of its repository.
	ending = strings.TrimRight(strings.TrimSuffix(ending, "/."), "/")
	if !strings.Contains(ending, "/") {
		ending = "" // it may be the end of a longer name
	}
	r.Names = append(r.Names, strings.TrimSuffix(ending[strings.LastIndex(ending, "/")+1:], ".git"))
}
