package oracle

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
)

// Release is one version of a provider, such as hashicorp/aws 5.100.0.
type Release struct{ Source, Version string }

// Name is the provider's type, such as aws.
func (r Release) Name() string { return path.Base(r.Source) }

func (r Release) String() string { return r.Source + " " + r.Version }

// Binary is the path of the installed release.
func (r Release) Binary() (string, error) {
	found, err := fs.Glob(os.DirFS(Dir()), path.Join("provider*/plugins/*/*", r.Name(), r.Version, runtime.GOOS+"_*/terraform-provider-*"))
	if err != nil || len(found) == 0 {
		return "", fmt.Errorf("%s is not installed in %s", r, Dir())
	}
	return filepath.Abs(filepath.Join(Dir(), found[0]))
}

// Install gets the release from conda-forge unless it is there. It needs the network, so call it before Isolate.
func (r Release) Install(ctx context.Context) error {
	if _, err := r.Binary(); err == nil {
		return nil
	}
	prefix := filepath.Join(Dir(), "provider-"+r.Name()+"-"+r.Version)
	output, err := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix,
		"--channel", "conda-forge", "terraform-provider-"+r.Name()+"="+r.Version).CombinedOutput()
	if err != nil {
		return fmt.Errorf("installing %s: %w: %s", r, err, output)
	}
	return nil
}

// Override writes to a file the CLI configuration that makes an engine use this release alone,
// and returns the entry for Command.Env that names it.
func (r Release) Override(file string) (string, error) {
	binary, err := r.Binary()
	if err != nil {
		return "", err
	}
	text := fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", r.Source, filepath.Dir(binary))
	return "TF_CLI_CONFIG_FILE=" + file, os.WriteFile(file, text, 0o644)
}
