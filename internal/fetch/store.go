package fetch

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tfknown-ls/internal/modcache"
)

// abandonedAfter is the age at which no running fetch can still own a scratch folder.
const abandonedAfter = 6 * downloadTimeout

// store writes the cache. Everything is made in a scratch folder and renamed into place, so that
// fetches may run side by side or be killed.
type store struct{ modcache.Cache }

// prepare makes the cache's folders, and sweeps up after fetches that were killed.
func (s store) prepare() error {
	for _, dir := range []string{s.Scratch(), s.Modules(), s.Index()} {
		// Private modules are for this user alone.
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("cannot write the cache (%w): set %s to another folder", err, modcache.Variable)
		}
	}
	entries, _ := os.ReadDir(s.Scratch())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(s.Scratch(), entry.Name()))
		}
	}
	return nil
}

// find returns the record of a package whose files are there.
func (s store) find(wanted modcache.Package) (modcache.Record, bool) {
	raw, _ := os.ReadFile(s.RecordPath(wanted))
	record, err := modcache.ParseRecord(raw)
	if err == nil {
		_, err = os.Stat(s.Dir(record))
	}
	return record, err == nil
}

// findIntact returns the record of a package whose files are all as they were downloaded. A program
// that cleans up old files may have taken some.
func (s store) findIntact(wanted modcache.Package) (modcache.Record, bool) {
	record, found := s.find(wanted)
	return record, found && isIntact(s.Folder(record))
}

// isIntact reports whether a package's folder has the content that its name ends in.
func isIntact(dir string) bool {
	sum, err := hashFolder(dir)
	return err == nil && strings.HasSuffix(dir, "-"+sum)
}

func (s store) remember(wanted modcache.Package, record modcache.Record) error {
	file, err := os.CreateTemp(s.Scratch(), "")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(record), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.RecordPath(wanted))
}

var unsafeInNames = regexp.MustCompile(`[^A-Za-z0-9._]+`)

// keep moves a finished download into the cache, and returns the name of its folder.
func (s store) keep(dir string, wanted modcache.Package) (string, error) {
	if err := tidy(dir); err != nil {
		return "", err
	}
	sum, err := hashFolder(dir)
	if err != nil {
		return "", err
	}
	// Traces show this name, so it ends as the source does, with the version.
	const maxLabel = 60
	label := unsafeInNames.ReplaceAllString(wanted.String(), "-")
	name := strings.Trim(label[max(0, len(label)-maxLabel):], "-.") + "-" + sum
	target := filepath.Join(s.Modules(), name)
	if _, err := os.Lstat(target); err == nil && !isIntact(target) {
		_ = os.Rename(target, dir+"-damaged") // if it stays, the next rename fails
	}
	// Another fetch may have been first.
	if err := os.Rename(dir, target); err != nil && !isIntact(target) {
		return "", err
	}
	return name, nil
}

// tidy removes git's own files from a download, as they hold the address with its credentials, and
// the links that lead out of it. It makes the files read-only: an edit made after go-to-definition
// would change the verdicts of every project.
func tidy(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it only names a folder
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return cmp.Or(root.RemoveAll(name), fs.SkipDir)
		case entry.IsDir():
			return root.Chmod(name, 0o755) // an archive may give any mode
		case entry.Type()&fs.ModeSymlink == 0:
			return root.Chmod(name, 0o444)
		}
		if _, err := root.Stat(name); err != nil {
			return root.Remove(name)
		}
		return nil
	})
}

// hashFolder sums up the names and contents of a folder's files and links.
func hashFolder(dir string) (string, error) {
	folder, hash := os.DirFS(dir), sha256.New()
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := fs.ReadLink(folder, name)
			fmt.Fprintf(hash, "%q -> %q\n", name, target)
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		size, err := io.Copy(hash, file)
		fmt.Fprintf(hash, "%q %d\n", name, size)
		return errors.Join(err, file.Close())
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:8]), err
}
