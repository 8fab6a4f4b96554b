package eval

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Outcome is what the plan makes of an argument in one module instance.
type Outcome struct {
	// Value is that of the argument.
	Value *value.Value
	// Inputs are those that decide the outcome.
	Inputs value.Inputs

	// Problem is empty if the plan accepts the argument.
	Problem value.Problem
	// Suspected means that there is a Problem at most for some inputs, as a replay must confirm.
	Suspected bool
	// Trail leads to the Problem, Sink is where the engine reports it, and Why elaborates on it.
	Trail *value.Trail
	Sink  hcl.Range
	Why   string

	// Fault is set if an expression cannot be evaluated, as against a value that the argument cannot take.
	Fault *value.Fault
	// Gap is set if the argument was not analysed, or not for all inputs.
	Gap *value.Gap
	// VersionDependent means that another engine may come to another outcome.
	VersionDependent bool
	// Costly means that some declaration which it needs takes over CostlySteps.
	Costly bool
	// NotReached means that the plan would refuse the argument if it got to it.
	NotReached bool
	// Static means that the value is needed before the plan, and so is refused before any other.
	Static bool

	// Key is that of the block's instance, and Existence is that of the instance where it is in
	// doubt. A count, for_each or enabled has neither.
	Key       string
	Existence *value.Value
}

// Fails reports whether the plan certainly refuses the argument.
func (o *Outcome) Fails() bool { return o.Problem != "" && !o.Suspected }

// Exact reports whether the instances of an accepted argument can be listed.
func (o *Outcome) Exact() bool {
	switch v := o.Value; {
	case v.Kind != value.Known && v.Kind != value.Composite:
		return false
	case v.Shape().Sequence():
		return !v.InexactType && (v.Shape() != value.Set || !v.MayHave(value.OpaquePart))
	}
	return true
}

// RepetitionArgument returns the block's count, for_each or enabled, or nil.
func (e *Evaluator) RepetitionArgument(block *config.Block) *hclsyntax.Attribute {
	switch {
	case block.Count != nil:
		return block.Count
	case block.ForEach != nil:
		return block.ForEach
	case e.Rules.Enabled:
		return block.Enabled
	}
	return nil
}

// judge decides on an argument from the outcomes of the forms that it can take.
func (in *Instance) judge(block *config.Block, v *value.Value) *Outcome {
	return Combine(v, func(form *value.Value) *Outcome { return in.judgeForm(block, form) })
}

// Combine judges each arm of a value. A refusal of only some of them is a suspicion.
func Combine(v *value.Value, judgeForm func(*value.Value) *Outcome) *Outcome {
	if v.Kind != value.OneOf {
		outcome := judgeForm(v)
		outcome.Value, outcome.Inputs = v, v.Inputs.Union(outcome.Inputs)
		return outcome
	}
	outcome := &Outcome{Value: v, Inputs: v.Inputs}
	for i, form := range v.Arms() {
		one := judgeForm(form)
		outcome.Inputs = outcome.Inputs.Union(one.Inputs)
		outcome.VersionDependent = outcome.VersionDependent || one.VersionDependent
		outcome.Suspected = outcome.Suspected || one.Suspected || i > 0 && one.Problem != outcome.Problem
		if outcome.Gap == nil {
			outcome.Gap = one.Gap
		}
		if outcome.Problem == "" || one.Problem == value.UnknownValue && outcome.Problem != value.UnknownValue {
			outcome.Problem, outcome.Trail, outcome.Sink, outcome.Why = one.Problem, one.Trail, one.Sink, one.Why
			outcome.Fault = one.Fault
		}
	}
	if outcome.Suspected && (outcome.Problem == value.InvalidValue || !outcome.Problem.IsAboutValue()) {
		outcome.Problem, outcome.Suspected = "", false // a wrong input is the user's to avoid
	}
	return outcome
}

func (in *Instance) judgeForm(block *config.Block, v *value.Value) *Outcome {
	argument := in.ev.RepetitionArgument(block)
	var outcome *Outcome
	switch {
	case v.Kind == value.Failed && v.Fault().Problem != value.Possible:
		return Broken(v)
	case v.Kind == value.Failed || v.Kind == value.Unsure:
		return &Outcome{Gap: v.AsUnsure().Gap()}
	case argument == block.ForEach:
		outcome = in.judgeForEach(v, block.Kind == config.Import)
	case argument == block.Count:
		outcome = in.judgeCount(v)
	default:
		outcome = JudgeScalar(v, cty.Bool, "it is not true or false")
		if outcome.Problem == "" && v.Is(value.Sensitive|value.Ephemeral) {
			outcome = Refuse(value.InvalidValue, v, "it is sensitive or ephemeral")
		}
	}
	outcome.Sink = argument.Expr.Range()
	return outcome
}

// Broken is the outcome of an expression that cannot be evaluated.
func Broken(failed *value.Value) *Outcome {
	fault := failed.Fault()
	return &Outcome{Problem: fault.Problem, Trail: failed.Trail, Inputs: failed.Inputs, Sink: fault.Range, Why: fault.Why, Fault: fault}
}

// Refuse is the outcome of a value that has a problem. The reason may be empty.
func Refuse(problem value.Problem, cause *value.Value, why string) *Outcome {
	return &Outcome{Problem: problem, Trail: cause.Trail, Why: why}
}

