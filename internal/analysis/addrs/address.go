// Package addrs has the two kinds of address: that of an instance in the whole configuration, such
// as module.vpc[0].aws_subnet.a["x"], and the name of a declaration within its module, such as var.region.
package addrs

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

// HasStringKey tells a for_each key from a count index.
func (s Step) HasStringKey() bool { return strings.HasPrefix(s.Index, `["`) }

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

// ResourceType is the aws_vpc of module.a.aws_vpc.b.
func (a Address) ResourceType() string {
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

// SameName reports whether two steps name the same block, whatever their instance keys.
func SameName(a, b Step) bool { return a.Name == b.Name }

// Qualify puts a module's address before that of something in it.
func Qualify(module, local string) string {
	if module == "" {
		return local
	}
	return module + "." + local
}

// Last is the step of the resource or call that the address ends in.
func (a Address) Last() Step { return a[len(a)-1] }
