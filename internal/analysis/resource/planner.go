// Package resource says what a plan does with each resource instance (create, update, replace, or
// read during apply), and so which of its attributes are known.
package resource

import (
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Options is what a plan knows beyond the configuration.
type Options struct {
	Providers provider.Catalog
	// State or Base says what exists. With neither, nothing does.
	State *config.State
	Base  *Base
	// NoImports creates what import blocks would bring in.
	NoImports bool
	// CallerUnseen means that a caller whom we cannot see configures the providers.
	CallerUnseen bool
	// Identify, if set, gives every new object the id or ARN that it will have after apply. All else
	// that providers compute is then opaque.
	Identify func(address string) string
}

// planner plans the resources of one evaluation, on demand.
type planner struct {
	Options
	ev *eval.Evaluator
	// applied is set in a base revision, where every object exists and nothing is pending.
	applied bool

	objects map[*eval.Expansion][]*object
	// waiting has why each data source waits for its dependencies, and pending the changes that such
	// reads have asked about.
	waiting map[*eval.Expansion]*value.Value
	pending map[pendingKey]*value.Value

	// These say what exists, once existing has been asked.
	prior     prior.Prior
	groups    *prior.Groups
	inventory *prior.Inventory
	base      *eval.Evaluator
}

// Planner returns the Resources of a scenario.
func Planner(options Options) func(*eval.Evaluator) eval.Resources {
	return func(e *eval.Evaluator) eval.Resources {
		return &planner{
			Options: options, ev: e, applied: e.Phase == eval.Applied, objects: map[*eval.Expansion][]*object{},
			waiting: map[*eval.Expansion]*value.Value{}, pending: map[pendingKey]*value.Value{},
		}
	}
}

func plannerOf(e *eval.Evaluator) *planner { return e.Objects().(*planner) }

// Object implements eval.Resources.
func (p *planner) Object(x *eval.Expansion, i int) *value.Value { return p.object(x, i).value() }

func (p *planner) object(x *eval.Expansion, i int) *object {
	objects := p.objects[x]
	if objects == nil {
		objects = make([]*object, x.Len())
		p.objects[x] = objects
	}
	if objects[i] == nil {
		o := &object{planner: p, in: x.In, scope: x.Scope(i), made: x, position: i, block: x.Block}
		o.schema = p.Providers.Schema(o.providerAddress(), ModeOf(x.Block), x.Block.Type)
		objects[i] = o
	}
	return objects[i]
}

// objectsOf returns the instances of a resource or data source.
func objectsOf(in *eval.Instance, block *config.Block) []*object {
	x := in.Expand(block)
	objects := make([]*object, x.Len())
	for i := range objects {
		objects[i] = plannerOf(in.Evaluator()).object(x, i)
	}
	return objects
}

// Arguments evaluates an argument or nested block of a resource, once for each of its instances.
func Arguments(in *eval.Instance, block *config.Block, name string) []*value.Value {
	var values []*value.Value
	for _, o := range objectsOf(in, block) {
		if v := o.set(name); v != nil {
			values = append(values, v)
		}
	}
	return values
}

// Pending reports whether the plan may create or change an instance of a resource.
func Pending(in *eval.Instance, block *config.Block) bool {
	return plannerOf(in.Evaluator()).pendingIn(in.Expand(block), in) != nil
}

// Deferrals returns, for each instance of a data source, why it is read only during apply: nil if
// it is not, else an Unknown, OneOf or Unsure value.
func Deferrals(in *eval.Instance, block *config.Block) []*value.Value {
	var causes []*value.Value
	for _, o := range objectsOf(in, block) {
		causes = append(causes, o.deferral())
	}
	return causes
}

// Action returns "create" or "update" if the plan certainly does that to an instance of a resource, with
// the cause. Otherwise it returns "".
func Action(in *eval.Instance, block *config.Block, position int) (string, *value.Value) {
	switch change := plannerOf(in.Evaluator()).object(in.Expand(block), position).change(); {
	case !certain(change.cause):
	case change.action >= replace:
		return "create", change.cause
	case change.action == update:
		return "update", change.cause
	}
	return "", nil
}
