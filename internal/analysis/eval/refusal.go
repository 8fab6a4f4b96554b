package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
)

// refusal explains an operation's error.
func (s *Scope) refusal(op *operation, args []*value.Value, survey *value.Survey, err error) *value.Value {
	at, name := op.step.At, op.step.Name
	if limit, ok := errors.AsType[funcs.LimitError](err); ok {
		return value.NewUnsure(s.ev.World.limit(at.Range(), fmt.Sprintf("%s() needs more than %d %s", name, limit.Most, limit.What)))
	}
	switch {
	case errors.Is(err, funcs.ErrTooLarge):
		return s.ev.tooLarge(at)
	case errors.Is(err, funcs.ErrOutOfSight):
		s.ev.mayFail++
		return s.ev.builtIn(value.Fixed, name+"()", at, cty.DynamicPseudoType).WithInputs(survey.Inputs)
	case funcs.DocumentFormat(name) != "" && len(args) == 1 && args[0].IsKnown(cty.String):
		return malformed(at, name, args[0], err)
	}
	heading, ofArgument := "", ""
	if op.step.Kind == value.Function {
		name, heading, ofArgument = name+"()", badCall, badArgument
	}
	if op.step.Name == "transpose" {
		heading = "" // some engines blame its argument, and others the call
	}
	blamed := args
	if argument, ok := errors.AsType[function.ArgError](err); ok && argument.Index < min(len(args), len(op.operands)) {
		blamed, at = args[argument.Index:argument.Index+1], op.operands[argument.Index]
		heading = ofArgument
	}
	if null := value.FindNull(blamed...); null != nil && (slices.ContainsFunc(blamed, (*value.Value).IsNull) || op.passesWithoutNulls(args)) {
		return nullFailure(null, at, heading, name+" cannot take null")
	}
	if _, panicked := errors.AsType[function.PanicError](err); panicked || survey.InexactType {
		return value.UnsureAt(at, value.UnknownType, "The type of an argument of "+name+" is not known.")
	}
	problem, why := value.FailedFunction, name+" refuses its arguments"
	if op.step.Kind != value.Function {
		problem, why = value.WrongType, name+" cannot take these values"
	}
	if _, isHCL := errors.AsType[hcl.Diagnostics](err); !isHCL && survey.Marks == 0 { // the text may quote an argument
		why += ": " + strings.TrimSuffix(err.Error(), ".")
	}
	failed := failure(at, problem, heading, why).WithInputs(survey.Inputs)
	if len(blamed) == 1 {
		return failed.WithTrail(blamed[0].Trail)
	}
	return failed
}

// passesWithoutNulls reports whether the nulls inside the arguments are what an operation refuses,
// as in join(",", [null]) but not in lookup({ a = null }, "b").
func (op *operation) passesWithoutNulls(args []*value.Value) bool {
	views := make([]cty.Value, len(args))
	for i, arg := range args {
		view, _ := arg.View().UnmarkDeep()
		views[i], _ = cty.Transform(view, func(_ cty.Path, part cty.Value) (cty.Value, error) {
			if !part.IsNull() {
				return part, nil
			}
			if standIn, err := convert.Convert(cty.StringVal("1"), part.Type()); err == nil && part.Type() != cty.DynamicPseudoType {
				return standIn, nil
			}
			return cty.UnknownVal(part.Type()), nil
		})
	}
	_, err := op.run(views)
	return err == nil
}
