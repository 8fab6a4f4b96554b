package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/terragrunt"
	"tfknown-ls/internal/workspace"
)

// isPlannedFile reports whether a file's name alone shows that some plan is made from it.
func isPlannedFile(path string) bool {
	return config.IsConfigFile(path) || config.IsVariablesFile(path) || isTerragruntFile(path)
}

func isTerragruntFile(path string) bool {
	name := filepath.Base(path)
	return terragrunt.IsUnitFile(name) || name == terragrunt.StackFile
}

// isHCLFile matches what Terragrunt may include, and the settings and lock files.
func isHCLFile(path string) bool { return filepath.Ext(path) == ".hcl" }

// isUnit reports whether Terragrunt plans the root in a folder, which a stack may have yet to generate.
func isUnit(snapshot *workspace.Snapshot, dir string) bool {
	return slices.ContainsFunc(snapshot.Files().FileNames(dir), terragrunt.IsUnitFile) || strings.Contains(dir, terragrunt.StackFolder)
}
