package workspace

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

const (
	// parseBudget is the source text whose syntax trees are kept. They take about 13 times as much memory.
	parseBudget = 4 << 20
	// modulesPerFolder lets both products and a trial edit each keep their module of a folder.
	modulesPerFolder = 3
)

var errNoConfiguration = errors.New("it has no configuration files")

// IsConfigFile reports whether Terraform or OpenTofu reads a file of this name as configuration.
func IsConfigFile(path string) bool {
	return len(config.SelectFiles([]string{filepath.Base(path)}, true)) > 0
}

// IsVariablesFile reports whether a file holds values for variables.
func IsVariablesFile(path string) bool {
	return strings.HasSuffix(path, ".tfvars") || strings.HasSuffix(path, ".tfvars.json")
}

func (v view) module(dir string, product dialect.Product) (*config.Module, error) {
	if _, err := v.list(dir); err != nil {
		return nil, err
	}
	var files []content
	var versions []uint64
	for _, name := range config.SelectFiles(v.fileNames(dir), product == dialect.OpenTofu) {
		file := v.content(filepath.Join(dir, name))
		files, versions = append(files, file), append(versions, file.version())
	}
	if len(files) == 0 {
		return nil, errNoConfiguration
	}
	folder := v.parses.folder(dir)
	folder.mutex.Lock()
	defer folder.mutex.Unlock()
	for _, known := range folder.modules {
		if slices.Equal(known.versions, versions) {
			return known.module, nil
		}
	}
	module := config.NewModule(dir, folder.parse(files))
	folder.modules = slices.Insert(folder.modules[:min(len(folder.modules), modulesPerFolder-1)], 0, cachedModule{versions, module})
	v.parses.weigh(dir, folder, module)
	return module, nil
}

// parseCache keeps the parses of the folders that were used last, up to parseBudget.
type parseCache struct {
	mutex   sync.Mutex
	folders *simplelru.LRU[string, *cachedFolder]
	weight  int
}

type cachedFolder struct {
	// weight belongs to the cache's mutex.
	weight int
	// decoded holds what was made of the state and other files of a root here, by decodedKey.
	decoded sync.Map

	// mutex is held while parsing, so that two roots that call a module parse it once.
	mutex sync.Mutex
	// files has the last parse of each file on disk, by path. A buffer keeps its own.
	files map[string]cachedFile
	// modules is newest first.
	modules []cachedModule
}

type cachedFile struct {
	version uint64
	parsed  *config.File
}

type cachedModule struct {
	versions []uint64
	module   *config.Module
}

func newParseCache() *parseCache {
	cache := &parseCache{}
	// The only error is for a size that is not positive.
	cache.folders, _ = simplelru.NewLRU(math.MaxInt, func(_ string, folder *cachedFolder) { cache.weight -= folder.weight })
	return cache
}

func (c *parseCache) folder(dir string) *cachedFolder {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	folder, found := c.folders.Get(dir)
	if !found {
		folder = &cachedFolder{}
		c.folders.Add(dir, folder)
	}
	return folder
}

func (c *parseCache) weigh(dir string, folder *cachedFolder, module *config.Module) {
	weight := 0
	for _, file := range module.Files {
		weight += len(file.Text)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if current, _ := c.folders.Peek(dir); current != folder {
		return
	}
	c.weight += weight - folder.weight
	folder.weight = weight
	for c.weight > parseBudget && c.folders.Len() > 1 {
		c.folders.RemoveOldest()
	}
}

// Release frees the syntax trees of a folder that is unlikely to be needed again.
func (s *Snapshot) Release(dir string) {
	s.parses.mutex.Lock()
	defer s.parses.mutex.Unlock()
	s.parses.folders.Remove(dir)
}

// parsed returns the last parse of a file on disk, if it is at hand.
func (c *parseCache) parsed(path string) *config.File {
	c.mutex.Lock()
	folder, found := c.folders.Peek(filepath.Dir(path))
	c.mutex.Unlock()
	if !found || !folder.mutex.TryLock() {
		return nil
	}
	defer folder.mutex.Unlock()
	return folder.files[path].parsed
}

func (f *cachedFolder) parse(files []content) []*config.File {
	parses := make([]*config.File, len(files))
	var pending []int
	for i, file := range files {
		if known := f.files[file.path]; known.version == file.version() {
			parses[i] = known.parsed
		} else {
			pending = append(pending, i)
		}
	}
	Parallel(len(pending), func(i int) {
		file := files[pending[i]]
		parses[pending[i]] = file.parse(f.files[file.path].parsed)
	})
	kept := make(map[string]cachedFile, len(files))
	for i, file := range files {
		if kept[file.path] = f.files[file.path]; !file.isOwnBuffer() {
			kept[file.path] = cachedFile{file.version(), parses[i]}
		}
	}
	f.files = kept
	return parses
}

func (c content) parse(previous *config.File) *config.File {
	if c.isOwnBuffer() {
		return c.buffer.parse()
	}
	file, err := c.file()
	if errors.Is(err, source.ErrUTF16) {
		return config.UnreadableFile(c.path, err)
	} else if err != nil {
		return config.UnreadableFile(c.path, fmt.Errorf("the file cannot be read: %w", err))
	}
	return config.Reparse(previous, file)
}

// isOwnBuffer is false for a link to a buffer, whose ranges must name the link.
func (c content) isOwnBuffer() bool { return c.buffer != nil && c.buffer.file.Path == c.path }

// buffer is one version of an unsaved file.
type buffer struct {
	version uint64
	file    *source.File

	parseOnce sync.Once
	// latest is the parse of an earlier version, or nil, until parse replaces it with this one's.
	latest atomic.Pointer[config.File]
}

func (s *Snapshot) newBuffer(file *source.File) *buffer {
	next := &buffer{version: lastVersion.Add(1), file: file}
	if previous := s.buffers[file.Path]; previous != nil {
		next.latest.Store(previous.latest.Load())
	} else {
		next.latest.Store(s.parses.parsed(file.Path))
	}
	return next
}

func (b *buffer) parse() *config.File {
	b.parseOnce.Do(func() { b.latest.Store(config.Reparse(b.latest.Load(), b.file)) })
	return b.latest.Load()
}
