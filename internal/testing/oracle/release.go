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
	// Older packages have the program in bin.
	for _, pattern := range []string{
		path.Join("provider*/plugins/*/*", r.Name(), r.Version, runtime.GOOS+"_*/terraform-provider-*"),
		"provider*/bin/terraform-provider-" + r.Name() + "_v" + r.Version + "_*",
	} {
		if found, _ := fs.Glob(os.DirFS(Dir()), pattern); len(found) > 0 { // a malformed name finds nothing
			return filepath.Abs(filepath.Join(Dir(), found[0]))
		}
	}
	return "", fmt.Errorf("%s is not installed in %s (run go run ./tools/providerfacts -install %s=%s)", r, Dir(), r.Name(), r.Version)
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
