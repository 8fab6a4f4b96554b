package remark

// The kinds.
const (
	// Errors that the engine raises in an expression.

	NullAttribute Kind = iota
	ListAttribute
	NullIndexed
	NullIndex
	IndexType
	NotIndexable
	MergedNull
	NoSuchElement
	NullSplat
	WrongArguments
	NullArgument
	IncompleteDynamic
	DynamicNeedsCollection
	DuplicateKey
	ConvertNeedsType
	NullExpanded
	NotExpandable
	BranchTypes
	WrongType
	MalformedDocument
	AtLine
	OperandIsNull
	OperandType
	AbsentInput
	NullLoop
	LoopNeedsCollection
	TemplateLacksVariable
	NeedsTwoArguments
	NullTemplateArgument
	InTemplate
	NoTemplateFile
	TemplateFails
	TryNeedsArgument
	TryFails
	CanNeedsOneArgument
	NotNullable

	// What an error or a gap is about.

	TheCondition
	AKey
	TheFilter
	TemplatePart
	TheTemplate
	AnExpression
	DecodedText
	GivenValue
	VarFlag

	// Why the engine refuses the value of an argument.

	NotBool
	Marked
	IsEphemeral
	NotNumber
	NotWhole
	Negative
	NullInSet
	SetOfOthers
	IsList
	IsScalar
	NotCollection
	NoBlocksFromMarked
	EphemeralBlocks
	NeedsValue
	NotStringOrNumber
	WouldBeShown
	IsEmpty
	NotForProvider
	RecordedPlainly

	// Why a value was not analysed.

	IndexOfVague
	VagueArgument
	VagueValue
	VagueComparison
	RandomComparison
	ListOrSet
	NoSuchFunction
	ExpandedArgument
	Blocked
	Cycle
	Cancelled
	Broken
	PerhapsDeclared
	BrokenTemplate
	Undeclared
	AllAttributes
	NestedBlocks
	Unmeasured
	ModuleMissing
	ModuleCycle
	UnreadableTemplate
	RequiredVariable
	OtherError
	Validated
	Malformed
	TooManyForms
	NotReproduced
	SketchTooWide
	SketchOfUnknown
	Unreadable
	OverLimit

	// The analyser's limits, each told inside OverLimit.

	FunctionLimit
	ModuleInstances
	BlockInstances
	AllInstances
	Steps
	LoopSteps
	ReferenceDepth
	ValueSize
	CallDepth
	Modules

	// What happens at a step of a value's way.

	BlocksUnknown
	ReadHasUnknown
	ReadNamesResource
	ReadWaits
	ReadInsideCall
	ReadHasCondition
	WaitsToo
	DestroyedInState
	DestroyedInBase
	Disabled
	Ephemeral
	SensitiveOutput
	EphemeralOutput
	SensitiveVariable
	EphemeralVariable
	SensitiveInState
	SensitiveInSchema
	SensitiveCall
	Applying
	WhollyUnknown
	WorkedOutFromSetting
	WorkedOut
	PerhapsNew
	NewSinceBase
	Readdressed
	AnotherKey
	Updated
	Altered
	Replaced

	// Why the plan changes an object.

	Tainted
	Triggered
	ArgumentUnknown
	ImportedWithout
	Edited
	IsUnknown
	IsPlanTime
	DependsOnPlanTime
	HasAnotherType
	MayDiffer
	Differs
	DiffersInSensitivity

	// Assumptions that a value rests on.

	MayComeOutSame
	ChangeOutOfSight
	MaySeeNoDifference
	IgnoredBefore
	NoSchema
	InstancesUntold
	UpdateOrReplacement
	MayKeep
	BaseUntold
	UnknownWith
	MayFillIn

	// Kinds is their number.
	Kinds
)
