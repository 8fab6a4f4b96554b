package config

import (
	"path/filepath"
	"strings"
)

// IsConfigFile reports whether Terraform or OpenTofu reads a file of this name as configuration.
func IsConfigFile(path string) bool {
	name := filepath.Base(path)
	_, extension := splitExtension(name)
	return extension != "" && !strings.HasPrefix(name, ".")
}

// IsVariablesFile reports whether a file holds values for variables.
func IsVariablesFile(path string) bool {
	return strings.HasSuffix(path, ".tfvars") || strings.HasSuffix(path, ".tfvars.json")
}

// IsAutoLoaded reports whether a plan reads a variables file of this name in its root without being told to.
func IsAutoLoaded(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}
