// Package explain words what an analysis has found: messages, traces, advice and hover.
package explain

import (
	"bytes"
	"fmt"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Finding tells a failure.
func Finding(p *plan.Plan, f *plan.Failure) diag.Finding {
	finding := diag.Finding{
		Code:     f.Site.Demand.Code(f.Problem),
		Severity: p.Severity(f),
		Root:     p.Module.Dir, Address: f.Address(), Problem: f.Problem,
		Block: f.Site.Address(), Argument: f.Site.Path, Occurrence: occurrence(f),
		Sink: f.Sink, Site: f.Site.Argument.Range(),
		Calls: plan.CallsTo(f.Site.Node), NewEnvironment: f.NewEnvironment,
	}
	if f.Problem.IsAboutValue() {
		say(p, f, &finding)
		finding.Advice = advice(p, f)
		finding.Range, finding.Trace, finding.Hops = blame(p, f), trace(p, f), hops(p, f.Steps)
	} else {
		tellOtherError(p, f, &finding)
	}
	if f.New {
		finding.NewSince = p.Base.Name()
	}
	return finding
}

// brief cuts the outer module calls from a long address, which a finding has in full.
func brief(address string) string {
	if last := strings.LastIndex(address, ".module."); last >= 0 && strings.HasPrefix(address, "module.") && !strings.Contains(address, `"`) {
		return "…" + address[last+1:]
	}
	return address
}

func hops(p *plan.Plan, steps []value.Step) []diag.Hop {
	hops := make([]diag.Hop, len(steps))
	for i, step := range steps {
		hops[i] = diag.Hop{Kind: step.Kind, Range: step.At.Range(), Name: step.Name, Module: step.Module}
		if node := p.World.Root.Find(step.Module); node != nil && node.Module != nil {
			hops[i].Dir = node.Module.Dir
		}
	}
	return hops
}

// occurrence tells a failure from the others of its argument. A count fails as a whole. Elsewhere it is
// the text of the sink, numbered if the block has that text before.
func occurrence(f *plan.Failure) string {
	file := plan.FileOf(f.Site.Node.Module, f.Sink.Filename)
	if f.Site.Demand.Repeats || file == nil {
		return f.Site.Path
	}
	text, earlier := file.Slice(f.Sink), 0
	header := f.Site.Block.Header
	if f.Site.Argument.Range().Overlaps(f.Sink) && f.Sink.Filename == header.Filename && header.Start.Byte <= f.Sink.Start.Byte {
		earlier = bytes.Count(file.Text[header.Start.Byte:f.Sink.Start.Byte], text)
	}
	return fmt.Sprintf("%s#%d", bytes.Join(bytes.Fields(text), nil), earlier)
}
