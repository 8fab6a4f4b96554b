package explain

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Use is an argument of a resource that holds a value which may differ at apply.
type Use struct {
	Input    *value.Input
	In       *eval.Instance
	Block    *config.Block
	Argument string
	// Writer is the resource that rewrites the file which Input reads, or empty.
	Writer       string
	WriterHeader hcl.Range
}

const inconsistentPlan = `The error is "Provider produced inconsistent final plan".`

// Unstable tells a value that may differ between plan and apply.
func Unstable(p *plan.Plan, code diag.Code, use Use) diag.Finding {
	input, in, block, argument := use.Input, use.In, use.Block, use.Argument
	address, at := addrs.Qualify(in.Address(), block.Address), p.Editable(input.Range, in.Node)
	finding := diag.Finding{Code: code, Root: p.Module.Dir, Address: address, Range: at, Sink: at, Calls: plan.CallsTo(in.Node)}
	finding.Block, finding.Argument, finding.Occurrence = addrs.Qualify(in.Node.Address(), block.Address), argument, input.Name
	if use.Writer != "" {
		finding.Severity = diag.Warning
		finding.Say("Apply can fail", []string{input.Name + "() reads a file that " + brief(use.Writer) + " rewrites"},
			fmt.Sprintf("So %s of %s changes between plan and apply.", argument, address), inconsistentPlan)
		finding.Advice = "Use an attribute of the resource that writes the file, such as its content or its hash, or read the file with a data source."
		finding.Trace = []diag.Step{{Range: use.WriterHeader, Message: use.Writer + " rewrites the file during apply"}, {Range: input.Range, Message: input.Name + "() is evaluated during the plan, and again after that"}}
	} else {
		finding.Severity = diag.Info
		finding.Say("Apply can fail elsewhere", []string{argument + " holds " + input.Name},
			"If a saved plan is applied in another folder or by another user, "+address+" gets another value.", inconsistentPlan)
		finding.Advice = "Use path.module or path.root, which are relative, or an input variable."
		finding.Trace = []diag.Step{{Range: input.Range, Message: input.Name + " depends on where the engine runs"}}
	}
	used := block.Header
	if attribute := block.Body.Attributes[argument]; attribute != nil {
		used = attribute.Range()
	}
	finding.Trace = append(finding.Trace, diag.Step{Range: used, Message: "the plan records the value as " + argument + ", which must not change"})
	return finding
}
