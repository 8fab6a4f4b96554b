package unit

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/pelletier/go-toml/v2"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// engineChoice is as much of an engine as one source names.
type engineChoice struct {
	engine dialect.Engine
	// pinned means that the version is given, and not only the product.
	pinned bool
	from   string
}

// chooseEngine finds the product, and the version if something pins it.
func (l Loader) chooseEngine(dir string, signOfOpenTofu func() string) engineChoice {
	if l.Options.Engine.Product != "" {
		return engineChoice{l.Options.Engine, true, "the engine option"}
	}
	chosen := l.Settings(dir)
	configured := chosen.Engine
	if root := chosen.Roots[dir]; root != nil {
		configured = cmp.Or(root.Engine, configured)
	}
	if configured.Product != "" {
		return engineChoice{configured, true, settings.FileName}
	}
	projects, _, _ := l.atlantisProjects(dir) // the root's environments tell of a file that cannot be read
	for _, project := range projects {
		if engine, isPinned := project.engine(); isPinned {
			return engineChoice{engine, true, atlantisFile}
		}
	}
	product, from := dialect.Terraform, "the default"
	if sign := signOfOpenTofu(); sign != "" {
		product, from = dialect.OpenTofu, sign
	}
	for dir := range files.Ancestors(dir) {
		choices := l.versionFiles(dir)
		if i := slices.IndexFunc(choices, func(c engineChoice) bool { return c.engine.Product == product }); i >= 0 {
			return choices[i]
		}
		if len(choices) > 0 {
			return choices[0]
		}
	}
	return engineChoice{dialect.Newest(product), false, from}
}

func (l Loader) signOfOpenTofu(dir string) string {
	if file, err := l.Files.File(filepath.Join(dir, lockFile)); err == nil {
		if strings.Contains(string(file.Text), `provider "registry.opentofu.org/`) {
			return lockFile
		}
		if strings.Contains(string(file.Text), `provider "registry.terraform.io/`) {
			return ""
		}
	}
	for _, name := range l.Files.FileNames(dir) {
		if config.IsConfigFile(name) && (strings.HasSuffix(name, ".tofu") || strings.HasSuffix(name, ".tofu.json")) {
			return name
		}
	}
	if module, err := l.Module(dir, dialect.OpenTofu); err == nil {
		if slices.ContainsFunc(module.Blocks, func(block *config.Block) bool { return block.Enabled != nil }) {
			return "an enabled argument"
		}
	}
	return ""
}

func (c *rootCode) signOfOpenTofuInUnit() string {
	binary, from := c.terragrunt.Binary()
	switch strings.TrimSuffix(filepath.Base(binary), ".exe") {
	case command(dialect.OpenTofu):
		return from
	case command(dialect.Terraform):
		return ""
	}
	return cmp.Or(c.sources.signOfOpenTofu(c.sources.unitDir), c.sources.signOfOpenTofu(c.sources.dir))
}

// versionFiles reads the files of version managers in one folder.
func (l Loader) versionFiles(dir string) []engineChoice {
	l.Files.Watch(dir, versionFileFilter)
	var choices []engineChoice
	for _, manager := range versionManagers {
		path := filepath.Join(dir, filepath.FromSlash(manager.name))
		// Most folders have none of these files, and a listing at hand tells so without a system call for each.
		first, _, _ := strings.Cut(manager.name, "/")
		if l.Files.Lacks(dir, first) {
			continue
		}
		tools, _ := files.Decode(l.Files, &l.Cache.Shared, "versions", path, func(found files.Content) (map[string]string, error) {
			file, err := found.File()
			if err != nil {
				return nil, err
			}
			return manager.read(string(file.Text)), nil
		})
		for _, product := range []dialect.Product{dialect.Terraform, dialect.OpenTofu} {
			if written, found := tools[string(product)]; found {
				// "latest" and its kind name only the product.
				engine, err := dialect.Parse(string(product) + "-" + written)
				if err != nil {
					engine = dialect.Newest(product)
				}
				choices = append(choices, engineChoice{engine, err == nil, manager.name})
			}
		}
	}
	return choices
}

// versionFileFilter picks the paths that are, or lead to, a version manager's file of a folder.
var versionFileFilter = &files.Filter{Matches: func(dir, path string) bool {
	for _, manager := range versionManagers {
		if files.Within(path, filepath.Join(dir, filepath.FromSlash(manager.name))) {
			return true
		}
	}
	return false
}}

type versionManager struct {
	name string
	// read maps the names of tools to their versions.
	read func(text string) map[string]string
}

var versionManagers = []versionManager{
	{".terraform-version", func(text string) map[string]string { return readToolVersions("terraform " + firstLine(text)) }},
	{".opentofu-version", func(text string) map[string]string { return readToolVersions("opentofu " + firstLine(text)) }},
	{"mise.local.toml", readMise},
	{".mise.local.toml", readMise},
	{"mise.toml", readMise},
	{".mise.toml", readMise},
	{"mise/config.toml", readMise},
	{".mise/config.toml", readMise},
	{".config/mise.toml", readMise},
	{".config/mise/config.toml", readMise},
	{".tool-versions", readToolVersions},
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			return line
		}
	}
	return ""
}

