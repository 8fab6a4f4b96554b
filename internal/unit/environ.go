package unit

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mattn/go-shellwords"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/modcache"
)

// OptionsFromEnviron returns the options that NAME=VALUE entries set, most for the engine too.
// After an error, the options still hold all that could be read.
func OptionsFromEnviron(environ []string) (Options, error) {
	var options Options
	values := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
		if variable, found := strings.CutPrefix(name, "TF_VAR_"); found {
			options.Ambient = append(options.Ambient, config.Assignment{Name: variable, Raw: &value})
		}
	}
	options.ModuleCache = modcache.Locate(values[modcache.Variable])
	options.Environ, options.Workspace = values, values["TF_WORKSPACE"]
	if dir := values["TF_DATA_DIR"]; dir != "" {
		options.DataDir = filepath.Clean(dir)
	}
	// The engine puts each straight after the command, TF_CLI_ARGS first, which so ends up last and wins.
	for _, name := range []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS"} {
		if err := options.PlanArguments.addArguments(values[name]); err != nil {
			return options, fmt.Errorf("%s: %w", name, err)
		}
	}
	return options, nil
}

// environ returns the environment variables as NAME=VALUE entries.
func (o *Options) environ() []string {
	var entries []string
	for name, value := range o.Environ {
		entries = append(entries, name+"="+value)
	}
	return entries
}

// addArguments takes -var, -var-file and -state from a command line. Its errors quote nothing,
// since a value may be a secret.
func (i *Inputs) addArguments(line string) error {
	words, err := shellwords.Parse(line)
	if err != nil {
		return errors.New("a quote or bracket is not closed")
	}
	return i.addWords(words)
}

func (i *Inputs) addWords(words []string) error {
	for len(words) > 0 {
		flag, text, hasText := strings.Cut(words[0], "=")
		flag, words = strings.Replace(flag, "--", "-", 1), words[1:]
		if flag != "-var" && flag != "-var-file" && flag != "-state" {
			continue
		}
		if !hasText && len(words) > 0 {
			text, words = words[0], words[1:]
		}
		name, value, isAssignment := strings.Cut(text, "=")
		switch {
		case text == "":
			return fmt.Errorf("%s has no value", flag)
		case flag == "-state":
			i.StateFile = text
		case flag == "-var-file":
			i.Values = append(i.Values, Value{File: text})
		case !isAssignment || name == "":
			return errors.New("-var takes NAME=VALUE")
		default:
			i.Values = append(i.Values, Value{Name: name, Text: value})
		}
	}
	return nil
}
