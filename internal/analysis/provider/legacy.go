package provider

import (
	"regexp"
	"slices"
	"strings"
)

// This file has the guards for types on the old plugin SDK whose plan depends on an argument's
// value, which sample values cannot show (aws-values-that-depend-on-arguments). Each turns a null
// or an unknown into a value that the plan has and we do not, so it can only silence a finding.

// BlockSwitch is the argument that, when false, may make the provider drop the rest of its block.
const BlockSwitch = "enabled"

// variantArgument matches the arguments that choose a variant of a resource type.
var variantArgument = regexp.MustCompile(`(^|_)(type|engine|protocol|mode|kind)$`)

// MayHideDefaults reports whether some arguments choose another variant of the type than the one
// that was measured. The SDK hides the defaults that do not apply to a variant.
func (s *Schema) MayHideDefaults(arguments []string) bool {
	return s.Legacy && slices.ContainsFunc(arguments, func(name string) bool {
		attribute := s.Attributes[name]
		return attribute != nil && attribute.Unset == Defaulted && variantArgument.MatchString(name)
	})
}

// FillsEmpty reports whether the provider compares the attribute itself, and sees no change from nothing to "".
func (a *Attribute) FillsEmpty(name string) bool {
	return a.Computed && (a.Rewritten || strings.HasSuffix(name, "policy"))
}
