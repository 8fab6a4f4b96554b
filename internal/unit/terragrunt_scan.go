package unit

import (
	"slices"
	"strings"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

// Feeding is what the Terragrunt unit or stack in a folder makes of other folders.
type Feeding struct {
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
func (f *Feeding) Equal(other *Feeding) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.isPlanned == other.isPlanned && slices.Equal(f.Sources, other.Sources) && slices.Equal(f.Includes, other.Includes) && slices.Equal(f.Names, other.Names)
}

func (l Loader) scanTerragrunt(dir string) *Feeding {
	hasUnit, hasStack := hasUnitFile(l.Files, dir), slices.Contains(l.Files.FileNames(dir), terragrunt.StackFile)
	if !hasUnit && !hasStack {
		return nil
	}
	feeding := &Feeding{Reads: files.NewReads(), isPlanned: hasStack}
	l.Files = l.Files.Recording(feeding.Reads)
	s := l.newSources(dir)
	if hasUnit {
		feeding.add(s, terragrunt.Location{Dir: dir, Home: dir})
	}
	members, _ := s.stack(dir)
	for _, member := range members {
		if feeding.Sources = append(feeding.Sources, member.Stacks...); member.Err == nil {
			feeding.Sources = append(feeding.Sources, member.Home)
			feeding.add(s, member.Location)
		}
	}
	return feeding
}

func (f *Feeding) add(s *sources, at terragrunt.Location) {
	opened := s.terragruntReader().Open(at)
	written := opened.Source()
	dirs := s.localSources(at, written)
	f.Includes = append(f.Includes, opened.Includes()...)
	f.Sources = append(f.Sources, slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == s.root })...)
	hasSource := written.Range.Filename != "" || len(opened.Problems) > 0
	if f.isPlanned = f.isPlanned || hasSource; !hasSource || len(dirs) > 0 {
		return
	}
	if checkout, found := s.settings.Checkout(written.Ending); found {
		f.Sources = append(f.Sources, checkout)
	}
	ending, _, _ := strings.Cut(written.Ending, "?")
	// A source that ends in // names the top of its repository.
	ending = strings.TrimRight(strings.TrimSuffix(ending, "/."), "/")
	if !strings.Contains(ending, "/") {
		ending = "" // it may be the end of a longer name
	}
	f.Names = append(f.Names, strings.TrimSuffix(ending[strings.LastIndex(ending, "/")+1:], ".git"))
}