func readToolVersions(text string) map[string]string {
	tools := map[string]string{}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 {
			tools[fields[0]] = fields[1]
		}
	}
	return tools
}

func readMise(text string) map[string]string {
	var file struct{ Tools map[string]any }
	if toml.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	tools := map[string]string{}
	for name, value := range file.Tools {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		if table, ok := value.(map[string]any); ok {
			value = table["version"]
		}
		// A tool may be named with its backend, as in aqua:hashicorp/terraform.
		tools[name[strings.LastIndexAny(name, ":/")+1:]], _ = value.(string)
	}
	return tools
}

// allowedReleases returns the last release of each minor version that meets the required_version
// of every module, oldest first. Without a constraint, or with one that none meets, it is empty.
func allowedReleases(product dialect.Product, modules []*config.Module) []dialect.Engine {
	var constraints version.Constraints
	var named []release
	seen := map[string]bool{}
	for _, module := range modules {
		for _, written := range module.RequiredVersions {
			if seen[written.Text] {
				continue
			}
			seen[written.Text] = true
			parsed, _ := version.NewConstraint(written.Text) // the engine reports a malformed one
			constraints = append(constraints, parsed...)
			for _, constraint := range parsed {
				engine, err := dialect.Parse(string(product) + "-" + strings.TrimLeft(constraint.String(), "=!<>~ "))
				if err == nil {
					following := engine
					following.Patch++
					named = append(named, newRelease(engine), newRelease(following))
				}
			}
		}
	}
	if len(constraints) == 0 {
		return nil
	}
	var allowed []dialect.Engine
	for _, candidate := range knownReleases()[product] {
		if n := len(allowed); (n == 0 || allowed[n-1].Minor != candidate.Minor) && constraints.Check(candidate.number) {
			allowed = append(allowed, candidate.Engine)
		}
	}
	if len(allowed) == 0 {
		// The constraints ask for a release before or after those that are known: take one that they name.
		if i := slices.IndexFunc(named, func(r release) bool { return constraints.Check(r.number) }); i >= 0 {
			return []dialect.Engine{named[i].Engine}
		}
		if oldest := (dialect.Engine{Product: product, Major: 1, Minor: 2}); constraints.Check(newRelease(oldest).number) {
			return []dialect.Engine{oldest}
		}
	}
	slices.Reverse(allowed)
	return allowed
}

type release struct {
	dialect.Engine
	number *version.Version
}

func newRelease(engine dialect.Engine) release {
	return release{engine, version.Must(version.NewVersion(engine.Version()))}
}

// knownReleases has every patch release of each product, newest first.
var knownReleases = sync.OnceValue(func() map[dialect.Product][]release {
	releases := map[dialect.Product][]release{}
	for _, product := range []dialect.Product{dialect.Terraform, dialect.OpenTofu} {
		for _, engine := range slices.Backward(dialect.Releases(product)) {
			for ; engine.Patch >= 0; engine.Patch-- {
				releases[product] = append(releases[product], newRelease(engine))
			}
		}
	}
	return releases
})

// applyRequiredVersion picks the newest release that the modules allow, unless something pins the version.
func (c *rootCode) applyRequiredVersion() {
	if c.engine.pinned {
		return
	}
	allowed := allowedReleases(c.engine.engine.Product, c.tree)
	if len(allowed) == 0 {
		return
	}
	if newest := allowed[len(allowed)-1]; newest != c.engine.engine {
		c.engine.engine, c.engine.from = newest, "required_version"
	}
	if len(c.module.RequiredVersions) > 0 {
		c.olderEngines = allowed[:len(allowed)-1]
	}
}

// belowOne matches a constraint that rules out 1.0 and all after it: "0.11.15", "~> 0.14.3", ">= 0.12, < 1.0".
var belowOne = regexp.MustCompile(`(^|,)\s*((=|~>|<=?)?\s*v?0\.\d|<\s*v?1(\.0)*\s*(,|$))`)

// tooOld reports whether the root allows only releases before 1.0, and where it says so.
func (c *rootCode) tooOld() (hcl.Range, bool) {
	for _, written := range c.module.RequiredVersions {
		if belowOne.MatchString(written.Text) {
			return written.Range, true
		}
	}
	// A version file may be an old one at the top of a repository, which required_version then overrules.
	return c.start(), len(c.module.RequiredVersions) == 0 && c.engine.isFromVersionFile() && c.engine.engine.Major == 0
}

// isFromVersionFile reports whether the file of a version manager, such as .terraform-version, made the choice.
func (c engineChoice) isFromVersionFile() bool {
	return slices.ContainsFunc(versionManagers, func(manager versionManager) bool { return manager.name == c.from })
}
