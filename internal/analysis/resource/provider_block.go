package resource

import (
	"fmt"
	"slices"

	"tfknown-ls/internal/analysis/value"
)

// fromSetting returns an attribute that a setting in the provider's block decides, or nil if that
// block lacks the setting. A provider plans without a setting that is partly unknown (aws-unknown-default-tags).
func (o *object) fromSetting(at field) *value.Value {
	name := at.attribute.KnownGivenSetting
	if name == "" {
		return nil
	}
	home, alias := o.in.Node.ProviderOf(o.block)
	if home == nil || home.Module.ProviderBodies[alias] == nil && o.planner.CallerUnseen { // a reusable module's caller is out of sight
		return o.filled(at)
	}
	in := o.in
	for in.Node != home {
		in = in.Parent
	}
	for _, body := range slices.Backward(home.Module.ProviderBodies[alias]) {
		setting := in.Scope().Written(body, name)
		if setting == nil {
			continue
		}
		unknown := value.Examine(setting).Unknown
		if unknown == nil {
			return o.filled(at)
		}
		step := o.in.Noted(value.Attribute, value.Span(o.block.Header), o.block.Address,
			fmt.Sprintf("the provider works out %s.%s from its %s, so it is unknown too", o.block.Address, at.path, name))
		return o.unknown(at, unknown.Via(step), o.doubtOf(at))
	}
	return nil
}
