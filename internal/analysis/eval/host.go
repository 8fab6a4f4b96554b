package eval

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Host is a language that shares Terraform's expressions, such as Terragrunt's.
type Host interface {
	// Name returns what a name other than local stands for.
	Name(root string) *value.Value
	// Has reports whether a function is the host's. Call gets one form of each argument.
	Has(function string) bool
	Call(function string, args []*value.Value) *value.Value
}

// NewHosted returns the evaluator of a host's file, given as a module that has only locals.
func NewHosted(module *config.Module, sources Sources, host Host) *Instance {
	w := NewWorld(context.Background(), graph.NewRoot(module, sources), sources, nil, "")
	w.host = host
	return w.Evaluate(Scenario{Engine: dialect.Newest(dialect.Terraform)}).Root
}

// assigned notes where a value that has no expression is given, if that is in a file.
func (in *Instance) assigned(assignment config.Assignment, v *value.Value) *value.Value {
	if assignment.Private {
		v = v.WithMarks(value.Private)
	}
	if assignment.NameRange.Filename == "" {
		return v
	}
	return v.Via(in.Step(value.Assigned, value.Span(assignment.NameRange), assignment.Name))
}

// given converts a value from Terragrunt. Its unknown parts are those that we cannot see, so they become
// opaque.
func (in *Instance) given(view cty.Value, input *value.Input) *value.Value {
	if !view.IsKnown() {
		return in.ev.valueOf(input)
	}
	if view.IsWhollyKnown() {
		return value.Of(view)
	}
	var keys []string
	var elements []*value.Value
	shape := value.ShapeOf(view.Type())
	for key, element := range view.Elements() {
		if shape.Keyed() {
			keys = append(keys, key.AsString())
		}
		elements = append(elements, in.given(element, in.ev.World.PartOf(input, key)))
	}
	return value.NewKeyed(shape, keys, elements)
}
