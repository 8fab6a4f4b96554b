package modcache

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Variable is the environment variable that names the cache's folder.
const Variable = "TFKNOWN_CACHE_DIR"

// Cache is the absolute path of the cache's folder, or empty if there is none. It holds
//
//	modules/NAME-HASH/   the files of a package, named by their content
//	index/HASH.json      a Record for each package that was fetched
//
// Each appears by a rename, the files first, so a reader needs no lock.
type Cache string

// Locate returns the cache that Variable's value names, else the one in the user's cache folder.
func Locate(named string) Cache {
	if named == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		named = filepath.Join(dir, "tfknown-ls")
	}
	dir, _ := filepath.Abs(named) // without a working directory there is no cache
	return Cache(dir)
}

// Record says what a package stood for when it was last fetched.
type Record struct {
	// Dir is the package's folder below modules, with forward slashes.
	Dir string `json:"dir"`
	// Version is the release that an open constraint led to: the registry's version, or a git tag.
	Version string `json:"version,omitempty"`
	// IsBranch means that a later download may bring other content.
	IsBranch bool `json:"is_branch,omitempty"`
}

// Modules is the folder that holds the files of all packages.
func (c Cache) Modules() string { return filepath.Join(string(c), "modules") }

// Scratch is the folder for downloads that are under way.
func (c Cache) Scratch() string { return filepath.Join(string(c), "downloading") }

// Index is the folder that holds all records.
func (c Cache) Index() string { return filepath.Join(string(c), "index") }

// Dir is the folder of a fetched package.
func (c Cache) Dir(record Record) string {
	return filepath.Join(c.Modules(), filepath.FromSlash(record.Dir))
}

// Folder is the whole download that holds Dir. They differ where a registry points into an archive.
func (c Cache) Folder(record Record) string {
	name, _, _ := strings.Cut(record.Dir, "/")
	return filepath.Join(c.Modules(), name)
}

// RecordPath is the file that holds a package's Record, if it was fetched.
func (c Cache) RecordPath(wanted Package) string {
	sum := sha256.Sum256([]byte(wanted.Key()))
	return filepath.Join(c.Index(), fmt.Sprintf("%x.json", sum[:16]))
}

// ParseRecord reads the file at a RecordPath.
func ParseRecord(raw []byte) (Record, error) {
	var record Record
	if json.Unmarshal(raw, &record) != nil || !filepath.IsLocal(record.Dir) {
		return Record{}, errors.New("its entry in the cache is damaged")
	}
	return record, nil
}
