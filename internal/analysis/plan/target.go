package plan

import (
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// Target is one folder to analyse, with all that a plan there would see.
type Target struct {
	Module *config.Module
	// Calls, if set, returns the tree of its calls, which the environments of a root share.
	Calls func() *graph.Node
	// Shared, if set, has the values that they have in common. It belongs to that tree.
	Shared *eval.Shared
	// Reusable means that the folder is a module with no caller in sight, not a root.
	Reusable bool
	// Terragrunt means that the folder is planned through a unit.
	Terragrunt bool
	// IsExample means that the root only shows or tests a reusable module.
	IsExample bool
	// HiddenInputs means that something out of sight, such as Terragrunt, may set any variable.
	HiddenInputs bool
	// Values sets root variables; a later entry wins.
	Values []config.Assignment
	// Layers has what the root's other var files set. They may be passed to the same plan, so a failure
	// is an error only if it holds whatever they add.
	Layers *Layers
	// OtherParts has what is set by files that plainly belong to the same plan. A failure that they can
	// prevent is not reported.
	OtherParts *Layers
	// OnlyReached leaves out the modules that have no instances, because another environment covers them.
	OnlyReached bool

	Engine dialect.Engine
	// OlderEngines lists the older releases that may run this root too, oldest first.
	OlderEngines []dialect.Engine
	// Workspace is the selected workspace, or empty when it is out of sight.
	Workspace string

	// State is nil when there is none in sight.
	State *config.State
	// RemoteState means that a state may exist out of sight.
	RemoteState bool
	// FirstApply makes errors of what fails when nothing exists yet.
	FirstApply bool

	// Base is nil without a base revision. Two targets of a root with one BaseID have the same base.
	Base   Base
	BaseID string

	// NullableInputs turns the nullable-input hint on.
	NullableInputs bool

	// Brief leaves out the words about the sites that pass, for a caller who only counts them.
	Brief bool

	// ReadLock may be nil. Only a whole analysis calls it.
	ReadLock func() LockFile

	// Documents saves decoding the same text for each environment. It may be nil.
	Documents *eval.Documents

	Providers provider.Catalog
	Sources   Sources
}

// Base is the revision that a change starts from.
type Base interface {
	// Name is how messages refer to it, such as origin/main.
	Name() string
	// Target returns the root as that revision has it, or nil if it has no such root. It is asked
	// only when needed.
	Target() *Target
}

// BaseIsApplied reports whether the base says what exists: a state is out of sight, and nothing outranks it.
func (t *Target) BaseIsApplied() bool {
	return t.Base != nil && t.RemoteState && t.State == nil && !t.FirstApply
}

// LockFile is what is known of a root's dependency lock file.
type LockFile struct {
	// Lock is nil when there is no lock file or it could not be read.
	Lock *config.Lock
	// LockIgnored means that git ignores the root's lock file. It is not asked of an example.
	LockIgnored bool
	// IsExampleOfModule means that the root only shows or tests a reusable module.
	IsExampleOfModule bool
}

// Sources is the analyser's only way to the outside: one consistent view of the files.
type Sources interface {
	eval.Sources
	// Editable reports whether the file is the user's own, and not part of a downloaded module.
	Editable(path string) bool
	// MayAppear reports whether a pipeline may have a file that is missing here, as when git ignores it.
	// It may run git, so ask only about a file that a plan needs.
	MayAppear(path string) bool
}

// Layers is what the other var files of a root may set, if a pipeline passes several at once.
type Layers struct {
	Variables map[string]bool
	// Any means that one of them cannot be read.
	Any bool
}

func (l *Layers) maySet(variable string) bool { return l != nil && (l.Any || l.Variables[variable]) }
