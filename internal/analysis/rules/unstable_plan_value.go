package rules

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Evaluating every argument of every resource would cost more than all the counts do. So the text
// is searched first: for these, then for the names of what holds them, and so on.
var (
	placeWords = []string{"path.cwd", "abspath(", `"~/`, `"~"`}
	fileWords  = []string{"file(", "filemd5(", "filesha", "filebase64", "fileexists(", "fileset("}
)

// unstableSearch finds the known values in resource arguments that may differ at apply.
type unstableSearch struct {
	*Pass
	// until is the step at which the search ends.
	until int
	words []string
	// writers maps each file that the apply writes to its resource.
	writers map[string]writer
	told    map[*value.Input]bool
	// left counts the occurrences of words that have not been reported.
	left int
}

var _ = register(Rule{Codes: []diag.Code{diag.UnstablePlanValue}, Check: checkUnstableValues})

func checkUnstableValues(p *Pass) {
	s := &unstableSearch{Pass: p, words: placeWords, writers: fileWriters(p.Plan), told: map[*value.Input]bool{}}
	if len(s.writers) > 0 && s.writtenFileMayBeRead() {
		s.words = slices.Concat(placeWords, fileWords)
	}
	for _, module := range s.Modules {
		s.left += s.occurrences(module)
	}
	s.until = p.World.Steps() + search.ExtraSteps
	s.search(p.World.Root, nil)
}

// writtenFileMayBeRead rules out the files that do not exist yet: reading one fails the plan, and
// only fileexists and fileset can ask about it.
func (s *unstableSearch) writtenFileMayBeRead() bool {
	for path := range s.writers {
		if _, err := s.Sources.Stat(path); err == nil {
			return true
		}
	}
	for _, module := range s.Modules {
		if slices.ContainsFunc(module.Files, func(f *source.File) bool { return f.Count("fileexists(")+f.Count("fileset(") > 0 }) {
			return true
		}
	}
	return false
}

func (s *unstableSearch) occurrences(module *config.Module) int {
	n := 0
	for _, file := range module.Files {
		for _, word := range s.words {
			n += file.Count(word)
		}
	}
	return n
}

// search looks through a module, given the variables that may hold an unstable value, and reports
// whether one of its outputs may.
func (s *unstableSearch) search(node *eval.Node, variables []string) bool {
	module := node.Module
	if module == nil || s.left <= 0 {
		return false
	}
	words := slices.Clip(variables)
	if s.occurrences(module) > 0 {
		words = slices.Concat(s.words, variables)
	}
	mentions := func(span hcl.Range) bool {
		if len(words) == 0 {
			return false
		}
		file := plan.FileOf(module, span.Filename)
		return file != nil && slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(file.Slice(span), []byte(word)) })
	}
	for name, variable := range module.Variables {
		if variable.Default != nil && !slices.Contains(words, "var."+name) && mentions(variable.Default.Range()) {
			words = append(words, "var."+name)
		}
	}
	passed := map[*config.Block]int{}
	for known := -1; known != len(words) && s.left > 0; {
		known = len(words)
		for name, local := range module.Locals {
			if local.Expr != nil && !slices.Contains(words, "local."+name) && mentions(local.Expr.Range()) {
				words = append(words, "local."+name)
			}
		}
		if len(words) > known {
			continue
		}
		for _, block := range module.Blocks {
			if block.Kind == config.Managed && !block.Broken && mentions(block.Syntax.Range()) {
				s.inspect(node, block, mentions)
			}
		}
		for _, block := range module.Blocks {
			if block.Kind != config.Call {
				continue
			}
			var inner []string
			for _, name := range affected(block, mentions) {
				inner = append(inner, "var."+name)
			}
			if passed[block] <= len(inner) {
				passed[block] = len(inner) + 1
				if s.search(node.Child(block), inner) && !slices.Contains(words, block.Address) {
					words = append(words, block.Address)
				}
			}
		}
	}
	for _, output := range module.Outputs {
		if output.Expr != nil && mentions(output.Expr.Range()) {
			return true
		}
	}
	return false
}

// affected lists the arguments and nested blocks of a block that may hold an unstable value.
func affected(block *config.Block, mentions func(hcl.Range) bool) []string {
	names := eval.ArgumentNames(block.Body)
	if block.ForEach != nil && mentions(block.ForEach.Range()) {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool {
		argument := block.Body.Attributes[name]
		return argument != nil && !mentions(argument.Range())
	})
}

func (s *unstableSearch) inspect(node *eval.Node, block *config.Block, mentions func(hcl.Range) bool) {
	for _, name := range affected(block, mentions) {
		for _, in := range s.Next.Instances(node) {
			if s.left <= 0 || s.World.Steps() > s.until {
				return
			}
			for _, v := range in.Arguments(block, name) {
				for _, input := range recorded(v, block.Type == "terraform_data").Only(value.Place, value.FileContent) {
					s.report(input, in, block, name)
				}
			}
		}
	}
}

// recorded returns the inputs of the parts of a value that a plan records. Only terraform_data
// records the known prefix of an unknown string.
func recorded(v *value.Value, prefixes bool) value.Inputs {
	switch {
	case v.Kind == value.Unknown && !prefixes:
		return nil
	case v.Kind != value.Composite:
		return value.Examine(v).Inputs
	}
	inputs := v.Inputs
	for i := range v.Len() {
		inputs = inputs.Union(recorded(v.Part(i), prefixes))
	}
	return inputs
}

// writerOf finds the resource that changes what a file function returns.
func (s *unstableSearch) writerOf(input *value.Input) (writer, bool) {
	for _, path := range slices.Sorted(maps.Keys(s.writers)) {
		if input.Name != "fileset" && input.Name != "fileexists" {
			if path == input.Path {
				return s.writers[path], true
			}
			continue
		}
		// These two see only whether a file exists.
		matches, _ := doublestar.PathMatch(input.Path, path)
		if _, err := s.Sources.Stat(path); errors.Is(err, fs.ErrNotExist) && (matches || path == input.Path) {
			return s.writers[path], true
		}
	}
	return writer{}, false
}

func (s *unstableSearch) report(input *value.Input, in *eval.Instance, block *config.Block, argument string) {
	by, rewritten := s.writerOf(input)
	if s.told[input] || input.Kind == value.FileContent && !rewritten {
		return
	}
	if reader := (eval.Place{Node: in.Node, Block: block}); rewritten {
		if _, readsFirst := s.World.FirstOf([]eval.Place{reader})(by.place); readsFirst || reader == by.place {
			return
		}
	}
	s.told[input] = true
	s.left--

	use := explain.Use{Input: input, In: in, Block: block, Argument: argument}
	if rewritten {
		use.Writer, use.WriterHeader = by.address, by.place.Block.Header
	}
	s.Report(explain.Unstable(s.Plan, diag.UnstablePlanValue, use))
}
