package funcs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// folder is where the engine runs.
type folder struct {
	dir   string
	files Files
}

// fileFunc builds a function of one file's content.
func fileFunc(f transform) func(folder) function.Function {
	return func(in folder) function.Function {
		return textFunc(func(path string) (string, error) {
			resolved, err := in.locate(path)
			if err != nil {
				return "", err
			}
			content, err := in.read(path, resolved)
			if err != nil {
				return "", err
			}
			result, err := f(string(content))
			if err != nil {
				return "", err
			}
			return result, limitBytes(len(result))
		})
	}
}

// read returns the content of the file that is written as path.
func (in folder) read(path, resolved string) ([]byte, error) {
	content, err := in.files.ReadFile(resolved)
	switch {
	case err == nil:
		return content, nil
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(path, `\`):
		return nil, unreadable(errors.New("the path is written for Windows, where the plan may run"))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no file exists at %q", path)
	}
	if info, statErr := in.files.Stat(resolved); statErr == nil && info.IsDir() {
		return nil, fmt.Errorf("%q is a folder", path)
	}
	return nil, unreadable(err)
}

func (in folder) fileExists() function.Function {
	return fixed(cty.Bool, stringParams("path"), func(args []cty.Value) (cty.Value, error) {
		path, err := in.locate(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		info, err := in.files.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return cty.False, nil
		case err != nil:
			return cty.NilVal, unreadable(err)
		case !info.Mode().IsRegular():
			return cty.NilVal, function.NewArgErrorf(0, "the path is not a regular file")
		}
		return cty.True, nil
	})
}

func (in folder) fileSet() function.Function {
	return fixed(cty.Set(cty.String), stringParams("path", "pattern"), func(args []cty.Value) (cty.Value, error) {
		dir := in.absolute(args[0].AsString())
		base, pattern := splitPattern(dir, args[1].AsString())
		matches, err := in.files.Glob(base, pattern)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cty.NilVal, unreadable(err)
		}
		if len(matches) > maxElements {
			return cty.NilVal, tooLarge(maxElements, "files")
		}
		names := cty.NewValueSet(cty.String)
		for _, match := range matches {
			if !filepath.IsAbs(match) {
				match = filepath.Join(base, match)
			}
			info, statErr := in.files.Stat(match)
			name, relErr := filepath.Rel(dir, match)
			if err := errors.Join(statErr, relErr); err != nil {
				return cty.NilVal, unreadable(err)
			}
			if info.Mode().IsRegular() {
				names.Add(cty.StringVal(filepath.ToSlash(name)))
			}
		}
		return cty.SetValFromValueSet(names), nil
	})
}

// splitPattern moves a pattern's leading / and .. into the folder, because the engines join the two as paths.
func splitPattern(dir, pattern string) (base, rest string) {
	rest = filepath.ToSlash(filepath.Join(".", pattern))
	for strings.HasPrefix(rest, "../") {
		dir, rest = filepath.Dir(dir), rest[len("../"):]
	}
	return dir, rest
}

func (in folder) absPath() function.Function {
	return textFunc(infallible(func(path string) string { return filepath.ToSlash(in.absolute(path)) }))
}

func (in folder) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(in.dir, path)
}

func (in folder) locate(path string) (string, error) {
	path, err := expandHome(path)
	return in.absolute(path), err
}

func expandHome(path string) (string, error) {
	rest, atHome := strings.CutPrefix(path, "~")
	switch {
	case !atHome:
		return path, nil
	case rest != "" && rest[0] != '/' && rest[0] != '\\':
		return "", errors.New("another user's home folder cannot be expanded")
	}
	return "", fmt.Errorf("%w: it depends on the home folder of whoever plans", ErrOutOfSight)
}

func unreadable(err error) error { return fmt.Errorf("%w: %w", ErrOutOfSight, err) }

type noFiles struct{}

func (noFiles) ReadFile(string) ([]byte, error)       { return nil, fs.ErrPermission }
func (noFiles) Stat(string) (fs.FileInfo, error)      { return nil, fs.ErrPermission }
func (noFiles) Glob(string, string) ([]string, error) { return nil, fs.ErrPermission }
