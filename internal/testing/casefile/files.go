package casefile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Files holds the text of each file of a root module, by slash-separated relative name.
type Files map[string]string

// Names lists the files in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Visible is the files that the analyser is shown: all but Withheld, in any folder.
func (f Files) Visible() Files {
	visible := maps.Clone(f)
	maps.DeleteFunc(visible, func(name, _ string) bool { return path.Base(name) == Withheld })
	return visible
}

// Extract writes the files under dir.
func (f Files) Extract(dir string) error {
	for name, text := range f {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("file %q is outside the root module", name)
		}
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Apply returns a copy of the files with a fix's edits made. An edit to a missing file creates it.
func (f Files) Apply(fix Fix) (Files, error) {
	edits := slices.Clone(fix.Edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(b.Range.Start.Byte, a.Range.Start.Byte) })
	fixed := maps.Clone(f)
	untouched := map[string]int{} // the length of each file's prefix that no edit has reached yet
	for name, text := range f {
		untouched[name] = len(text)
	}
	for _, edit := range edits {
		name, start, end := edit.Range.Filename, edit.Range.Start.Byte, edit.Range.End.Byte
		if downloaded(name) {
			return nil, fmt.Errorf("%s edits a downloaded module", fix.ID)
		}
		if start < 0 || start > end || end > untouched[name] {
			return nil, fmt.Errorf("%s edits bytes %d to %d of %s, which are outside it or edited twice", fix.ID, start, end, name)
		}
		fixed[name] = fixed[name][:start] + edit.Text + fixed[name][end:]
		untouched[name] = start
	}
	return fixed, nil
}

func downloaded(name string) bool { return strings.HasPrefix(name, ".terraform/") }
