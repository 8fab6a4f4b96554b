package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// replaceFiles gives each file new content. It writes in place, which keeps the file's owner, mode
// and links. It checks all the files before it writes any, and puts them back if a write fails, so
// that a fix over several files is not left half made. verify may be nil.
func replaceFiles(contents map[string][]byte, verify func(path string) error) error {
	var rewrites []rewrite
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		if verify != nil {
			if err := verify(path); err != nil {
				return err
			}
		}
		next, err := prepareRewrite(path, contents[path])
		if err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", path, err)
		}
		if i := slices.IndexFunc(rewrites, next.contradicts); i >= 0 {
			return fmt.Errorf("%s and %s are one file and would change in two ways, so no file was changed: fix one folder at a time", rewrites[i].path, path)
		}
		rewrites = append(rewrites, next)
	}
	for i, next := range rewrites {
		if err := overwrite(next.path, next.after); err != nil {
			for _, done := range rewrites[:i+1] {
				err = errors.Join(err, done.undo())
			}
			return fmt.Errorf("cannot write %s: %w", next.path, err)
		}
	}
	return nil
}

// rewrite is a file with its old and new content.
type rewrite struct {
	path string
	// info is nil for a file that does not exist yet.
	info          fs.FileInfo
	before, after []byte
}

func prepareRewrite(path string, content []byte) (rewrite, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return rewrite{path: path, after: content}, nil
	case err != nil:
		return rewrite{}, err
	case !info.Mode().IsRegular():
		return rewrite{}, errors.New("it is not a regular file")
	case info.Mode().Perm()&0o222 == 0: // which would not stop the superuser
		return rewrite{}, errors.New("it is read-only")
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return rewrite{}, err
	}
	before, err := io.ReadAll(file)
	return rewrite{path, info, before, content}, errors.Join(err, file.Close())
}

func (r rewrite) contradicts(other rewrite) bool {
	return os.SameFile(r.info, other.info) && !bytes.Equal(r.after, other.after)
}

func (r rewrite) undo() error {
	if r.info != nil {
		return overwrite(r.path, r.before)
	}
	if err := os.Remove(r.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// overwrite truncates last, so that a full disk still has room for the old content.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}

// physicalPath is where a file really is, or will be once it is created.
func physicalPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}
