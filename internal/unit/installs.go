package unit

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	lru "github.com/hashicorp/golang-lru/v2"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
)

const (
	manifestName = "modules.json"
	// maxSearchedFolders bounds the search for installed modules: a home folder may be a repository.
	maxSearchedFolders = 20_000
	// maxExports bounds the git processes that wait for a question: each root may have its own .gitignore.
	maxExports = 16
)

var manifests = &files.Filter{Matches: func(_, path string) bool { return filepath.Base(path) == manifestName }}

// Installs knows the modules that init has downloaded for any root, so that one root's copy can
// serve another. It searches a tree when it is first asked, and is safe for concurrent use.
type Installs struct {
	view files.View
	// found maps each folder that was searched to a func() installedCopies.
	found sync.Map
	// workTrees maps the top folder of each repository to its *git.WorkTree, which lasts as long.
	workTrees sync.Map
	// exports has the latest folders with a .gitignore and no repository.
	exports *lru.Cache[string, *git.Export]
}

type installedCopies map[settings.SourceAddress][]installedCopy

type installedCopy struct{ version, dir, manifest string }

// NewInstalls returns those of a tree.
func NewInstalls(tree files.Tree) *Installs {
	exports, _ := lru.NewWithEvict(maxExports, func(_ string, export *git.Export) { export.Pause() })
	return &Installs{view: files.NewView(tree), exports: exports}
}

// workTree returns that of the repository in a folder. The receiver may be nil.
func (i *Installs) workTree(top string, options *Options) *git.WorkTree {
	if i == nil {
		return git.OpenWorkTree(top, options.environ())
	}
	tree, isOpen := i.workTrees.Load(top)
	if !isOpen {
		tree, _ = i.workTrees.LoadOrStore(top, git.OpenWorkTree(top, options.environ()))
	}
	return tree.(*git.WorkTree)
}

// export returns that of a folder with a .gitignore and no repository. The receiver may be nil.
func (i *Installs) export(top string, options *Options) *git.Export {
	export := git.OpenExport(top, options.environ())
	if i != nil {
		if earlier, isOpen, _ := i.exports.PeekOrAdd(top, export); isOpen {
			return earlier
		}
	}
	return export
}

// installedElsewhere returns the newest copy of a source that meets a constraint, or "". It looks
// in the root's git repository, or without one in Options.Folders.
func (s *sources) installedElsewhere(written, constraint string) string {
	if s.Installs == nil {
		return ""
	}
	tops := s.Options.Folders
	if top, found := s.Installs.view.Repository(s.root); found {
		tops = []string{top}
	}
	address := settings.ParseSourceAddress(written)
	var best installedCopy
	consider := func(copies []installedCopy, subdir string) {
		for _, candidate := range copies {
			candidate.dir = filepath.Join(candidate.dir, filepath.FromSlash(subdir))
			isBetter := best.dir == "" || isNewer(candidate.version, best.version)
			if isBetter && versionAllowed(constraint, candidate.version) && s.Files.Exists(candidate.dir) {
				best = candidate
			}
		}
	}
	for _, top := range tops {
		s.Files.Watch(top, manifests)
		copies := s.Installs.under(top, s.Options)
		consider(copies[address], "")
		consider(copies[wholePackage(address)], address.Subdir)
	}
	if best.dir != "" {
		s.Files.Exists(best.manifest) // recorded, since the next init may put another version there
	}
	return best.dir
}

func wholePackage(address settings.SourceAddress) settings.SourceAddress {
	address.Subdir = "."
	return address
}

func (i *Installs) under(top string, options *Options) installedCopies {
	search, _ := i.found.LoadOrStore(top, sync.OnceValue(func() installedCopies { return i.search(top, options) }))
	return search.(func() installedCopies)()
}

func (i *Installs) search(top string, options *Options) installedCopies {
	copies := installedCopies{}
	// A data folder with an absolute path belongs to no root in particular.
	if filepath.IsAbs(options.DataDir) {
		return copies
	}
	dataFolder, _, _ := strings.Cut(files.Relative(top, options.dataFile(top)), "/")
	queue := []string{top}
	for n := 0; n < len(queue) && n < maxSearchedFolders; n++ {
		children, _ := i.view.List(queue[n])
		for _, item := range children {
			dir := filepath.Join(queue[n], item.Name)
			if item.Name == dataFolder {
				copies.add(i.view, queue[n], options.manifestFile(queue[n]))
			} else if item.IsDir && !options.Skips(dir) {
				queue = append(queue, dir)
			}
		}
	}
	return copies
}

func (c installedCopies) add(view files.View, root, manifestFile string) {
	manifest, _ := readManifest(view, new(files.Decoded), manifestFile)
	for _, key := range slices.Sorted(maps.Keys(manifest)) {
		record := manifest[key]
		if record.Source == "" || config.IsLocalSource(record.Source) {
			continue
		}
		// Init downloads the whole package, so its other folders are there too.
		address := settings.ParseSourceAddress(record.Source)
		dir, isBelowPackage := strings.CutSuffix(record.Dir, "/"+address.Subdir)
		if isBelowPackage {
			address = wholePackage(address)
		}
		c[address] = append(c[address], installedCopy{record.Version, files.Resolve(root, dir), manifestFile})
	}
}

func (o *Options) manifestFile(root string) string { return o.dataFile(root, "modules", manifestName) }

func readManifest(view files.View, cache *files.Decoded, path string) (config.Manifest, error) {
	return files.Decode(view, cache, "manifest", path, func(found files.Content) (config.Manifest, error) {
		raw, err := found.Bytes(files.MaxFileSize)
		if err != nil {
			return nil, fmt.Errorf("the list of installed modules cannot be read (%w)", err)
		}
		return config.ParseManifest(raw)
	})
}

func versionAllowed(constraint, installed string) bool {
	constraints, constraintErr := version.NewConstraint(constraint)
	number, numberErr := version.NewVersion(installed)
	return constraintErr != nil || numberErr != nil || constraints.Check(number)
}

func isNewer(a, b string) bool {
	first, firstErr := version.NewVersion(a)
	second, secondErr := version.NewVersion(b)
	return firstErr == nil && secondErr == nil && first.GreaterThan(second)
}
