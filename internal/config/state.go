package config

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// State is a prior state. Its values are secret: none may reach a message or a log.
type State struct {
	Instances []*StateInstance
}

// StateInstance is the current object of one resource instance.
type StateInstance struct {
	// Module is the path of module instances from the root.
	Module     []ModuleStep
	Kind       BlockKind
	Type, Name string
	// Key is a number, a string, or cty.NilVal without count and for_each.
	Key     cty.Value
	Tainted bool
	// Provider is the configuration that manages it, as in module.a.provider["…/aws"].west. The output
	// of `show -json` does not have it.
	Provider string
	// Attributes is a JSON object.
	Attributes []byte
	// Sensitive names the attributes that the state marks as a whole.
	Sensitive []string
}

// ModuleStep is one module instance in an address. Key is as in StateInstance.
type ModuleStep struct {
	Name string
	Key  cty.Value
}

// HoldsSecrets reports whether a file that the configuration reads is a variables file, or under any
// name a state, a plan or the output of `output -json`.
func HoldsSecrets(path string, content []byte) bool {
	has := func(key string) bool { return bytes.Contains(content, []byte(`"`+key+`"`)) }
	name := filepath.Base(path)
	return strings.Contains(name, ".tfvars") || strings.Contains(name, ".tfstate") ||
		has("lineage") && has("serial") || has("terraform_version") && has("format_version") || has("sensitive") && has("value")
}
