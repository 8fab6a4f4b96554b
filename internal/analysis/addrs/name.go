package addrs

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/config"
)

// Name is something in a module that can be referred to, or that refers to others. It need not be declared.
type Name struct {
	Kind Kind
	// Name is that of a variable, local, output or provider configuration, or a block's address.
	Name string
	// Part is an argument or an output of a module call.
	Part string
}

// Kind tells names apart.
type Kind uint8

// The kinds.
const (
	Variable Kind = iota
	Local
	Output
	// Block is a resource, data source, action, check or import. Of a module call it is only the
	// meta-arguments.
	Block
	// Instances is the count, for_each or enabled of a block.
	Instances
	// Argument is the value that a call gives a variable, and Result an output as the caller reads
	// it. A Result with no Part is the whole module, as in depends_on = [module.vpc].
	Argument
	Result
	Provider
	// Start comes before everything in a module, and End after it. They have no Name.
	Start
	End
	// Files is what file(), fileset() and their like read. It has no Name.
	Files
	// BuiltIn needs no declaration: count.index, each.key, path.module, terraform.workspace, self.id.
	BuiltIn
)

// Parse returns the name that a reference starts with, and the number of its steps that this takes.
func Parse(reference hcl.Traversal) (Name, int) {
	switch first, second := reference.RootName(), config.NameAt(reference, 1); first {
	case "var":
		return Name{Kind: Variable, Name: second}, 2
	case "local":
		return Name{Kind: Local, Name: second}, 2
	case "count", "each", "path", "terraform", "tofu", "self":
		return Name{Kind: BuiltIn, Name: first, Part: second}, 2
	case "module":
		// The output of module.a[0].id comes after the instance key.
		return Name{Result, "module." + second, cmp.Or(config.NameAt(reference, 2), config.NameAt(reference, 3))}, 2
	case "data", "ephemeral", "action":
		return Name{Kind: Block, Name: first + "." + second + "." + config.NameAt(reference, 2)}, 3
	case "resource":
		return Name{Kind: Block, Name: second + "." + config.NameAt(reference, 2)}, 3
	default:
		return Name{Kind: Block, Name: first + "." + second}, 2
	}
}

// Of returns the name of a declaration.
func Of(block *config.Block) Name {
	switch block.Kind {
	case config.InputVariable:
		return Name{Kind: Variable, Name: block.Name}
	case config.LocalValue:
		return Name{Kind: Local, Name: block.Name}
	case config.OutputValue:
		return Name{Kind: Output, Name: block.Name}
	case config.ProviderBlock:
		return Name{Kind: Provider, Name: block.Name}
	case config.Import:
		return Imports
	default:
		return Name{Kind: Block, Name: block.Address}
	}
}

// Imports names all import blocks at once, as they have no names of their own.
var Imports = Name{Kind: Block, Name: "import"}

// String writes the name as a reference to it would.
func (n Name) String() string {
	switch n.Kind {
	case Variable:
		return "var." + n.Name
	case Local:
		return "local." + n.Name
	case Output:
		return "output." + n.Name
	case Provider:
		return "provider." + n.Name
	case BuiltIn:
		return n.Name + "." + n.Part
	default:
		return n.Name
	}
}

// IsIn reports whether a module declares what a reference names.
func (n Name) IsIn(module *config.Module) bool {
	switch n.Kind {
	case Variable:
		return module.Variables[n.Name] != nil
	case Local:
		return module.Locals[n.Name] != nil
	case Block, Result:
		return module.ByAddress[n.Name] != nil
	default:
		return true
	}
}
