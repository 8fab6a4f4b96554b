package config

import "github.com/zclconf/go-cty/cty"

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
	// Attributes is a JSON object.
	Attributes []byte
}

// ModuleStep is one module instance in an address. Key is as in StateInstance.
type ModuleStep struct {
	Name string
	Key  cty.Value
}
