package eval

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// operation is anything that cty can decide once its operands are evaluated.
type operation struct {
	// step is recorded on the way of whatever the operation leaves unknown.
	step value.Step
	// operands locates each argument, for the error that a null causes.
	operands []hclsyntax.Expression
	run      func([]cty.Value) (cty.Value, error)
	// strict reports whether an unknown anywhere in the arguments makes the result unknown,
	// whatever the values of the opaque ones are. It may be nil.
	strict func(args []*value.Value, result cty.Type) bool
	// isInexact reports whether the engine may know more of an unknown result than we do. It may be nil.
	isInexact func(args []*value.Value, survey *value.Survey) bool
	// failed is the type of the result after an error, which a conditional still unifies.
	failed cty.Type
	// plain promises that nothing inside a result is unknown or marked, which spares a walk over it.
	plain bool
}

// maxCombinations bounds the forms of an operation's arguments that are tried one by one.
const maxCombinations = 24

// distribute calls f for each combination of the arguments' arms. If an argument has failed, that is the
// result.
func distribute(args []*value.Value, f func([]*value.Value) *value.Value) *value.Value {
	combinations, first := 1, -1
	for i, arg := range args {
		switch arg.Kind {
		case value.Failed:
			return arg.WithView(cty.DynamicVal)
		case value.OneOf:
			combinations = min(combinations*arg.Forms(), maxCombinations+1)
			if first < 0 {
				first = i
			}
		}
	}
	switch {
	case first < 0:
		return f(args)
	case combinations > maxCombinations:
		return pessimistic(args, f)
	}
	return args[first].Each(func(arm *value.Value) *value.Value {
		chosen := append([]*value.Value(nil), args...)
		chosen[first] = arm
		return distribute(chosen, f)
	})
}

// pessimistic is for arguments with too many arms to try: the result is opaque, or what their worst arms give.
func pessimistic(args []*value.Value, f func([]*value.Value) *value.Value) *value.Value {
	survey := value.Examine(args...)
	worst := make([]*value.Value, len(args))
	for i, arg := range args {
		worst[i] = arg.Worst()
	}
	result := distribute(worst, f)
	ty := result.Type()
	if !ty.IsPrimitiveType() && !ty.IsCollectionType() {
		ty = cty.DynamicPseudoType
	}
	arms := []*value.Value{result, value.NewOpaque(ty, survey.Inputs).WithMarks(survey.Marks & value.Private)}
	if survey.Unsure != nil {
		arms = append(arms, survey.Unsure)
	}
	return value.Join(survey.Inputs, arms...)
}

// apply lets cty decide an operation, and then says of each part that cty left unknown whether it
// is truly unknown, or opaque.
func (s *Scope) apply(op *operation, args []*value.Value) *value.Value {
	v := distribute(args, func(args []*value.Value) *value.Value { return s.decide(op, args) })
	if v.Kind == value.Failed && op.failed != cty.NilType {
		return v.WithView(cty.UnknownVal(op.failed))
	}
	return v
}

func (s *Scope) decide(op *operation, args []*value.Value) *value.Value {
	size := 0
	for _, arg := range args {
		size += arg.Size()
	}
	if gap := s.ev.Spend(1+size/2, op.step.At); gap != nil {
		return value.NewUnsure(gap)
	}
	survey := value.Examine(args...)
	views := make([]cty.Value, len(args))
	for i, arg := range args {
		views[i] = arg.View()
	}
	if survey.HidesParts() {
		s.ev.mayFail++
	}
	if survey.Opaque && op.step.Kind != value.Template {
		for _, arg := range hinted(args...) {
			survey.Inputs = survey.Inputs.Union(arg.Inputs)
		}
	}
	result, err := op.run(views)
	if err != nil {
		return s.refusal(op, args, survey, err)
	}

	if op.plain && !result.IsMarked() && result.IsKnown() && !result.IsNull() {
		return value.Of(result).WithMarks(survey.Marks & value.Private).WithInputs(survey.Inputs)
	}

	strict := survey.Unknown != nil && survey.HidesParts() && op.strict != nil && op.strict(args, result.Type())
	if survey.Choice && !strict && !result.IsWhollyKnown() {
		return pessimistic(args, func(args []*value.Value) *value.Value { return s.decide(op, args) })
	}
	inexact := op.isInexact != nil && op.isInexact(args, survey)
	v := value.FromView(result, !survey.HidesParts(), func(view cty.Value) *value.Value {
		leaf := s.label(view, op, survey, strict, inexact)
		if op.step.Name == "coalesce" && result.IsKnown() && leaf.Kind == value.Unknown && survey.Unknown != nil {
			return leaf.WithTrail(survey.Unknown.Trail) // the collection only passed through
		}
		return leaf
	})
	switch {
	case survey.Marked != nil && v.Kind != value.Unknown && v.Kind != value.OneOf:
		v = v.WithTrail(survey.Marked.Trail.Then(op.step))
	case survey.Null != nil && v.Kind == value.Known && (v.IsNull() || v.Shape() != value.Scalar):
		v = v.WithTrail(survey.Null.Trail) // the null may still be in there
	case v.IsNull():
		v = v.Via(s.in.Step(value.Null, op.step.At, op.step.Name))
	}
	if survey.InexactType && slices.ContainsFunc(args, isSchemaless) {
		v = v.WithoutSchema()
	}
	return v.WithMarks(survey.Marks & value.Private).WithInputs(survey.Inputs)
}

func isSchemaless(v *value.Value) bool { return v.MayHave(value.SchemalessObject) }

// label decides whether a part that cty left unknown is unknown to the engine too, or only opaque to us.
func (s *Scope) label(view cty.Value, op *operation, survey *value.Survey, strict, inexact bool) *value.Value {
	opaque := value.NewRefinedOpaque(view, survey.Inputs)
	switch {
	case survey.Unsure != nil && !strict:
		return survey.Unsure.WithView(cty.UnknownVal(view.Type()))
	case survey.Unknown == nil && survey.Opaque:
		return opaque
	}
	var trail *value.Trail // stays empty where a function makes an unknown of an untyped null
	if cause := cmp.Or(survey.Unknown, survey.Null); cause != nil {
		trail = cause.Trail
	}
	unknown := value.NewUnknown(view, trail.Then(op.step))
	if !s.ev.Rules.Refinements {
		unknown = unknown.WithView(cty.UnknownVal(view.Type()))
	}
	switch {
	case survey.Opaque && !strict:
		return value.Join(survey.Inputs, unknown, opaque)
	case inexact && view.Type() == cty.Bool:
		return suspect(unknown, survey.Inputs)
	case inexact || (survey.InexactType || survey.HidesParts()) && view.Type().HasDynamicTypes():
		return unknown.WithInexactType()
	}
	return unknown
}

// suspect is an unknown that the engine may know after all, as only a replay can tell.
func suspect(unknown *value.Value, inputs value.Inputs) *value.Value {
	return value.Join(inputs, unknown, value.NewOpaque(unknown.Type(), inputs))
}
