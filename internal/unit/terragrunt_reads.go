package unit

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

// TerragruntReads evaluates the Terragrunt files of the unit in a folder, without its module, which may
// not have been downloaded. It returns the files that this took. It reports false if the plan may read
// others outside the folders of its modules, as where an input is "${get_repo_root()}/teams.yaml".
func (l Loader) TerragruntReads(dir string) (reads *files.Reads, isAll bool) {
	// The unit's own .tf files are copied beside those of its source, and their paths start there.
	isCopied := func(name string) bool { return name == terragrunt.StackFile || config.IsConfigFile(name) }
	top, inRepository := l.Files.Repository(dir)
	if !inRepository || slices.ContainsFunc(l.Files.FileNames(dir), isCopied) {
		return nil, false
	}
	reads = files.NewReads()
	l.Files = l.Files.Recording(reads)
	unit := l.newSources(dir).terragruntReader().Open(terragrunt.Location{Dir: dir, Home: dir})
	unit.Source()
	unit.Exclusion()
	unit.CopyRules()
	unit.Backend()
	unit.Binary()

	arguments := unit.Arguments()
	texts := slices.AppendSeq(slices.Clone(arguments.Words), maps.Values(arguments.Environ))
	for _, generated := range unit.Generated() {
		texts = append(texts, generated.Text)
	}
	for _, input := range unit.Inputs().ByName {
		for _, part := range cty.DeepValues(input.Value) {
			if part, _ = part.Unmark(); part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
				texts = append(texts, part.AsString())
			}
		}
	}
	return reads, !slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, "..") || strings.Contains(filepath.ToSlash(text), filepath.ToSlash(top))
	})
}
