package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
	"tfknown-ls/tools/difftest/probe"
)

// planner asks real engines, or repeats what they said before.
type planner struct {
	engines *oracle.Oracle
	family  probe.Family
	cache   string // a folder of answers named by the hash of their question, kept for ever; "" for none
}

// manifestFile takes the place of the get command, which newer engines refuse if a call does not fit its module.
const manifestFile = ".terraform/modules/modules.json"

// question is all that an answer depends on.
type question struct {
	Format  int // raise it when answers change their form or meaning
	Engine  string
	Applied casefile.Files
	Planned casefile.Files
	// Since means that the analyser is shown Applied in place of the state, so nothing is tainted.
	Since bool `json:",omitempty"`
}

func (p planner) plan(ctx context.Context, engine string, probes []*probe.Probe, files casefile.Files) (answer, error) {
	q := question{Format: 1, Engine: engine, Planned: files, Since: p.family == probe.Change}
	if p.family.HasPrior() {
		q.Applied = probe.Configure(probes, probe.Applied).Files
	}
	if p.cache == "" {
		return p.ask(ctx, q)
	}
	key, err := json.Marshal(q)
	if err != nil {
		return answer{}, err
	}
	path := filepath.Join(p.cache, fmt.Sprintf("%x.json", sha256.Sum256(key)))
	var said answer
	// An entry that was cut short does not parse, and so is asked again.
	if stored, err := os.ReadFile(path); err == nil && json.Unmarshal(stored, &said) == nil {
		return said, nil
	}
	if said, err = p.ask(ctx, q); err != nil {
		return answer{}, err
	}
	stored, err := json.Marshal(said)
	if err != nil {
		return answer{}, err
	}
	return said, errors.Join(os.MkdirAll(p.cache, 0o755), os.WriteFile(path, stored, 0o644))
}

func (p planner) ask(ctx context.Context, q question) (answer, error) {
	var said answer
	var err error
	if q.Applied != nil {
		if said.State, err = applyFiles(ctx, p.engines, q.Engine, q.Applied); err != nil || said.State == "" {
			return answer{}, err
		}
		if !q.Since {
			if said.State, err = taint([]byte(said.State)); err != nil {
				return answer{}, err
			}
		}
	}
	planned := said.with(q.Planned)
	planned[manifestFile] = probe.Manifest(q.Planned)
	result, err := planFiles(ctx, p.engines, q.Engine, planned)
	said.Outcomes = result.Outcomes()
	for _, failure := range result.Errors {
		if failure.Range == nil || failure.Range.Filename == "" {
			said.Named = append(said.Named, probe.Named(failure.Summary+failure.Detail)...)
		}
	}
	if q.Since {
		said.State, said.Applied = "", q.Applied
	}
	return said, err
}

// applyFiles returns the state that applying the files leaves, or "" if they do not apply. Any
// targets are applied first.
func applyFiles(ctx context.Context, engines *oracle.Oracle, engine string, files casefile.Files, targets ...string) (state string, err error) {
	steps := [][]string{nil}
	if len(targets) > 0 {
		steps = [][]string{strings.Fields("-target=" + strings.Join(targets, " -target=")), nil}
	}
	err = withFiles(files, func(dir string) error {
		for _, arguments := range steps {
			if result, err := engines.Apply(ctx, engine, dir, arguments...); err != nil || result.ExitCode != 0 {
				return err
			}
		}
		written, err := os.ReadFile(filepath.Join(dir, stateFile))
		state = string(written)
		return err
	})
	return state, err
}

// taint does what the taint command would to each resource that is named for it, without a run for each.
func taint(state []byte) (string, error) {
	var root map[string]any
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return "", err
	}
	for _, resource := range objects(root["resources"]) {
		if name, _ := resource["name"].(string); strings.HasSuffix(name, probe.TaintSuffix) {
			for _, instance := range objects(resource["instances"]) {
				instance["status"] = "tainted"
			}
		}
	}
	tainted, err := json.Marshal(root)
	return string(tainted) + "\n", err
}

func objects(list any) []map[string]any {
	var found []map[string]any
	elements, _ := list.([]any)
	for _, element := range elements {
		if object, ok := element.(map[string]any); ok {
			found = append(found, object)
		}
	}
	return found
}

func planFiles(ctx context.Context, engines *oracle.Oracle, engine string, files casefile.Files) (result oracle.Result, err error) {
	err = withFiles(files, func(dir string) (err error) {
		result, err = engines.Plan(ctx, engine, dir)
		return err
	})
	return result, err
}
