package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// Bounds on stacks that hold stacks.
const (
	maxStackDepth = 8
	maxStackUnits = 2000
)

// Member is a unit that a stack generates.
type Member struct {
	Location
	// Source is that of the unit, or of the stack on the way to it, that is not at hand; Err says why.
	Source Source
	Err    error
	// Stacks has the folders of the stacks on the way to it, apart from the first.
	Stacks []string
}

// Finder returns the folder of a source that is written in dir.
type Finder func(dir string, source Source) (string, error)

// Stack lists the units that the stack file in a folder generates, and what could not be read of it.
func (r *Reader) Stack(dir string, find Finder) ([]Member, []Problem) {
	u := &Unit{Reader: r, Location: Location{Dir: dir, Home: dir}, opened: map[string]*configuration{}}
	var members []Member
	u.addMembers(&members, find, nil)
	return members, u.Problems
}

func (u *Unit) addMembers(members *[]Member, find Finder, stacks []string) {
	stack := u.open(filepath.Join(u.Home, StackFile), u.Dir)
	u.noteOverlay(autoIncludeStackFile)
	for _, b := range slices.Concat(stack.blocks("unit"), stack.blocks("stack")) {
		attribute := b.Attributes["source"]
		if attribute == nil || b.Attributes["path"] == nil {
			continue
		}
		path, inSight := text(b.get("path"))
		if !inSight || !filepath.IsLocal(path) {
			path = b.label
		}
		if len(stacks) > maxStackDepth || len(*members) >= maxStackUnits {
			u.note(attribute.Range(), "The stack has more than %d units or %d levels, which is the analyser's limit",
				maxStackUnits, maxStackDepth)
			return
		}
		member := Member{Source: b.file.source(attribute), Stacks: stacks}
		member.Dir = filepath.Join(u.Dir, StackFolder, path)
		member.values = cmp.Or(b.get("values"), value.Of(cty.EmptyObjectVal))
		member.unmodelled = cmp.Or(unmodelled(b.Body, nil), u.unmodelled)
		if is(b.get("no_dot_terragrunt_stack"), cty.True) {
			member.Dir = filepath.Join(u.Dir, path)
		}
		member.Home, member.Err = find(u.Home, member.Source)
		if member.Err != nil || !u.Files.Exists(filepath.Join(member.Home, StackFile)) {
			*members = append(*members, member)
			continue
		}
		inner := &Unit{Reader: u.Reader, Location: member.Location, opened: u.opened}
		inner.addMembers(members, find, append(slices.Clip(stacks), member.Home))
		u.Problems = append(u.Problems, inner.Problems...)
	}
}
