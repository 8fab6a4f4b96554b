package unit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/textcache"
)

const (
	// parseBudget is the source text whose syntax trees are kept. They take about 13 times as much memory.
	parseBudget = 4 << 20
	// blockBudget and documentBudget are the text of single blocks, and of JSON, YAML and template files, that is kept.
	blockBudget, documentBudget = 192 << 10, 3 << 20
	// modulesPerFolder lets the saved files, the unsaved ones, the base revision and a trial edit
	// each keep their module of a folder.
	modulesPerFolder = 4
	// keptRoots is the number of roots whose module trees are kept for their other environments.
	keptRoots = 8
)

// ErrNoConfiguration is the error for a folder that is no module.
var ErrNoConfiguration = errors.New("it has no configuration files")

// Module returns the configuration in a folder, as a product reads it.
func (l Loader) Module(dir string, product dialect.Product) (*config.Module, error) {
	cached, err := l.cachedModule(dir, product)
	return cached.module, err
}

func (l Loader) cachedModule(dir string, product dialect.Product) (cachedModule, error) {
	if _, err := l.Files.List(dir); err != nil {
		return cachedModule{}, err
	}
	var contents []files.Content
	for _, name := range config.SelectFiles(l.Files.FileNames(dir), product == dialect.OpenTofu) {
		contents = append(contents, l.Files.Content(filepath.Join(dir, name)))
	}
	if len(contents) == 0 {
		return cachedModule{}, ErrNoConfiguration
	}
	return l.Cache.module(dir, dir, contents, cachedModule{}), nil
}

// File is Files.File, but takes the text from a parse that is at hand, whose lines may be indexed already.
func (l Loader) File(path string) (*source.File, error) {
	content := l.Files.Content(path)
	l.Cache.mutex.Lock()
	folder, found := l.Cache.folders.Peek(filepath.Dir(path))
	l.Cache.mutex.Unlock()
	if found && folder.mutex.TryLock() {
		known := folder.nearest(content)
		folder.mutex.Unlock()
		if known.parsed != nil && known.version == content.Version() && len(known.parsed.Source.Text) > 0 {
			return known.parsed.Source, nil
		}
	}
	return content.File()
}

// Cache keeps what was made of files, by their versions, so that any views can share it. Of
// parses it keeps those of the folders that were used last, up to parseBudget.
type Cache struct {
	// Shared holds what was made of the files that roots share, such as settings.
	Shared files.Decoded
	// blocks and documents are for the texts that repeat between roots and environments.
	blocks    *config.Blocks
	documents *eval.Documents
	providers provider.Library

	mutex   sync.Mutex
	folders *simplelru.LRU[string, *cachedFolder]
	weight  int
	roots   *simplelru.LRU[codeKey, func() recorded[codeOrError]]
}

type cachedFolder struct {
	// weight belongs to the cache's mutex.
	weight int
	// decoded holds what was made of the state and other files of a root here.
	decoded files.Decoded

	// mutex is held while parsing, so that two roots that call a module parse it once.
	mutex sync.Mutex
	// modules has the one that was used last first.
	modules []cachedModule
}

type cachedModule struct {
	module *config.Module
	// files is keyed by path.
	files map[string]cachedFile
}

type cachedFile struct {
	version uint64
	parsed  *config.File
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	cache := &Cache{blocks: textcache.New[config.ParsedBlock](blockBudget), documents: textcache.New[eval.Decoded](documentBudget)}
	// The only error is for a size that is not positive.
	cache.folders, _ = simplelru.NewLRU(math.MaxInt, func(_ string, folder *cachedFolder) { cache.weight -= folder.weight })
	cache.roots, _ = simplelru.NewLRU[codeKey, func() recorded[codeOrError]](keptRoots, nil)
	return cache
}

// code returns the code of a root that was loaded lately, or else loads it.
func (c *Cache) code(key codeKey, load func() recorded[codeOrError]) recorded[codeOrError] {
	c.mutex.Lock()
	if known, isKept := c.roots.Get(key); isKept {
		load = known
	} else {
		c.roots.Add(key, load)
	}
	c.mutex.Unlock()
	return load()
}

// Release frees the syntax trees of a folder that is unlikely to be needed again.
func (c *Cache) Release(dir string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.folders.Remove(dir)
}

func (c *Cache) folder(dir string) *cachedFolder {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	folder, found := c.folders.Get(dir)
	if !found {
		folder = &cachedFolder{}
		c.folders.Add(dir, folder)
	}
	return folder
}

// module makes the module in dir, and keeps it with the folder key. It takes what parses it can from donor.
func (c *Cache) module(key, dir string, contents []files.Content, donor cachedModule) cachedModule {
	folder := c.folder(key)
	folder.mutex.Lock()
	defer folder.mutex.Unlock()
	var found cachedModule
	if i := slices.IndexFunc(folder.modules, func(known cachedModule) bool { return known.isMadeOf(contents) }); i >= 0 {
		found = folder.modules[i]
		folder.modules = slices.Delete(folder.modules, i, i+1)
	} else {
		found = c.parse(folder, dir, contents, donor)
		c.weigh(key, folder, found.module)
	}
	folder.modules = slices.Insert(folder.modules[:min(len(folder.modules), modulesPerFolder-1)], 0, found)
	return found
}

func (m cachedModule) isMadeOf(contents []files.Content) bool {
	return len(m.files) == len(contents) &&
		!slices.ContainsFunc(contents, func(file files.Content) bool { return m.files[file.Path].version != file.Version() })
}

func (c *Cache) weigh(dir string, folder *cachedFolder, module *config.Module) {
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

func (c *Cache) parse(f *cachedFolder, dir string, contents []files.Content, donor cachedModule) cachedModule {
	parses := make([]*config.File, len(contents))
	var pending []int
	for i, file := range contents {
		known := donor.files[file.Path]
		if known.version != file.Version() {
			known = f.nearest(file)
		}
		if parses[i] = known.parsed; known.version != file.Version() {
			pending = append(pending, i)
		}
	}
	parallel.For(len(pending), func(n int) { parses[pending[n]] = c.reparse(parses[pending[n]], contents[pending[n]]) })
	made := cachedModule{config.NewModule(dir, parses), make(map[string]cachedFile, len(contents))}
	for i, file := range contents {
		made.files[file.Path] = cachedFile{file.Version(), parses[i]}
	}
	return made
}

// nearest returns the parse of this version of a file, or else that of the one used last, if any.
func (f *cachedFolder) nearest(file files.Content) cachedFile {
	var latest cachedFile
	for _, module := range f.modules {
		known := module.files[file.Path]
		if known.version == file.Version() {
			return known
		}
		latest = cmp.Or(latest, known)
	}
	return latest
}

func (c *Cache) reparse(previous *config.File, content files.Content) *config.File {
	file, err := content.File()
	if errors.Is(err, source.ErrUTF16) {
		return config.UnreadableFile(content.Path, err)
	} else if err != nil {
		return config.UnreadableFile(content.Path, fmt.Errorf("the file cannot be read: %w", err))
	}
	return config.Reparse(previous, file, c.blocks)
}
