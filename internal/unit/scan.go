package unit

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"tfknown-ls/internal/analysis/infer"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// This file looks at the text of configuration files without parsing them. A monorepo has thousands of folders,
// and most need no parse to be ruled out. A file that cannot be read shows nothing here; the analysis reports it.

// Folder is what can be told of a folder before anything is analysed.
type Folder struct {
	// IsModule means that it has configuration files, of either product.
	IsModule bool
	// Callees lists the other folders that it calls, sorted.
	Callees []string
	// Terragrunt is nil unless it has a unit or a stack.
	Terragrunt *TerragruntRefs
	// ReadsFiles means that its code may read files outside the folders of its modules.
	ReadsFiles bool
}

// scanned is all that is asked of every file's text, so that it is read once for that.
type scanned struct {
	calls      []string
	readsFiles bool
	mentions
}

func scanText(text []byte) scanned {
	return scanned{config.ScanCalls(text), config.ScanPaths(text), mentions{infer.MentionsWorkspace(text), infer.MayNameValues(text)}}
}

// Scan finds what the index needs of a folder.
func (l Loader) Scan(dir string) Folder {
	var folder Folder
	for _, file := range scanFiles(l, dir, "text", scanText) {
		folder.IsModule, folder.ReadsFiles = true, folder.ReadsFiles || file.readsFiles
		for _, written := range file.calls {
			if callee := l.Files.Follow(dir, written); callee != dir {
				folder.Callees = append(folder.Callees, callee)
			}
		}
	}
	if folder.Terragrunt = l.scanTerragrunt(dir); folder.Terragrunt != nil {
		folder.IsModule = folder.IsModule || folder.Terragrunt.isPlanned
		folder.Callees = append(folder.Callees, folder.Terragrunt.Sources...)
	}
	slices.Sort(folder.Callees)
	folder.Callees = slices.Compact(folder.Callees)
	return folder
}

// scanFiles returns what a function makes of each configuration file in a folder. The results are kept by kind.
func scanFiles[T any](l Loader, dir, kind string, scan func(text []byte) T) []T {
	var results []T
	for _, name := range l.Files.FileNames(dir) {
		if config.IsConfigFile(name) {
			result, _ := files.Decode(l.Files, &l.Cache.Shared, kind, filepath.Join(dir, name), func(found files.Content) (T, error) {
				text, err := found.Bytes(config.MaxFileSize)
				return scan(text), err
			})
			results = append(results, result)
		}
	}
	return results
}

var (
	cloudStart    = regexp.MustCompile(`cloud"?\s*[:{]`)
	backendStart  = regexp.MustCompile(`(?m)^\s*(backend\s+["\w]|cloud\s*\{)|"(backend|cloud)"\s*:`)
	settingsStart = regexp.MustCompile(`terraform"?\s*[:{]`)
)

func (l Loader) mayHaveBackend(dir string) bool {
	return slices.Contains(scanFiles(l, dir, "backend", func(text []byte) bool {
		// The quick questions come first, and rule out most files.
		return bytes.Contains(text, []byte("terraform")) && settingsStart.Match(text) &&
			(bytes.Contains(text, []byte("backend")) || cloudStart.Match(text)) && backendStart.Match(text)
	}), true)
}

// mentions says whether some code may use terraform.workspace, and whether it may name values for a variable.
type mentions struct{ workspace, values bool }

// mentionsIn looks at the files of a root, and for the workspace also at the local modules that it calls.
func (l Loader) mentionsIn(root string) mentions {
	var all mentions
	seen := map[string]bool{root: true}
	for queue := []string{root}; len(queue) > 0 && !all.workspace; queue = queue[1:] {
		for _, file := range scanFiles(l, queue[0], "text", scanText) {
			all = mentions{all.workspace || file.workspace, all.values || file.values && queue[0] == root}
		}
		for _, callee := range l.Scan(queue[0]).Callees {
			if !seen[callee] {
				seen[callee], queue = true, append(queue, callee)
			}
		}
	}
	return all
}
