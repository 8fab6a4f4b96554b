package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// folding is a disk that ignores case below a folder in which all names are lower case.
type folding struct {
	*Disk
	top string
}

func (f folding) Entry(path string) *Entry {
	if rest, isBelow := strings.CutPrefix(path, f.top); isBelow {
		path = f.top + strings.ToLower(rest)
	}
	return f.Disk.Entry(path)
}

func TestSpelling(t *testing.T) {
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, "modules", "app"), 0o755); err != nil {
		t.Fatal(err)
	}
	view, near := NewView(folding{NewDisk(), top}), filepath.Join(top, "root")
	for written, want := range map[string]string{
		"../Modules/App": "../modules/app", "../modules/app": "../modules/app", "../MODULES/Gone": "../modules/Gone",
	} {
		if got := Relative(near, view.Spelling(near, Resolve(near, written))); got != want {
			t.Errorf("%s is spelt %s, want %s", written, got, want)
		}
	}
}
