package prior

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Address names an instance by its module calls (module.a) and its resource (aws_vpc.b).
type Address []Step

// Step is a part of an Address. Its Index is such as [0] or ["a"], or empty.
type Step struct{ Name, Index string }

// AnyIndex stands for a key that is not known.
const AnyIndex = "[*]"

// IndexOf writes a key as an address has it. The key of a single instance is cty.NilVal.
func IndexOf(key cty.Value) string {
	if key.Type() == cty.NilType {
		return ""
	}
	return "[" + string(hclwrite.TokensForValue(key).Bytes()) + "]"
}

func (s Step) hasStringKey() bool { return strings.HasPrefix(s.Index, `["`) }

func (a Address) String() string {
	parts := make([]string, len(a))
	for i, step := range a {
		parts[i] = step.Name + step.Index
	}
	return strings.Join(parts, ".")
}

// Block is the address without its indexes.
func (a Address) Block() Address {
	block := make(Address, len(a))
	for i, step := range a {
		block[i].Name = step.Name
	}
	return block
}

// resourceType is the first word of the last step.
func (a Address) resourceType() string {
	if len(a) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(a[len(a)-1].Name, ".")
	return name
}

// Words is an address as it is written: single names, each with the index that follows it.
type Words []Step

// Append adds the steps of a traversal.
func (w Words) Append(traversal hcl.Traversal) Words {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			w = append(w, Step{Name: step.Name})
		case hcl.TraverseAttr:
			w = append(w, Step{Name: step.Name})
		case hcl.TraverseIndex:
			if len(w) > 0 {
				w[len(w)-1].Index = IndexOf(step.Key)
			}
		}
	}
	return w
}

// Address pairs the words: module with its name, a type with its name.
func (w Words) Address() Address {
	var joined Address
	for i := 1; i < len(w); i += 2 {
		joined = append(joined, Step{w[i-1].Name + "." + w[i].Name, w[i].Index})
	}
	return joined
}
