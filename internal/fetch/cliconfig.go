package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/hcl"
	svchost "github.com/hashicorp/terraform-svchost"

	"tfknown-ls/internal/modcache"
)

const tokenPrefix = "TF_TOKEN_"

// cliConfig is what the engine's CLI configuration says about registries.
type cliConfig struct {
	tokens   map[svchost.Hostname]string
	services map[svchost.Hostname]map[string]any
	// terragruntToken is for the tfr:// sources whose host has no token.
	terragruntToken string
	notes           []string
}

func (c cliConfig) token(wanted modcache.Package) string {
	if wanted.IsTerragrunt {
		return cmp.Or(c.tokens[wanted.Registry.Host], c.terragruntToken)
	}
	return c.tokens[wanted.Registry.Host]
}

func loadCLIConfig(environ []string) (cliConfig, error) {
	config := cliConfig{tokens: map[svchost.Hostname]string{}, services: map[svchost.Hostname]map[string]any{}}
	variables := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	config.terragruntToken = strings.TrimSpace(variables["TG_TF_REGISTRY_TOKEN"])
	for _, path := range cliConfigFiles(variables) {
		switch err := config.read(path); {
		case errors.Is(err, fs.ErrNotExist): // the engines, too, only warn
			config.notes = append(config.notes, fmt.Sprintf("the CLI configuration file %s does not exist", path))
		case err != nil:
			err = fmt.Errorf("the CLI configuration cannot be read: %w", err)
			return config, curable{err, "Correct that file, or TF_CLI_CONFIG_FILE."}
		}
	}
	for name, token := range variables {
		if encoded, found := strings.CutPrefix(name, tokenPrefix); found && token != "" {
			written := strings.NewReplacer("__", "-", "_", ".").Replace(encoded)
			if host, err := svchost.ForComparison(svchost.ForDisplay(written)); err == nil {
				config.tokens[host] = strings.TrimSpace(token)
			}
		}
	}
	return config, nil
}

// tokenVariable is the environment variable that holds a host's token.
func tokenVariable(host svchost.Hostname) string {
	return tokenPrefix + strings.NewReplacer("-", "__", ".", "_").Replace(host.String())
}

// cliConfigFiles lists the files of both engines. A later one outranks an earlier one.
func cliConfigFiles(variables map[string]string) []string {
	if named := cmp.Or(variables["TF_CLI_CONFIG_FILE"], variables["TERRAFORM_CONFIG"]); named != "" {
		return []string{named}
	}
	patterns := [][2]string{
		{"XDG_CONFIG_HOME", "opentofu/tofurc"},
		{"XDG_CONFIG_HOME", "opentofu/*.tfrc"}, {"XDG_CONFIG_HOME", "opentofu/*.tfrc.json"},
		{"HOME", ".terraformrc"}, {"HOME", ".tofurc"},
		{"HOME", ".terraform.d/*.tfrc"}, {"HOME", ".terraform.d/*.tfrc.json"},
	}
	if runtime.GOOS == "windows" {
		patterns = [][2]string{
			{"APPDATA", "terraform.rc"}, {"APPDATA", "tofu.rc"},
			{"APPDATA", "terraform.d/*.tfrc"}, {"APPDATA", "terraform.d/*.tfrc.json"},
		}
	}
	var paths []string
	for _, pattern := range patterns {
		if dir := variables[pattern[0]]; dir != "" {
			matches, _ := filepath.Glob(filepath.Join(dir, pattern[1]))
			paths = append(paths, matches...)
		}
	}
	return paths
}

func (c cliConfig) read(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		Credentials map[string]map[string]any `hcl:"credentials"`
		Hosts       map[string]*struct {
			Services map[string]any `hcl:"services"`
		} `hcl:"host"`
	}
	// The engines read these files as HCL 1. Its errors quote the text, which may be a token.
	if hcl.Unmarshal(text, &file) != nil {
		return errors.New(path + " has a syntax error")
	}
	for written, credentials := range file.Credentials {
		if host, err := svchost.ForComparison(written); err == nil {
			c.tokens[host], _ = credentials["token"].(string)
		}
	}
	for written, block := range file.Hosts {
		if host, err := svchost.ForComparison(written); err == nil && block != nil {
			c.services[host] = block.Services
		}
	}
	return nil
}
