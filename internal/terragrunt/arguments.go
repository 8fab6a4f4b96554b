package terragrunt

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/files"
)

// Arguments is what extra_arguments adds to the plan.
type Arguments struct {
	// Words is the command line, with a -var-file for each variables file.
	Words []string
	// Environ has the env_vars.
	Environ map[string]string
	// IsIncomplete means that more is added, which is out of sight and may set any variable.
	IsIncomplete bool
	// HasHook means that a hook may write a var file or a configuration file.
	HasHook bool
	// Narrowed is the block that makes the plan leave resources out, as with -target. It is unset without one.
	Narrowed hcl.Range
}

// Arguments evaluates the extra_arguments blocks that apply to plan.
func (u *Unit) Arguments() Arguments {
	arguments := Arguments{Environ: map[string]string{}}
	var extras []block
	for _, settings := range u.top.blocks("terraform") {
		extras = append(extras, settings.blocks("extra_arguments")...)
		for _, hook := range slices.Concat(settings.blocks("before_hook"), settings.blocks("after_hook")) {
			arguments.HasHook = arguments.HasHook || namesEngineFile.Match(hook.file.textOf(hook.Range()))
		}
	}
	for _, extra := range strongest(extras) {
		commands, inSight := textList(extra.get("commands"))
		if !inSight {
			arguments.IsIncomplete = true
		} else if slices.Contains(commands, "plan") {
			u.addArguments(&arguments, extra)
			if arguments.Narrowed.Empty() && arguments.narrowsPlan() {
				arguments.Narrowed = extra.Attributes["commands"].Range()
			}
		}
	}
	return arguments
}

var narrowingFlag = regexp.MustCompile(`(^|\s)--?(target|exclude|destroy|refresh-only)(-file)?(\s|=|$)`)

func (a *Arguments) narrowsPlan() bool {
	lines := append([]string{a.Environ["TF_CLI_ARGS"], a.Environ["TF_CLI_ARGS_plan"]}, a.Words...)
	return slices.ContainsFunc(lines, narrowingFlag.MatchString)
}

func (u *Unit) addArguments(arguments *Arguments, extra block) {
	for _, word := range extra.elements("arguments") {
		written, inSight := text(word.Value)
		// A time-out or a path for -out that is out of sight sets no variable.
		isHarmless := !inSight && harmlessFlag.Match(word.source)
		arguments.IsIncomplete = arguments.IsIncomplete || !inSight && !isHarmless
		if inSight {
			arguments.Words = append(arguments.Words, written)
		} else if flag := narrowingFlag.Find(bytes.TrimPrefix(word.source, []byte(`"`))); flag != nil {
			arguments.Words = append(arguments.Words, string(flag))
		}
	}
	for _, name := range []string{"required_var_files", "optional_var_files"} {
		paths, inSight := textList(extra.get(name))
		arguments.IsIncomplete = arguments.IsIncomplete || !inSight
		for _, path := range paths {
			if name == "required_var_files" || u.Files.Exists(files.Resolve(u.Home, path)) {
				arguments.Words = append(arguments.Words, "-var-file="+path)
			}
		}
	}
	variables := extra.get("env_vars")
	if variables == nil {
		return
	}
	if variables = keyed(variables); variables == nil {
		arguments.IsIncomplete = true
		return
	}
	for i, name := range variables.Keys() {
		written, inSight := text(variables.Element(i))
		if inSight {
			arguments.Environ[name] = written
		}
		setsVariables := strings.HasPrefix(name, "TF_VAR_") || strings.HasPrefix(name, "TF_CLI_ARGS")
		arguments.IsIncomplete = arguments.IsIncomplete || !inSight && setsVariables
	}
}

var namesEngineFile = regexp.MustCompile(`tfvars|\.tf\b`)

var harmlessFlag = regexp.MustCompile(`^"--?(out|lock|parallelism|refresh|input|state|backup)`)

// element is one of a list, and its source text if the list is written out.
type element struct {
	*value.Value
	source []byte
}

func (b block) elements(name string) []element {
	attribute := b.Attributes[name]
	if attribute == nil {
		return nil
	}
	var elements []element
	if list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr); ok {
		for _, expr := range list.Exprs {
			elements = append(elements, element{b.file.evaluate(expr), b.file.textOf(expr.Range())})
		}
		return elements
	}
	list := b.get(name).Expand()
	if list.Kind != value.Composite {
		return []element{{Value: opaque}}
	}
	for i := range list.Len() {
		elements = append(elements, element{Value: list.Element(i)})
	}
	return elements
}
