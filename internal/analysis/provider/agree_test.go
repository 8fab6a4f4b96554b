package provider

import (
	"reflect"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// agreed merges the attribute x of two releases. A nil one is missing from its release.
func agreed(older, newer *Attribute) *Attribute {
	var all []versioned[*Schema]
	for i, r := range someReleases("1.0.0 2.0.0") {
		attributes := map[string]*Attribute{"a": {Type: cty.String}, "b": {Type: cty.String}}
		if x := []*Attribute{older, newer}[i]; x != nil {
			if attributes["x"] = x; x.Type == cty.NilType {
				x.Type = cty.String
			}
		}
		all = append(all, versioned[*Schema]{r, newSchema(attributes)})
	}
	return agree(all).Attributes["x"]
}

func TestAgree(t *testing.T) {
	one, two := cty.StringVal("one"), cty.StringVal("two")
	for name, test := range map[string]struct{ older, newer, want *Attribute }{
		"unknown in both":      {&Attribute{Unset: Unknown}, &Attribute{Unset: Unknown, NotNull: true}, &Attribute{Unset: Unknown, NotNull: true}},
		"new":                  {nil, &Attribute{Unset: Unknown}, &Attribute{Unset: Unknown}},
		"gone":                 {&Attribute{Unset: Unknown}, nil, &Attribute{Unset: AssumedUnknown, Doubt: "with acme/cloud 1.0.0, and is gone in 2.0.0"}},
		"computed since":       {&Attribute{}, &Attribute{Unset: Unknown}, &Attribute{Unset: AssumedUnknown, Doubt: "with acme/cloud 2.0.0, though not with 1.0.0"}},
		"not measured in one":  {&Attribute{Unset: AssumedUnknown}, &Attribute{Unset: Unknown}, &Attribute{Unset: AssumedUnknown}},
		"the same default":     {&Attribute{Unset: Defaulted, Default: one}, &Attribute{Unset: Defaulted, Default: one}, &Attribute{Unset: Defaulted, Default: one}},
		"another default":      {&Attribute{Unset: Defaulted, Default: one}, &Attribute{Unset: Defaulted, Default: two}, &Attribute{Unset: Filled}},
		"another type":         {&Attribute{Type: cty.Bool}, &Attribute{}, &Attribute{Type: cty.DynamicPseudoType, Unset: Filled}},
		"sensitive since":      {&Attribute{}, &Attribute{Sensitive: true}, &Attribute{}},
		"replaces in both":     {&Attribute{Change: Replaces}, &Attribute{Change: Replaces}, &Attribute{Change: Replaces}},
		"no longer replaces":   {&Attribute{Change: Replaces}, &Attribute{Change: Updates}, &Attribute{}},
		"updates more or less": {&Attribute{Change: MayUpdate}, &Attribute{Change: Updates}, &Attribute{Change: MayUpdate}},
		"worked out since": {
			&Attribute{Unset: Unknown}, &Attribute{Unset: Unknown, KnownGiven: []string{"a"}},
			&Attribute{Unset: Unknown, KnownGiven: []string{"a"}, DoubtGiven: "with acme/cloud 1.0.0, though not with 2.0.0"},
		},
		"filled in since": {&Attribute{Unset: Unknown, KnownGiven: []string{"a"}}, &Attribute{Unset: Filled}, &Attribute{Unset: Filled}},
		"lost with more": {
			&Attribute{Loss: &Loss{With: []string{"a"}}}, &Attribute{Loss: &Loss{With: []string{"a", "b", "new"}}},
			&Attribute{Loss: &Loss{With: []string{"a", "new"}, PerhapsWith: []string{"b"}}},
		},
	} {
		if test.want.Type == cty.NilType {
			test.want.Type = cty.String
		}
		if got := agreed(test.older, test.newer); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestAgreeOnBlocks(t *testing.T) {
	block := func(nesting string, attributes map[string]*Attribute) *Attribute {
		nested := newSchema(attributes)
		return &Attribute{Type: nest(nesting, nested.Type), Nested: nested, IsBlock: true}
	}
	older := block("list", map[string]*Attribute{"size": {Type: cty.Number}})
	newer := map[string]*Attribute{"size": {Type: cty.Number, Unset: Unknown}, "zone": {Type: cty.String}}

	got := agreed(older, block("list", newer))
	if !slices.Equal(got.Nested.Names, []string{"size", "zone"}) || got.Nested.Attributes["size"].Unset != AssumedUnknown || !got.Type.Equals(cty.List(got.Nested.Type)) {
		t.Errorf("a list in both: %+v", got)
	}
	if got := agreed(older, block("single", newer)); got.Nested != nil || got.Type != cty.DynamicPseudoType {
		t.Errorf("a list that became an object: %+v", got)
	}
}
