package resource

import (
	"fmt"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// creation is the step at which the plan creates an object, perhaps only because its address changed.
// With perhaps, it may exist already.
func (o *object) creation(perhaps bool) value.Step {
	step := o.in.Step(value.Created, o.declaration(), o.address())
	if perhaps {
		step.Note = &value.Note{
			Remark: fmt.Sprintf("%s may be new or replaced since %s", o.address(), o.planner.priorName()),
			Doubt:  fmt.Sprintf("what %s declares at this address cannot be worked out, as after a change of a module's version", o.planner.priorName()),
			Edit:   o.editBehindCreation,
		}
		return step
	}
	former := o.former()
	if former == nil {
		if o.planner.Base != nil {
			step.Note = &value.Note{Remark: fmt.Sprintf("%s is new since %s, so it is created only during apply", o.address(), o.planner.Base.Name), Edit: o.editBehindCreation}
		}
		return step
	}
	address := former.Address.String()
	if former.Secret {
		address = fmt.Sprintf("%s with another key", address)
	}
	step.Kind = value.Readdressed
	step.Note = &value.Note{
		Remark: fmt.Sprintf("%s has this object as %s; its address changed, so the plan creates %s anew", o.planner.priorName(), address, o.address()),
	}
	if o.planner.Base != nil {
		step.Note.Edit = o.editBehindCreation
	}
	return step
}

func (o *object) former() *prior.Former {
	former := o.planner.existing().Former(o.path(), o.resembles)
	if former == nil || strings.Contains(o.address(), addrs.AnyIndex) {
		return nil
	}
	return former
}

// resembles reports whether no known argument differs from an object that exists.
func (o *object) resembles(old *prior.Object) bool {
	return !slices.ContainsFunc(config.ArgumentNames(o.block.Body), func(name string) bool {
		given := o.set(name)
		return !given.MayHave(value.NotWhollyKnown) && old.Compare(given, old.Argument(name), provider.Roughly) == prior.Different
	})
}
