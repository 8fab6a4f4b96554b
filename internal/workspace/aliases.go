package workspace

import (
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// These names live in lower packages. Use them from there: this file is about to go.
type (
	// Root is unit.Root.
	Root = unit.Root
	// Options is unit.Options.
	Options = unit.Options
	// Inputs is unit.Inputs.
	Inputs = unit.Inputs
	// Value is unit.Value.
	Value = unit.Value
	// Setup is unit.Setup.
	Setup = unit.Setup
)

// SettingsFile is settings.FileName.
const SettingsFile = settings.FileName

// So do these.
var (
	IsConfigFile    = config.IsConfigFile
	IsVariablesFile = config.IsVariablesFile
	StartOf         = source.StartOf
	ParseSeverity   = settings.ParseSeverity
	Parallel        = parallel.For
	Recovering      = parallel.Recovering
)
