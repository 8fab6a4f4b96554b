package main

import (
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// This file looks for what a provider does only with particular values.

// maxVariants limits the values that are tried for one argument.
const maxVariants = 8

// variantArgument matches the arguments that choose a variant of a resource type.
var variantArgument = regexp.MustCompile(`(^|_)(type|engine|protocol|mode|kind)$`)

// tryVariants plans each value that validation lists for an argument such as load_balancer_type.
// The old SDK hides the defaults that do not apply to a variant.
func (r *resource) tryVariants() {
	for _, name := range r.schema.Names {
		attribute := r.schema.Attributes[name]
		if attribute.Type != cty.String || !variantArgument.MatchString(name) {
			continue
		}
		for _, choice := range r.valid[attribute][:min(len(r.valid[attribute]), maxVariants)] {
			if choice.RawEquals(r.planned.GetAttr(name)) {
				continue
			}
			set := r.base.with(r.schema, choice, name)
			if planned, ok := r.plan(set); ok {
				r.noteInfluence(name, planned, set)
			}
		}
	}
}

// findRewritten marks the arguments that the plan does not hold as they were configured.
func (r *resource) findRewritten() {
	for _, text := range untidyTexts {
		r.probe(holdsText, text, func(attribute *provider.Attribute, planned cty.Value) {
			attribute.Rewritten = attribute.Rewritten || planned.IsKnown() && !planned.RawEquals(sampleValue(attribute.Type, text))
		})
	}
}

// findFilledWhenEmpty marks the computed arguments for which "" is not the same as no value.
func (r *resource) findFilledWhenEmpty() {
	r.probe(func(a *provider.Attribute) bool {
		return a.Computed && a.Type == cty.String && a.Unset != provider.Filled
	}, cty.StringVal(""),
		func(attribute *provider.Attribute, planned cty.Value) { attribute.FillsEmpty = planned.IsKnown() })
}

// probe sets the chosen arguments to a text, at any depth, and shows what is planned for each.
func (r *resource) probe(chosen func(*provider.Attribute) bool, text cty.Value, see func(*provider.Attribute, cty.Value)) {
	all := slices.DeleteFunc(leaves(r.schema, "", maxDepth), func(leaf path) bool { return !chosen(leaf.attribute(r.schema)) })
	halving(all, func(group []path) bool {
		planned, ok := r.planWith(group, func(a *provider.Attribute) cty.Value { return sampleValue(a.Type, text) })
		for _, leaf := range group {
			if ok {
				see(leaf.attribute(r.schema), leaf.in(planned))
			}
		}
		return ok
	})
}
