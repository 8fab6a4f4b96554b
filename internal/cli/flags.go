package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
)

// planFlags are the flags that say which plan to predict. check and explain share them.
type planFlags struct {
	engine, root, state, environment, since string
	firstApply                              bool
	// variables holds each --var and --var-file in order, since the last one wins.
	variables []variableFlag
	// brief is no flag: the command sets it if it only counts the sites that pass.
	brief bool
}

type variableFlag struct {
	isFile bool
	text   string
}

func (f *planFlags) register(flags *pflag.FlagSet) {
	variable := func(isFile bool) func(string) error {
		return func(text string) error {
			f.variables = append(f.variables, variableFlag{isFile, text})
			return nil
		}
	}
	flags.StringVar(&f.engine, "engine", "",
		"use the rules of this `ENGINE`, such as terraform-1.15.5 or opentofu-1.11.5 (default: detected for each root)")
	flags.StringVar(&f.root, "root", "", "analyse just `DIR`, as plan would there, whatever it looks like")
	flags.Func("var", "set a variable of the root, as `NAME=VALUE`; repeatable", variable(false))
	flags.Func("var-file", "read variables of the root from `FILE`; repeatable", variable(true))
	flags.StringVar(&f.state, "state", "",
		"read the prior state from `FILE` (- for stdin), the output of \"state pull\" or \"show -json\"")
	flags.StringVar(&f.since, "since", "", "take the git `REVISION` to be applied where the state is remote, or none "+
		"(default: what the pipeline names, or where HEAD left the default branch)")
	flags.BoolVar(&f.firstApply, "first-apply", false, "make errors of what fails when nothing exists yet")
	flags.StringVar(&f.environment, "environment", "",
		"use only the environment `NAME` of "+settings.FileName+", or the variables file of that name (default: all)")
}

// planOptions checks the flags, and turns them and the engine's environment variables into options.
func (p *Process) planOptions(f *planFlags) (unit.Options, error) {
	options, err := unit.OptionsFromEnviron(p.Environ)
	if err != nil {
		return options, err
	}
	options.FirstApply, options.Inputs.Environment = f.firstApply, f.environment
	options.Bases, options.Since = git.NewBases(p.Environ), f.since
	if f.engine != "" {
		if options.Engine, err = dialect.Parse(f.engine); err != nil {
			return options, fmt.Errorf("--engine: %w", err)
		}
	}
	if f.state != "" {
		if err := p.setState(&options.Inputs, f.state); err != nil {
			return options, fmt.Errorf("--state: %w", err)
		}
	}
	for _, variable := range f.variables {
		var value unit.Value
		if variable.isFile {
			if value.File, err = p.regularFile(variable.text); err != nil {
				return options, fmt.Errorf("--var-file: %w", err)
			}
		} else {
			var found bool
			// The text is not quoted in the error, since it may be a secret.
			if value.Name, value.Text, found = strings.Cut(variable.text, "="); !found || value.Name == "" {
				return options, errors.New("--var takes NAME=VALUE")
			}
		}
		options.Inputs.Values = append(options.Inputs.Values, value)
	}
	return options, nil
}

// setState reads stdin or a pipe at once. They let a pipeline use its state without writing the
// secrets in it to disk.
func (p *Process) setState(inputs *unit.Inputs, name string) (err error) {
	stream := p.Stdin
	if name != "-" {
		path, info, err := p.stat(name)
		if err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
			inputs.StateFile, err = p.regularFile(name)
			return err
		}
		pipe, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = pipe.Close() }()
		stream = pipe
	}
	raw, err := io.ReadAll(io.LimitReader(stream, unit.MaxStateSize+1))
	switch {
	case err != nil:
		return err
	case len(raw) > unit.MaxStateSize:
		return files.TooLarge(unit.MaxStateSize)
	}
	inputs.State, err = unit.ParseState(raw)
	return err
}

// stat describes a path that the user named.
func (p *Process) stat(name string) (string, fs.FileInfo, error) {
	path := p.absolute(name)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("%s does not exist", name)
	}
	return path, info, err
}

func (p *Process) regularFile(name string) (string, error) {
	path, info, err := p.stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	return path, err
}

// choice is a flag that takes one of a few words.
type choice struct {
	value string
	words []string
}

// addChoice registers a flag whose default is its first word.
func addChoice(flags *pflag.FlagSet, name, usage string, words ...string) *string {
	flag := &choice{words[0], words}
	flags.Var(flag, name, usage+": "+strings.Join(words, ", "))
	return &flag.value
}

func addColorFlag(flags *pflag.FlagSet) *string {
	return addChoice(flags, "color", "`WHEN` to use colour", "auto", "always", "never")
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "word" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it is not one of %s", strings.Join(c.words, ", "))
	}
	c.value = word
	return nil
}
