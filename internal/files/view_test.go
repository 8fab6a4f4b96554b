package files_test

import (
	"errors"
	"testing"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/testing/filestest"
)

func TestATreeNeverShowsTwoContentsOfAFile(t *testing.T) {
	folder := filestest.New(t, "-- a.tf --\nfirst")
	disk, path := files.NewDisk(), folder.Path("a.tf")
	view := files.NewView(disk)
	if file, err := view.File(path); err != nil || string(file.Text) != "first\n" {
		t.Fatalf("got %v, %v", file, err)
	}
	folder.Write("a.tf", "other\n")
	if _, err := view.File(path); !errors.Is(err, files.ErrChanged) {
		t.Errorf("a changed file gave %v", err)
	}
	if file, err := view.Over(disk.Without([]string{path})).File(path); err != nil || string(file.Text) != "other\n" {
		t.Errorf("the next tree gave %v, %v", file, err)
	}
}
