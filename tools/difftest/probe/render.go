package probe

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/testing/casefile"
)

// Phase is one of the two configurations of a PriorState probe. FirstApply probes have only Planned.
type Phase int

// The phases, in order.
const (
	Applied Phase = iota
	Planned
)

const rootFile = "main.tf"

// Files is the probe's own text: its share of the root module, and its modules. Names start with prefix.
func (p *Probe) Files(prefix string, phase Phase) casefile.Files {
	r := renderer{phase: phase, names: map[*Probe]string{}, files: casefile.Files{}}
	p.walk(func(node *Probe) { r.names[node] = fmt.Sprintf("%s_%d", prefix, len(r.names)) })
	r.render(p, &module{file: rootFile}, "")
	for name, text := range r.files {
		r.files[name] = string(hclwrite.Format([]byte(text)))
	}
	return r.files
}

type renderer struct {
	phase Phase
	names map[*Probe]string
	files casefile.Files
}

// module is a module that is being written.
type module struct {
	file      string
	caller    *module
	key       string // what BOUND stands for in the arguments
	arguments string
}

// render declares what p needs, and returns its expression.
func (r *renderer) render(p *Probe, in *module, bound string) string {
	made, name := p.production, r.names[p]
	switch {
	case made.text == "BOUND" && bound == "":
		return `"a"` // a carrier, or shrinking, has taken the leaf out of its binder's reach
	case made.text == "BOUND":
		return bound
	case made.input != "" && in.caller == nil:
		return r.render(p.children[0], in, bound) // shrinking has removed the module
	case len(p.children) == 0 && usesPrelude(made.text):
		return r.fromRoot(r.fill(made.text, nil, in, bound), name, in)
	}

	children := p.children
	fill := func(template string, in *module, bound string) string {
		filled := r.fill(template, children, in, bound)
		children = children[len(holePattern.FindAllString(template, -1)):]
		return strings.ReplaceAll(filled, "@", name)
	}
	if made.input != "" {
		value := fill(made.input, in.caller, in.key)
		in.arguments += ";" + name + " = " + value
	}
	call := ""
	if made.inner != "" {
		inner := &module{file: name + "/main.tf", caller: in, key: made.key}
		r.declare(inner, fill(made.inner, inner, ""))
		source := "./"
		if in.caller != nil {
			source = "../"
		}
		call = fmt.Sprintf("source = %q%s", source+name, inner.arguments)
	}
	r.declare(in, strings.ReplaceAll(fill(made.declare, in, ""), "CALL", call))
	return fill(made.text, in, bound)
}

var (
	changePattern = regexp.MustCompile(`«([^→]*)→([^»]*)»`)
	numberedHole  = regexp.MustCompile(`#(\d+)` + holePattern.String())
)

// fill puts the children, in order, in the holes of a template, leaving out those of the other phase.
func (r *renderer) fill(template string, children []*Probe, in *module, bound string) string {
	byNumber := map[string]*Probe{}
	template = holePattern.ReplaceAllStringFunc(template, func(hole string) string {
		number := fmt.Sprint(len(byNumber))
		byNumber[number] = children[len(byNumber)]
		return "#" + number + hole
	})
	template = changePattern.ReplaceAllString(template, fmt.Sprintf("${%d}", r.phase+1))
	return numberedHole.ReplaceAllStringFunc(template, func(hole string) string {
		match := numberedHole.FindStringSubmatch(hole)
		if binds := match[3]; binds != "" {
			return r.render(byNumber[match[1]], in, binds)
		}
		return r.render(byNumber[match[1]], in, bound)
	})
}

// fromRoot passes an expression of the root module down to in, through variables that have no type.
func (r *renderer) fromRoot(expression, name string, in *module) string {
	if in.caller == nil {
		return expression
	}
	in.arguments += ";" + name + " = " + r.fromRoot(expression, name, in.caller)
	r.declare(in, fmt.Sprintf("variable %q {}", name))
	return "var." + name
}

func (r *renderer) declare(in *module, blocks string) {
	text := r.files[in.file]
	for line := range strings.SplitSeq(blocks, ";") {
		if line = strings.TrimSpace(line); line != "" {
			text += line + "\n"
		}
	}
	r.files[in.file] = text
}
