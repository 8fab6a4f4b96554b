// Package oracle runs real Terraform and OpenTofu releases, for tests and tools, with no network.
//
// Call Isolate first in main or TestMain, then Open. The engines and providers are those that
// .ci/engines.sh installs under ENGINES_DIR.
package oracle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Engines are the releases that cases are recorded with.
var Engines = []string{"terraform-1.5.7", "terraform-1.7.5", "terraform-1.11.2", "terraform-1.15.5", "opentofu-1.11.5"}

// EdgeEngines has a release of every minor version that can be installed, to find where a rule changes.
var EdgeEngines = []string{
	"terraform-1.3.9", "terraform-1.5.7", "terraform-1.7.5", "terraform-1.8.5", "terraform-1.9.8", "terraform-1.10.3",
	"terraform-1.11.2", "terraform-1.13.5", "terraform-1.14.9", "terraform-1.15.5", "opentofu-1.9.1", "opentofu-1.11.5",
}

const commandTimeout = 5 * time.Minute

// Oracle runs engines. It is safe for concurrent use.
type Oracle struct {
	scratch   string
	env       []string
	cloud     *httptest.Server
	providers map[string]*provider // by name, such as aws
}

// Command is one run of an engine.
type Command struct {
	Engine string
	Dir    string
	Args   []string
	Env    []string // NAME=VALUE, over the oracle's own environment
}

// Dir is where the engines and providers are installed: ENGINES_DIR, else ~/.cache/tfknown-engines.
func Dir() string {
	if dir := os.Getenv("ENGINES_DIR"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir() // without a home, Binary reports the path that it tried
	return filepath.Join(home, ".cache", "tfknown-engines")
}

// Binary is the path of an installed engine, such as terraform-1.15.5.
func Binary(engine string) (string, error) {
	name := "terraform"
	if strings.HasPrefix(engine, "opentofu") {
		name = "tofu"
	}
	path, err := filepath.Abs(filepath.Join(Dir(), engine, "bin", name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return "", fmt.Errorf("%s is not installed (run .ci/engines.sh install): %w", engine, err)
	}
	return path, nil
}

// Open prepares to run engines, with some releases of providers in place of the usual ones. It fails unless the process has only the loopback interface.
func Open(pins ...Release) (*Oracle, error) {
	if err := CheckIsolation(); err != nil {
		return nil, err
	}
	providers, err := installedProviders(pins)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return nil, err
	}
	o := &Oracle{scratch: scratch, cloud: startCloud(), providers: providers}
	settings := filepath.Join(scratch, "cli.tfrc")
	o.env = append(cloudEnvironment(o.cloud.URL),
		"PATH="+os.Getenv("PATH"), "HOME="+scratch, "TMPDIR="+scratch, "TF_CLI_CONFIG_FILE="+settings, "CHECKPOINT_DISABLE=1",
		"GOGC=400") // a short run spends much of its time collecting garbage at the default
	if err := os.WriteFile(settings, devOverrides(providers), 0o644); err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// Close stops the providers and removes the scratch folder.
func (o *Oracle) Close() error {
	for _, p := range o.providers {
		p.stop()
	}
	o.cloud.Close()
	return os.RemoveAll(o.scratch)
}

// Plan plans the root module in dir, without refreshing, after installing its local modules.
// Add "-out=FILE" to save the plan.
func (o *Oracle) Plan(ctx context.Context, engine, dir string, args ...string) (Result, error) {
	return o.runInstalled(ctx, engine, dir, slices.Concat([]string{"plan", "-refresh=false"}, unattended, args))
}

// Apply plans and applies the root module in dir, or applies the saved plan that args name.
func (o *Oracle) Apply(ctx context.Context, engine, dir string, args ...string) (Result, error) {
	return o.runInstalled(ctx, engine, dir, ApplyArgs(args...))
}

var unattended = []string{"-json", "-input=false", "-lock=false"}

// ApplyArgs is the command line that Apply runs, for use in a Command.
func ApplyArgs(args ...string) []string {
	return slices.Concat([]string{"apply", "-auto-approve"}, unattended, args)
}

func (o *Oracle) runInstalled(ctx context.Context, engine, dir string, args []string) (Result, error) {
	if _, err := os.Stat(filepath.Join(dir, ".terraform", "modules", "modules.json")); err != nil {
		text, err := configurationText(dir)
		if err != nil {
			return Result{}, err
		}
		if bytes.Contains(text, []byte("module")) {
			// Whatever makes get fail is reported again, as a located diagnostic, by the command itself.
			if _, err := o.Run(ctx, Command{Engine: engine, Dir: dir, Args: []string{"get"}}); err != nil {
				return Result{}, err
			}
		}
	}
	return o.Run(ctx, Command{Engine: engine, Dir: dir, Args: args})
}

// Run runs any engine command. The engine's own failure is in the result; the error is for not getting an answer.
func (o *Oracle) Run(ctx context.Context, command Command) (Result, error) {
	binary, err := Binary(command.Engine)
	if err != nil {
		return Result{}, err
	}
	attached, release, err := o.attach(command.Dir)
	if err != nil {
		return Result{}, err
	}
	defer release()

	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	process := exec.CommandContext(ctx, binary, command.Args...)
	process.Dir, process.Env = command.Dir, slices.Concat(o.env, attached, command.Env)
	process.Stdout, process.Stderr, process.WaitDelay = &stdout, &stderr, time.Second
	err = process.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !exited {
		return Result{}, fmt.Errorf("%s %s: %w", command.Engine, strings.Join(command.Args, " "), errors.Join(ctx.Err(), err))
	}
	return newResult(process.ProcessState.ExitCode(), stdout.Bytes(), stderr.String()), nil
}
