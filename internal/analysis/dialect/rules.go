package dialect

// Rules holds the switches in which engines differ. Each has a case of its name in testdata, which a
// test plans on every release that can be installed.
//
// Terraform 1.4, 1.6, 1.12 and 1.16 and OpenTofu 1.6 to 1.8, 1.10, 1.12 and 1.13 are not measured. They
// follow their changelogs and the HCL that they bundle, and otherwise get the side that reports less.
type Rules struct {
	// Refinements lets an unknown value promise to be non-null, to have a prefix or to lie in a
	// range.
	Refinements bool
	// PreciseTry lets try and can look at their result, not at all that it refers to.
	PreciseTry bool
	// ShortCircuit lets one side decide && and ||.
	ShortCircuit bool
	// IndexKeepsType lets an index into an unknown object use the object's type, as an attribute
	// does. It came with HCL 2.24, which is newer than Terraform 1.12.
	IndexKeepsType bool
	// InstanceDependsOn makes a depends_on that names one instance defer reads. Without it only a
	// data source's own entry for a resource does.
	InstanceDependsOn bool
	// ImpliedModuleMove keeps a module's objects when it gains count.
	ImpliedModuleMove bool
	// SensitiveOutputs marks a child's sensitive output for its caller.
	SensitiveOutputs bool
	// MarksSurvive carries marks through every conditional and through unknown values. Without it
	// a conditional keeps only those of the branch that it takes.
	MarksSurvive bool
	// UndecidedConditionMarks marks a conditional whose condition is unknown, as every variable is
	// in the validation that precedes a plan.
	UndecidedConditionMarks bool
	// UnknownBeforeSensitive blames the unknown in a for_each that is both.
	UnknownBeforeSensitive bool
	// TypeBeforeUnknown blames the type of a for_each that is unknown too.
	TypeBeforeUnknown bool
	// EphemeralCount accepts an ephemeral count.
	EphemeralCount bool
	// OutputTypes converts an output to its declared type.
	OutputTypes bool
	// Enabled is the lifecycle argument of that name.
	Enabled bool
	// UnknownImportValues lets an import's for_each have unknown values.
	UnknownImportValues bool
	// StrictImports refuses a null or sensitive for_each of an import, and a sensitive or ephemeral
	// id. It takes an empty id, and any expression as a key in to.
	StrictImports bool
	// ImportExpressions lets the id of an import be more than a literal.
	ImportExpressions bool
	// ImportIdentity is the argument of that name.
	ImportIdentity bool
	// SensitiveDynamic lets a dynamic block go over a sensitive collection.
	SensitiveDynamic bool
	// StaticValues works out variables and locals before the plan, for module sources and the backend.
	StaticValues bool
	// ProviderForEach lets a provider block have instances.
	ProviderForEach bool
	// Actions are the blocks of that name.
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
		TypeBeforeUnknown:       e.Since(Never, 10),
		EphemeralCount:          e.Product == OpenTofu && !e.Since(Never, 12),
		OutputTypes:             e.Since(15, Never),
		Enabled:                 e.Since(Never, 11),
		StrictImports:           e.Product == OpenTofu,
		ImportExpressions:       e.Since(6, 0),
		ImportIdentity:          e.Since(12, 12),
		SensitiveDynamic:        e.Since(10, 0),
		StaticValues:            e.Since(15, 8),
		ProviderForEach:         e.Since(Never, 9),
		Actions:                 e.Since(14, Never),
		UnknownImportValues:     e.Product == OpenTofu,
	}
}
