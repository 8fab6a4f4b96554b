package terragrunt

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CopyRules say which files Terragrunt copies to the folder in which the engine runs. They apply to the
// unit's own folder, and to a source on this machine.
type CopyRules struct {
	include, exclude []string
}

// CopyRules evaluates include_in_copy and exclude_from_copy.
func (u *Unit) CopyRules() CopyRules {
	var rules CopyRules
	for _, layer := range u.top.merged() {
		blocks := layer.blocks("terraform")
		if len(blocks) == 0 {
			continue
		}
		rules.include = append(rules.include, u.patterns(blocks[0], "include_in_copy")...)
		rules.exclude = append(rules.exclude, u.patterns(blocks[0], "exclude_from_copy")...)
		// Only a deep merge takes these two from a file that includes another with a terraform block.
		if layer.strategy != "deep" {
			break
		}
	}
	rules.include = append(rules.include, ".tflint.hcl")
	return rules
}

func (u *Unit) patterns(settings block, name string) []string {
	patterns, inSight := textList(settings.get(name))
	if !inSight {
		u.noteUnseen(settings.Attributes[name].Range(), "Which files are copied")
	}
	return patterns
}

// Copies reports whether a file or folder is copied. Its path is relative to the folder that it is copied
// from, and has forward slashes.
func (r CopyRules) Copies(relative string, isDir bool) bool {
	switch {
	case matchesOrIsBelow(r.exclude, relative):
		return false
	case matchesOrIsBelow(r.include, relative), isDir && leadsToAny(r.include, relative):
		return true
	}
	isHidden := func(name string) bool {
		return strings.HasPrefix(name, ".") && name != "." && name != ".terraform.lock.hcl"
	}
	return !slices.ContainsFunc(strings.Split(relative, "/"), isHidden)
}

// Excludes reports whether any file is left out by name.
func (r CopyRules) Excludes() bool { return len(r.exclude) > 0 }

func matchesOrIsBelow(patterns []string, relative string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	})
}

// leadsToAny reports whether a pattern such as .config/app.yml names something below a folder.
func leadsToAny(patterns []string, folder string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return strings.HasPrefix(path.Clean(pattern), folder+"/") })
}
