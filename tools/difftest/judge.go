package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/tools/difftest/probe"
)

// The canary is a count that passes validation and always fails in the plan. An error in validation
// hides every later one, so only a plan that reports the canary has tried every probe.
const (
	canaryFile  = "canary.tf"
	canaryPlace = canaryFile + ":1"
	canary      = `resource "terraform_data" "canary" { count = length(uuid()) }` + "\n"
)

const stateFile = "terraform.tfstate"

type (
	// planFunc plans files, which hold the probes, after whatever the probes need to be applied first.
	planFunc  func(ctx context.Context, engine string, probes []*probe.Probe, files casefile.Files) (answer, error)
	checkFunc func(ctx context.Context, engine string, files casefile.Files) ([]casefile.Diagnostic, error)
)

// answer is what an engine said of a configuration.
type answer struct {
	Outcomes []casefile.Outcome `json:"outcomes"`
	Named    []int              `json:"named,omitempty"`   // the probes that the errors with no line name, as a cycle does
	State    string             `json:"state,omitempty"`   // what the plan started from
	Applied  casefile.Files     `json:"applied,omitempty"` // or what had been applied
}

// with adds the answer's prior state, or what was applied, to the files that were planned.
func (a answer) with(files casefile.Files) casefile.Files {
	files = files.WithApplied(a.Applied)
	if a.State != "" {
		files[stateFile] = a.State
	}
	return files
}

// judge gets the engine's and the analyser's verdicts on probes.
type judge struct {
	plan  planFunc
	check checkFunc // nil to only plan
}

// judge returns a verdict for each probe, in no particular order. It replans without the probes
// that hide others until each has a verdict of its own.
func (j judge) judge(ctx context.Context, engine string, probes []*probe.Probe) ([]verdict, error) {
	if len(probes) == 0 {
		return nil, nil
	}
	configuration := probe.Configure(probes, probe.Planned)
	files := maps.Clone(configuration.Files)
	files[canaryFile] = canary
	said, err := j.plan(ctx, engine, probes, files)
	if err != nil {
		return nil, err
	}

	verdicts := make([]verdict, len(probes))
	for i, p := range probes {
		verdicts[i] = verdict{engine: engine, probe: p}
	}
	complete, placed := attribute(said, configuration, verdicts)
	if !placed {
		return j.bisect(ctx, verdict{engine: engine, discarded: true}, probes)
	}
	if j.check != nil {
		found, err := j.check(ctx, engine, said.with(configuration.Files))
		if errors.Is(err, errCrashed) {
			return j.bisect(ctx, verdict{engine: engine, crash: err.Error()}, probes)
		} else if err != nil {
			return nil, err
		}
		for _, d := range found {
			if i, ok := configuration.Owner(d.Sink.Place()); ok {
				verdicts[i].found = append(verdicts[i].found, d)
			}
		}
	}
	if complete {
		return verdicts, nil
	}

	var failed []verdict
	var hidden []*probe.Probe
	for _, v := range verdicts {
		if len(v.outcomes) > 0 {
			v.early = true
			failed = append(failed, v)
		} else {
			hidden = append(hidden, v.probe)
		}
	}
	rest, err := j.judge(ctx, engine, hidden)
	return append(failed, rest...), err
}

// attribute gives each of the engine's errors to its probe. It reports whether the plan got past
// validation, and whether all errors, of which there must be one, had a place.
func attribute(said answer, configuration probe.Configuration, verdicts []verdict) (complete, placed bool) {
	for _, outcome := range said.Outcomes {
		i, ok := configuration.Owner(outcome.Place)
		switch {
		case ok:
			verdicts[i].outcomes = append(verdicts[i].outcomes, outcome)
		case outcome.Place == canaryPlace:
			complete = true
		case len(said.Named) > 0:
			for _, i := range said.Named {
				verdicts[i].outcomes = append(verdicts[i].outcomes, outcome)
			}
		default:
			return false, false
		}
	}
	return complete, len(said.Outcomes) > 0
}

// bisect finds the probes that spoil a whole run, as a crash does, and gives them the verdict spoilt.
func (j judge) bisect(ctx context.Context, spoilt verdict, probes []*probe.Probe) ([]verdict, error) {
	if len(probes) == 1 {
		spoilt.probe = probes[0]
		return []verdict{spoilt}, nil
	}
	var verdicts []verdict
	for half := range slices.Chunk(probes, (len(probes)+1)/2) {
		judged, err := j.judge(ctx, spoilt.engine, half)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, judged...)
	}
	return verdicts, nil
}
