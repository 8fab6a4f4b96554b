package planlog

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/workspace"
)

// This file matches the errors that are not about an unknown, null or sensitive value.

// problems has the summaries of the errors that the engines do not put at the failing expression,
// but at a block, at the value that a caller gives, or nowhere.
var problems = map[string]value.Problem{
	"Invalid value for variable":            value.FailedValidation,
	"Invalid value for input variable":      value.WrongType,
	"Missing required argument":             value.MismatchedCall,
	"Output refers to sensitive values":     value.SensitiveOutput,
	"Instance cannot be destroyed":          value.PreventedDestroy,
	"Resource instance cannot be destroyed": value.PreventedDestroy,
	"Provider configuration not present":    value.MissingProvider,

	"Cycle":                        value.Cycle,
	"Self-referencing local value": value.Cycle,
	"Self-referential block":       value.Cycle,

	"Moved object still exists":                      value.WrongTarget,
	"Configuration for import target does not exist": value.WrongTarget,
	"Import block target does not exist":             value.WrongTarget,
	"Cannot import to non-existent resource address": value.WrongTarget,
}

func isOtherError(finding diag.Finding) bool {
	return finding.FailsPlan() && !finding.Problem.IsAboutValue()
}

// placesOf lists the places on the way of a finding's value, any of which an engine may blame.
func placesOf(finding diag.Finding) []hcl.Range {
	places := []hcl.Range{finding.Sink, finding.Site, finding.Range}
	for _, step := range finding.Trace {
		places = append(places, step.Range)
	}
	return places
}

func (e Error) fitsOtherError(view *openFiles, finding diag.Finding) fit {
	isAt := func(place hcl.Range) bool {
		return e.isInFile(finding.Root, finding.Address, place.Filename) && e.isAt(view, place)
	}
	problem, isPlacedElsewhere := problems[e.Summary]
	switch {
	case !isPlacedElsewhere && finding.Site.Overlaps(finding.Sink) && e.namesBlock():
		return e.fitsSite(view, finding.Root, finding.Address, finding.Sink)
	case !isPlacedElsewhere && isAt(finding.Sink):
		return exactFit
	case problem != finding.Problem:
		return noFit
	case e.File == "" && strings.Contains(workspace.WithoutKeys(e.detail), finding.Block):
		return exactFit
	case e.File == "":
		return nearFit
	case slices.ContainsFunc(placesOf(finding), isAt), e.block == finding.Block:
		return exactFit
	case e.isInBlock(finding.Address) && e.isInFile(finding.Root, finding.Address, finding.Site.Filename):
		return exactFit
	}
	return noFit
}

// namesBlock reports whether the error says which block it is in, as one in a locals block does not.
func (e Error) namesBlock() bool { return strings.Contains(e.block, ".") }
