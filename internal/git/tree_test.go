package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/testing/gittest"
)

type workTree struct {
	t   *testing.T
	dir string
}

func (w workTree) path(name string) string { return filepath.Join(w.dir, filepath.FromSlash(name)) }

func (w workTree) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// write takes names and texts in turn.
func (w workTree) write(pairs ...string) {
	w.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		w.check(os.MkdirAll(filepath.Dir(w.path(pair[0])), 0o755))
		w.check(os.WriteFile(w.path(pair[0]), []byte(pair[1]), 0o755))
	}
}

func (w workTree) base() (base, disk files.View) {
	w.t.Helper()
	found := NewBases(nil).Find(w.dir, "HEAD")
	w.check(found.Err)
	disk = files.NewView(files.NewDisk())
	return files.NewView(found.Tree(disk.Tree(), func(string, bool) bool { return false })), disk
}

// has takes names and the base's texts in turn, with "missing" or "unreadable" for an error.
func (w workTree) has(pairs ...string) {
	w.t.Helper()
	base, _ := w.base()
	for pair := range slices.Chunk(pairs, 2) {
		content, err := base.Content(w.path(pair[0])).Bytes(files.MaxFileSize)
		got := string(content)
		if files.IsMissing(err) {
			got = "missing"
		} else if err != nil {
			got = "unreadable"
		}
		if got != pair[1] {
			w.t.Errorf("%s is %q (%v), want %q", pair[0], got, err, pair[1])
		}
	}
}

func TestTheTreeIsTheCommitWithWhatGitDoesNotHold(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		w := workTree{t, t.TempDir()}
		w.write("a/same", "same", "a/edited", "old", "gone/file", "gone", "a/odd: näme", "odd", ".gitignore", "*.local\n!kept.local\nbuild/\n")
		gittest.Must(t, w.dir, "init -q --object-format="+format)
		gittest.Commit(t, w.dir)
		w.check(os.RemoveAll(w.path("gone")))
		w.write("a/edited", "new", "a/added", "added", "a/my.local", "mine", "a/kept.local", "kept", "a/build/out", "built",
			"a/odd: näme", "even", ":top.local", "top", "other/.git/HEAD", "", "other/file", "other")
		w.has("a/same", "same", "a/edited", "old", "gone/file", "gone", "a/odd: näme", "odd", "a/added", "missing", "a/kept.local", "missing",
			"a/my.local", "mine", ":top.local", "top", "a/build/out", "built", "other/file", "other", "a/same/below", "missing")

		base, disk := w.base()
		if got, want := strings.Join(base.FileNames(w.path("a")), ","), "edited,my.local,odd: näme,same"; got != want {
			t.Errorf("a has %s, want %s", got, want)
		}
		for name, shared := range map[string]bool{"a/same": true, "a/edited": false} {
			if got := base.Content(w.path(name)).Version() == disk.Content(w.path(name)).Version(); got != shared {
				t.Errorf("%s shares its version with the disk: %t", name, got)
			}
		}
	}
}

func TestLinksLeadWhereTheyDidAtTheBase(t *testing.T) {
	t.Parallel()
	w := workTree{t, t.TempDir()}
	w.write("shared/one", "one", "shared/two", "two", "root/file", "")
	for name, target := range map[string]string{"root/link": "../shared/one", "root/folder": "../shared", "root/loop": "loop"} {
		w.check(os.Symlink(target, w.path(name)))
	}
	gittest.Commit(t, w.dir)
	w.write("shared/one", "edited")
	w.check(os.Remove(w.path("root/link")))
	w.check(os.Symlink("../shared/two", w.path("root/link")))

	through := workTree{t, filepath.Join(t.TempDir(), "through")}
	w.check(os.Symlink(w.dir, through.dir))
	for _, w := range []workTree{w, through} {
		w.has("root/link", "one", "root/folder/one", "one", "root/loop", "unreadable", "shared/one", "one")
	}
}

func TestASubmoduleIsReadAtItsCommit(t *testing.T) {
	t.Parallel()
	library, w := workTree{t, t.TempDir()}, workTree{t, t.TempDir()}
	library.write("file", "old")
	gittest.Commit(t, library.dir)
	gittest.Must(t, w.dir, "init -q", "submodule add -q "+library.dir+" library", "commit -qm add")
	w.write("library/file", "new")
	gittest.Commit(t, w.path("library"))
	w.has("library/file", "old")
}

func TestWhatACheckoutRewritesIsNoChange(t *testing.T) {
	t.Parallel()
	w := workTree{t, t.TempDir()}
	w.write("same", "a\nb\n", "edited", "a\nb\n", "same.big", "pointer", "edited.big", "pointer", ".gitattributes", "*.big filter=lfs\n")
	gittest.Commit(t, w.dir)
	w.write("edited.big", "another pointer")
	gittest.Must(t, w.dir, "add -A")
	w.write("same", "a\r\nb\r\n", "edited", "a\r\nc\r\n", "same.big", "content", "edited.big", "other content")
	w.has("same", "a\r\nb\r\n", "edited", "a\r\nb\r\n", "same.big", "content", "edited.big", "unreadable")
}

func TestNoProgramThatTheConfigurationNamesIsRun(t *testing.T) {
	t.Parallel()
	origin, w, outside := workTree{t, t.TempDir()}, workTree{t, t.TempDir()}, workTree{t, t.TempDir()}
	origin.write("file", "old", "file.big", "big", ".gitattributes", "*.big filter=big\n")
	gittest.Commit(t, origin.dir)
	origin.write("file", "new")
	gittest.Commit(t, origin.dir)
	gittest.Must(t, origin.dir, "config uploadpack.allowFilter true")
	gittest.Must(t, w.dir, "clone -q --filter=blob:none file://"+origin.dir+" .", "reset -q --soft HEAD~1")
	outside.write("program", "#!/bin/sh\necho > "+outside.path("ran")+"\n")
	for _, setting := range []string{"core.fsmonitor", "core.pager", "filter.big.clean", "filter.big.smudge", "remote.origin.uploadpack"} {
		gittest.Must(t, w.dir, "config "+setting+" "+outside.path("program"))
	}
	w.write("file.big", "edited", "untracked", "")

	w.has("file", "unreadable", "file.big", "edited", "untracked", "missing")
	w.check(NewBases(nil).Find(w.dir, "").Err)
	if _, err := os.Stat(outside.path("ran")); err == nil {
		t.Error("the program ran")
	}
}

func TestRefreshFollowsCommits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := gittest.Commit(t, dir)
	bases := NewBases(nil)
	if bases.Find(dir, "").Commit != first || bases.Refresh() != bases || !slices.Equal(bases.GitDirs(), []string{filepath.Join(dir, ".git")}) {
		t.Fatalf("the base is %+v in %v, want %s to stay", bases.Find(dir, ""), bases.GitDirs(), first)
	}
	second := gittest.Commit(t, dir)
	if old, fresh := bases.Find(dir, "").Commit, bases.Refresh().Find(dir, "").Commit; old != first || fresh != second {
		t.Errorf("the base is %s, and %s after a refresh; want %s and %s", old, fresh, first, second)
	}
}
