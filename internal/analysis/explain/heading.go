package explain

import (
	"fmt"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// whereAndWhat is a sentence with the failing block and the engine's name for the error, to search for.
func whereAndWhat(f *plan.Failure) string {
	name, place := heading(f), brief(f.Address())
	switch {
	case f.Problem == value.Cycle:
		return "" // the headline has both
	case name == "":
		return "The error is in " + place + "."
	}
	return fmt.Sprintf("The error is %q, in %s.", name, place)
}

// headings has the problems that every engine has one name for.
var headings = map[value.Problem]string{
	value.FailedValidation: "Invalid value for variable",
	value.SensitiveOutput:  "Output refers to sensitive values",
	value.PreventedDestroy: "Instance cannot be destroyed",
	value.MissingProvider:  "Provider configuration not present",
}

// heading returns what the engine prints after "Error:", or "" where that is not known.
func heading(f *plan.Failure) string {
	block := f.Site.Block
	switch {
	case f.Static:
		return "" // init refuses it, in words that differ with the engine
	case f.Problem == value.MissingKey && f.Site.Node.Module.ByAddress[indexed(f)] != nil:
		return "" // an instance key has errors of its own
	case f.Problem == value.MissingFile && f.Fault.Function == "file":
		return "Invalid function argument"
	case f.Fault != nil:
		return f.Fault.Heading
	case f.Problem == value.WrongType && block.Kind == config.InputVariable:
		return "Invalid value for input variable"
	case f.Problem == value.InvalidValue && !f.Site.Demand.Keys:
		return ""
	case f.Site.Demand.Keys && hasBadElement(f):
		return "Invalid for_each set argument"
	case f.Problem.IsAboutValue() && f.Site.Demand.Repeats:
		return "Invalid " + f.Site.Argument.Name + " argument"
	case f.Problem.IsAboutValue():
		return f.Site.Demand.Heading
	case f.Problem == value.MismatchedCall && f.Sink == block.Header:
		return "Missing required argument"
	case f.Problem == value.MismatchedCall:
		return "Unsupported argument"
	case f.Problem == value.FailedCondition && f.Site.Role == config.Postcondition:
		return "Resource postcondition failed"
	case f.Problem == value.FailedCondition && block.Kind != config.OutputValue:
		return "Resource precondition failed"
	case f.Problem == value.FailedCondition:
		return "Module output value precondition failed"
	}
	return headings[f.Problem]
}

// hasBadElement reports whether a set is refused for a null or a number in it.
func hasBadElement(f *plan.Failure) bool {
	return (f.Problem == value.NullValue || f.Problem == value.InvalidValue) &&
		f.Value != nil && f.Value.Shape() == value.Set && !f.Value.IsNull() && !f.Value.IsMarked()
}