// JudgeScalar demands a known value of a primitive type that is not null.
func JudgeScalar(v *value.Value, ty cty.Type, wrongType string) *Outcome {
	_, err := convert.Convert(v.Unmarked(), ty)
	switch {
	case err != nil || v.Shape() != value.Scalar:
		return Refuse(value.InvalidValue, v, wrongType)
	case v.IsNull():
		return Refuse(value.NullValue, v, "")
	case v.Kind == value.Unknown:
		return Refuse(value.UnknownValue, v, "")
	}
	return &Outcome{}
}

func (in *Instance) judgeCount(v *value.Value) *Outcome {
	if v.Is(value.Ephemeral) && !in.ev.Rules.EphemeralCount {
		return Refuse(value.InvalidValue, v, "it is ephemeral, so it may differ between plan and apply")
	}
	outcome := JudgeScalar(v, cty.Number, "it is not a number")
	if outcome.Problem != "" || v.Kind != value.Known {
		return outcome
	}
	switch n, whole := value.WholeNumber(v.Unmarked()); {
	case !whole:
		return Refuse(value.InvalidValue, v, "it is not a whole number")
	case n < 0:
		return Refuse(value.InvalidValue, v, "it is negative")
	}
	return outcome
}

func (in *Instance) judgeForEach(v *value.Value, importing bool) *Outcome {
	wrongType := in.wrongForEachType(v, importing)
	var unknown *Outcome
	switch {
	case v.Kind == value.Unknown:
		unknown = Refuse(value.UnknownValue, v, "")
	case v.Shape() == value.Set || importing && !in.ev.Rules.UnknownImportValues:
		unknown = JudgeWhole(v)
	default:
		unknown = &Outcome{}
	}
	lenient := importing && !in.ev.Rules.StrictImports
	switch {
	case lenient && v.IsNull():
		return &Outcome{}
	case unknown.Fails() && in.ev.Rules.UnknownBeforeSensitive && in.ev.Phase != Validation:
		return unknown
	case v.Is(value.Sensitive) && !lenient:
		return Refuse(value.SensitiveValue, v, "")
	case v.Is(value.Ephemeral):
		return Refuse(value.InvalidValue, v, "it is ephemeral, so it may differ between plan and apply")
	case v.IsNull():
		return Refuse(value.NullValue, v, "")
	case wrongType != "" && (!unknown.Fails() || in.ev.Rules.TypeBeforeUnknown || in.ev.Phase == Validation && in.ev.Rules.UnknownBeforeSensitive && v.Shape() != value.Set):
		return Refuse(value.InvalidValue, v, wrongType)
	case v.InexactType && v.Shape().Sequence() && v.Shape() != value.Set && !importing && unknown.Problem == "":
		if v.MayHave(value.MayBeUnknown) {
			return &Outcome{Gap: &value.Gap{Reason: value.UnknownType, Why: "It may be a list or a set, and may hold unknown elements."}}
		}
	case unknown.Problem == "" && v.Shape() == value.Set && !lenient:
		if null := value.FindNull(v); null != nil {
			return Refuse(value.NullValue, null, "the set holds a null")
		}
	}
	return unknown
}

// JudgeWhole judges a collection that must be wholly known.
func JudgeWhole(v *value.Value) *Outcome {
	survey := value.Examine(v)
	outcome := &Outcome{}
	switch unknown := cmp.Or(survey.Unknown, certainUnknown(v)); {
	case unknown != nil:
		outcome = Refuse(value.UnknownValue, unknown, "")
	case survey.Suspect != nil:
		outcome = Refuse(value.UnknownValue, survey.Suspect, "")
		outcome.Suspected = true
	case survey.Unsure != nil:
		outcome.Gap = survey.Unsure.Gap()
	}
	outcome.Inputs = survey.Inputs
	return outcome
}

// wrongForEachType says what is wrong with the type of a for_each, or returns "".
func (in *Instance) wrongForEachType(v *value.Value, importing bool) string {
	switch shape := v.Shape(); {
	case v.InexactType && shape != value.Scalar || shape.Keyed() || importing && shape.Sequence():
	case shape == value.Set:
		element := v.ElementType()
		empty := v.Kind == value.Known && !v.IsNull() && v.Unmarked().LengthInt() == 0
		typed := element != cty.DynamicPseudoType || !v.MayHave(value.NotWhollyKnown|value.OpaquePart) && !in.ev.Rules.TypeBeforeUnknown
		if element != cty.String && typed && !empty && !v.IsOpen() && v.Kind != value.Unknown {
			return fmt.Sprintf("it is a set of %s values, and only strings can be keys", element.FriendlyName())
		}
	case shape.Sequence():
		return "it is a list, not a map or a set of strings"
	case v.Type() != cty.DynamicPseudoType:
		return fmt.Sprintf("it is a %s, not a map or a set of strings", v.Type().FriendlyName())
	}
	return ""
}

// Repeats reports whether an outcome adds nothing to an earlier one of the same argument.
func (o *Outcome) Repeats(earlier *Outcome) bool {
	isCertain := earlier.Fails() && earlier.Existence == nil
	return earlier.Sink == o.Sink && earlier.Problem == o.Problem && (isCertain || o.Suspected && earlier.Suspected)
}
