package dialect

// Rules holds the switches in which engines differ. Each names the recorded case that shows it.
// Where a flip lies between two measured releases, those between get the side that reports less.
type Rules struct {
	// Refinements lets an unknown value promise to be non-null, to have a prefix or to lie in a
	// range (templates, number-ranges).
	Refinements bool
	// PreciseTry lets try and can look at their result, not at all that it refers to (try-and-can).
	PreciseTry bool
	// ShortCircuit lets one side decide && and || (logical-operators).
	ShortCircuit bool
	// IndexKeepsType lets an index into an unknown object use the object's type, as an attribute
	// does. It came with HCL 2.24, which is newer than Terraform 1.12 (index-of-unknown-object).
	IndexKeepsType bool
	// InstanceDependsOn makes a depends_on that names one instance defer reads. Without it only a
	// data source's own entry for a resource does (data-deferred-by-depends-on, depends-on-an-instance).
	InstanceDependsOn bool
	// ImpliedModuleMove keeps a module's objects when it gains count (state-address-change).
	ImpliedModuleMove bool
	// SensitiveOutputs marks a child's sensitive output for its caller (sensitive-for-each).
	SensitiveOutputs bool
	// MarksSurvive carries marks through every conditional and through unknown values. Without it
	// a conditional keeps only those of the branch that it takes (sensitive-for-each).
	MarksSurvive bool
	// UndecidedConditionMarks marks a conditional whose condition is unknown, as every variable is
	// in the validation that precedes a plan (sensitive-condition).
	UndecidedConditionMarks bool
	// UnknownBeforeSensitive blames the unknown in a for_each that is both (sensitive-provider-attribute).
	UnknownBeforeSensitive bool
	// TypeBeforeUnknown blames the type of a for_each that is unknown too (for-each-list-of-unknowns).
	TypeBeforeUnknown bool
	// EphemeralCount accepts an ephemeral count (ephemeral-values).
	EphemeralCount bool
	// OutputTypes converts an output to its declared type (output-type-constraints).
	OutputTypes bool
	// Enabled is the lifecycle argument of that name (tofu-enabled).
	Enabled bool
	// UnknownImportValues lets an import's for_each have unknown values (import-for-each).
	UnknownImportValues bool
	// StrictImports refuses a null or sensitive for_each of an import, and a sensitive or ephemeral
	// id. It takes an empty id, and any expression as a key in to (import-for-each-null, import-id-sensitive).
	StrictImports bool
	// ImportExpressions lets the id of an import be more than a literal (import-id-null).
	ImportExpressions bool
	// ImportIdentity is the argument of that name (import-identity-unknown).
	ImportIdentity bool
	// SensitiveDynamic lets a dynamic block go over a sensitive collection (dynamic-for-each-sensitive).
	SensitiveDynamic bool
	// StaticValues works out variables and locals before the plan, for module sources and the backend (module-source-null).
	StaticValues bool
	// ProviderForEach lets a provider block have instances (provider-for-each-known).
	ProviderForEach bool
	// Actions are the blocks of that name (action-repetition).
	Actions bool
}

// Rules returns the engine's switches. Older releases get the oldest rules, newer ones the newest.
func (e Engine) Rules() Rules {
	return Rules{
		Refinements:             e.Since(6, 0),
		PreciseTry:              e.Since(6, 0),
		ShortCircuit:            e.Since(12, 10),
		IndexKeepsType:          e.Since(13, Never),
		InstanceDependsOn:       e.Since(7, Never),
		ImpliedModuleMove:       e.Since(Never, 10),
		SensitiveOutputs:        !e.Since(8, Never) || e.Since(13, 0),
		MarksSurvive:            e.Since(10, 11),
		UndecidedConditionMarks: e.Since(6, 0),
		UnknownBeforeSensitive:  e.Since(7, Never),
		TypeBeforeUnknown:       e.Since(Never, 9),
		EphemeralCount:          e.Product == OpenTofu,
		OutputTypes:             e.Since(15, Never),
		Enabled:                 e.Since(Never, 11),
		StrictImports:           e.Product == OpenTofu,
		ImportExpressions:       e.Since(6, 0),
		ImportIdentity:          e.Since(12, Never),
		SensitiveDynamic:        e.Since(8, 0),
		StaticValues:            e.Since(15, 8),
		ProviderForEach:         e.Since(Never, 9),
		Actions:                 e.Since(14, Never),
		UnknownImportValues:     e.Product == OpenTofu,
	}
}
