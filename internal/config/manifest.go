package config

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Manifest lists the modules that init installed, by key: the names of the calls from the root,
// joined with dots. The root's own key is empty.
type Manifest map[string]InstalledModule

// InstalledModule is an entry of a Manifest.
type InstalledModule struct {
	// Source is normalised by the engine, so a registry address has its host.
	Source, Version string
	// Dir has forward slashes and is usually relative to the root.
	Dir string
}

// ParseManifest reads .terraform/modules/modules.json.
func ParseManifest(raw []byte) (Manifest, error) {
	var file struct {
		Modules []struct {
			Key string
			InstalledModule
		}
	}
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &file); err != nil {
			return nil, fmt.Errorf("the list of installed modules is damaged (%w)", err)
		}
	}
	manifest := make(Manifest, len(file.Modules))
	for _, module := range file.Modules {
		module.Dir = strings.ReplaceAll(module.Dir, `\`, "/")
		manifest[module.Key] = module.InstalledModule
	}
	return manifest, nil
}
