package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/tools/difftest/probe"
)

// shrink simplifies a probe for as long as the analyser is wrong about it in the same way.
// Each step's candidates are independent probes, so that one plan tries many.
func (j judge) shrink(ctx context.Context, v verdict) (verdict, error) {
	for {
		smaller, ok, err := j.shrinkOnce(ctx, v)
		if err != nil || !ok {
			return v, err
		}
		v = smaller
	}
}

func (j judge) shrinkOnce(ctx context.Context, v verdict) (smaller verdict, ok bool, err error) {
	sizes, limit := map[*probe.Probe]int{}, size(v.probe)
	var candidates []*probe.Probe
	for _, candidate := range v.probe.Simpler() {
		if sizes[candidate] = size(candidate); sizes[candidate] < limit {
			candidates = append(candidates, candidate)
		}
	}
	bySize := func(a, b *probe.Probe) int { return cmp.Compare(sizes[a], sizes[b]) }
	slices.SortStableFunc(candidates, bySize)
	for batch := range slices.Chunk(candidates, probesPerPlan/4) {
		verdicts, err := j.judge(ctx, v.engine, batch)
		if err != nil {
			return verdict{}, false, err
		}
		alike := slices.DeleteFunc(verdicts, func(w verdict) bool { return w.class() != v.class() || w.wanted() != v.wanted() })
		if len(alike) > 0 {
			return slices.MinFunc(alike, func(a, b verdict) int { return bySize(a.probe, b.probe) }), true, nil
		}
	}
	return verdict{}, false, nil
}

func size(p *probe.Probe) int {
	total := 0
	for _, text := range p.Files("p", probe.Planned) {
		total += len(text)
	}
	return total
}

// save plans the probe alone, and writes that as a case in dir.
func (j judge) save(ctx context.Context, v verdict, dir string) (path string, err error) {
	alone := []*probe.Probe{v.probe}
	files := probe.Configure(alone, probe.Planned).Files
	said, err := j.plan(ctx, v.engine, alone, files)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s-%.4x.txtar", strings.ReplaceAll(v.class().String(), " ", "-"), sha256.Sum256(fmt.Append(nil, v.engine, files)))
	headline, _, _ := strings.Cut(v.headline(), "\n")
	c := casefile.Case{Path: filepath.Join(dir, name), Comment: "A generated probe, shrunk from: " + headline + "\n", Files: said.with(files)}
	if said.Applied != nil {
		c.Comment += "since: yes\n"
	}
	if (v.probe.Conditional() || v.probe.ReadsSecret()) && len(said.Outcomes) > 0 {
		c.Comment += "severity: error\nseverity: warning\n"
	}
	c.SetOutcomes(v.engine, said.Outcomes)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return c.Path, c.Write()
}
