package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// replaceFiles gives each file new content in one step, keeping its mode and any link to it.
// It prepares and verifies all before it replaces any, so that a fix over several files is not
// left half made. verify may be nil.
func replaceFiles(contents map[string][]byte, verify func(path string) error) error {
	paths := slices.Sorted(maps.Keys(contents))
	staged := map[string]string{}
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary)
		}
	}()
	for _, path := range paths {
		temporary, err := stage(physicalPath(path), contents[path])
		if temporary != "" {
			staged[path] = temporary
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	for i := 0; i < len(paths) && verify != nil; i++ {
		if err := verify(paths[i]); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := os.Rename(staged[path], physicalPath(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		delete(staged, path)
	}
	return nil
}

// stage writes content to a hidden file beside path, which no engine reads.
func stage(path string, content []byte) (temporary string, err error) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return "", errors.New("it is not a regular file")
		}
		mode = info.Mode()
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".tfknown-*.tmp")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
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
