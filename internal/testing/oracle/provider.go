package oracle

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// resident lists the providers that are started once and reattached, since starting one costs more
// than a plan. Providers that resolve relative paths, such as local, must start in each engine's folder.
var resident = []struct {
	name string
	// A provider process holds a single configuration, so one that has settings serves one run at a time.
	exclusive bool
}{{"aws", true}, {"cloudinit", false}, {"null", false}, {"random", false}, {"time", false}}

type provider struct {
	source, binary string
	turn           sync.Mutex // held during a run that uses an exclusive provider

	once    sync.Once // guards the fields below
	process *exec.Cmd
	address json.RawMessage
	err     error
}

func installedProviders(pins []Release) (map[string]*provider, error) {
	root, err := filepath.Abs(Dir())
	if err != nil {
		return nil, err
	}
	binaries, err := fs.Glob(os.DirFS(root), "providers/plugins/*/hashicorp/*/*/"+runtime.GOOS+"_*/terraform-provider-*")
	providers := map[string]*provider{}
	for _, binary := range binaries {
		name := strings.Split(binary, "/")[4]
		providers[name] = &provider{source: "hashicorp/" + name, binary: filepath.Join(root, binary)}
	}
	for _, pin := range pins {
		binary, err := pin.Binary()
		if err != nil {
			return nil, err
		}
		providers[pin.Name()] = &provider{source: pin.Source, binary: binary}
	}
	return providers, err
}

// devOverrides is the CLI configuration that makes the engines use the providers with no init.
func devOverrides(providers map[string]*provider) []byte {
	var entries []byte
	for _, p := range providers {
		entries = fmt.Appendf(entries, "    %q = %q\n", p.source, filepath.Dir(p.binary))
	}
	return fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n%s  }\n}\n", entries)
}

// attach starts the resident providers that the configuration in dir mentions, and returns the
// environment that points an engine at them. Call release when the engine has ended.
func (o *Oracle) attach(dir string) (env []string, release func(), err error) {
	text, err := configurationText(dir)
	if err != nil {
		return nil, nil, err
	}
	addresses := map[string]json.RawMessage{}
	var turns []*sync.Mutex
	for _, r := range resident {
		p := o.providers[r.name]
		if p == nil || !bytes.Contains(text, []byte(`"`+r.name)) {
			continue
		}
		if p.once.Do(func() { p.err = p.start(o.env) }); p.err != nil {
			return nil, nil, fmt.Errorf("starting the %s provider: %w", r.name, p.err)
		}
		addresses["registry.terraform.io/hashicorp/"+r.name] = p.address
		addresses["registry.opentofu.org/hashicorp/"+r.name] = p.address
		if r.exclusive {
			turns = append(turns, &p.turn)
		}
	}
	encoded, err := json.Marshal(addresses)
	if err != nil {
		return nil, nil, err
	}
	for _, turn := range turns {
		turn.Lock()
	}
	return []string{"TF_REATTACH_PROVIDERS=" + string(encoded)}, func() {
		for _, turn := range turns {
			turn.Unlock()
		}
	}, nil
}

func (p *provider) start(env []string) error {
	process := exec.Command(p.binary, "-debug")
	// In debug mode a provider formats a trace of every call unless it is told not to.
	process.Env = append([]string{"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off"}, env...)
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process = process
	for lines := bufio.NewScanner(output); lines.Scan(); {
		_, quoted, found := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS='")
		if !found {
			continue
		}
		var addresses map[string]json.RawMessage
		if err := json.Unmarshal([]byte(strings.TrimSuffix(quoted, "'")), &addresses); err != nil {
			return err
		}
		for _, address := range addresses {
			p.address = address
		}
		go func() { _, _ = io.Copy(io.Discard, output) }() // a full pipe would block the provider
		return nil
	}
	return fmt.Errorf("%s ended without printing its address", p.binary)
}

func (p *provider) stop() {
	if p.process != nil {
		_ = p.process.Process.Kill() // it may have ended already
		_ = p.process.Wait()
	}
}

// configurationText joins every configuration file under dir.
func configurationText(dir string) ([]byte, error) {
	var text []byte
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		extension := filepath.Ext(strings.TrimSuffix(path, ".json"))
		if err != nil || !entry.Type().IsRegular() || extension != ".tf" && extension != ".tofu" {
			return err
		}
		content, err := os.ReadFile(path)
		text = append(text, content...)
		return err
	})
	return text, err
}
