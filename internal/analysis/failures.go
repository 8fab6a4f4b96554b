package analysis

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// reportFailures turns failures into findings, telling each cause once.
func (a *analyzer) reportFailures() {
	type sink struct {
		at      hcl.Range
		node    *eval.Node
		problem eval.Problem
	}
	var distinct []*failure
	var fatal []eval.Place
	told := map[sink]bool{}
	for _, f := range a.failures {
		// A null that breaks a local breaks every count that uses it, and is reported at the local.
		if key := (sink{f.Sink, f.Node, f.Problem}); !told[key] {
			told[key] = true
			distinct = append(distinct, f)
		}
		if a.severity(f) == diag.Error {
			fatal = append(fatal, f.Place)
		}
	}
	fatalBefore := a.world.FirstOf(fatal)
	for _, f := range distinct {
		if !f.early && a.plan.Argument(f.Block).Range().Overlaps(f.Sink) {
			if first, ok := fatalBefore(f.Place); ok {
				f.hiddenBy = eval.Qualify(first.Node.Address(), first.Block.Address)
			}
		}
		a.result.Findings = append(a.result.Findings, a.finding(f))
	}
}

func (a *analyzer) severity(f *failure) diag.Severity {
	switch {
	case f.engines != nil:
		return diag.Info
	case len(f.conditions) > 0 || f.defaults || f.hiddenBy != "" || f.Trail.Doubtful():
		return diag.Warning
	case (f.newEnvironment || a.mayExistRemotely(f) != nil) && !a.FirstApply:
		return diag.Warning
	}
	return diag.Error
}

// mayExistRemotely returns the step at which a failure takes a resource to be new, if a state out
// of sight may have it.
func (a *analyzer) mayExistRemotely(f *failure) *value.Step {
	if !a.RemoteState || a.State != nil {
		return nil
	}
	return f.step(value.Created, value.Unset)
}

func (a *analyzer) finding(f *failure) diag.Finding {
	argument := a.plan.Argument(f.Block)
	return diag.Finding{
		Code:     diag.Code(string(f.Problem) + "-" + strings.ReplaceAll(argument.Name, "_", "-")),
		Severity: a.severity(f),
		Message:  a.message(f), Advice: a.advice(f),
		Root: a.Module.Dir, Address: f.address(),
		Sink: f.Sink, Range: a.blame(f), Site: argument.Range(),
		Trace: a.trace(f), Hops: a.hops(f.steps), Calls: callsTo(f.Node), NewEnvironment: f.newEnvironment,
	}
}

func (f *failure) address() string { return eval.Qualify(f.module, f.Block.Address) }

// name is the failing block in prose.
func (f *failure) name() string { return brief(f.address()) }

// brief cuts the outer module calls from a long address, which a finding has in full.
func brief(address string) string {
	if last := strings.LastIndex(address, ".module."); last >= 0 && strings.HasPrefix(address, "module.") && !strings.Contains(address, `"`) {
		return "…" + address[last+1:]
	}
	return address
}

// blame returns where the user can act: the depends_on that defers a read, else the argument
// nearest the origin that carries the value down to the sink's module, else the sink.
func (a *analyzer) blame(f *failure) hcl.Range {
	if step := f.step(value.DependsOn); step != nil && a.Sources.Editable(step.At.Range().Filename) {
		return step.At.Range()
	}
	for _, step := range f.steps {
		leadsToSink := step.Module == f.Node.Key || strings.HasPrefix(f.Node.Key, step.Module+".")
		if step.Kind == value.Argument && leadsToSink && a.Sources.Editable(step.At.Range().Filename) {
			return underline(step.At.(*hclsyntax.Attribute))
		}
	}
	return a.editable(f.Sink, f.Node)
}

// underline returns a whole argument, or just its name if it takes several lines.
func underline(argument *hclsyntax.Attribute) hcl.Range {
	if whole := argument.Range(); whole.Start.Line == whole.End.Line {
		return whole
	}
	return argument.NameRange
}

func (a *analyzer) hops(steps []value.Step) []diag.Hop {
	hops := make([]diag.Hop, len(steps))
	for i, step := range steps {
		hops[i] = diag.Hop{Kind: step.Kind, Range: step.At.Range(), Name: step.Name, Module: step.Module}
		if node := a.world.Find(step.Module); node != nil && node.Module != nil {
			hops[i].Dir = node.Module.Dir
		}
		if step.Note != nil && step.Note.Moves != nil {
			hops[i].Moves = step.Note.Moves()
		}
	}
	return hops
}
