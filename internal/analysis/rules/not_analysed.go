package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

var _ = register(Rule{Titles: map[diag.Code]string{diag.NotAnalysed: "Something was skipped"}})

// Skipped reports the modules that cannot be loaded, the text that cannot be read and the limits
// that were reached. It comes after all other rules, which may reach a limit.
func Skipped(p *Pass) {
	seen := map[*config.Module]bool{}
	limits := map[[2]string]int{} // each is told once for a file
	p.World.Root.Walk(func(node *graph.Node) {
		switch {
		case node.Module == nil && node.Gap.DownloadFailed:
			skip(p, diag.Warning, node.Parent, *node.Gap)
		case node.Module == nil:
			if node.Gap.Reason == value.OverLimit {
				limits[[2]string{node.Gap.Why, node.Gap.Range.Filename}]++
			}
			if node.Gap.Reason != value.SyntaxError && limits[[2]string{node.Gap.Why, node.Gap.Range.Filename}] <= 1 {
				skip(p, diag.Info, node.Parent, *node.Gap)
			}
		case !seen[node.Module]:
			seen[node.Module] = true
			for _, problem := range node.Module.Problems {
				skip(p, diag.Warning, node, value.Gap{Range: problem.Range, Why: problem.Message})
			}
		}
	})
	for _, gap := range p.World.Limits() {
		skip(p, diag.Info, nil, *gap)
	}
}

// skip reports something that was not analysed, at a place that the user can edit. The node is the
// module that the range is in, if known.
func skip(p *Pass, severity diag.Severity, node *graph.Node, gap value.Gap) {
	at := gap.Range
	if !p.Sources.Editable(at.Filename) {
		if node == nil {
			node = nodeOf(p, at.Filename)
		}
		at = p.Editable(at, node)
	}
	finding := diag.Finding{Code: diag.NotAnalysed, Severity: severity, Message: gap.Why, Fetchable: gap.Fetchable, Root: p.Module.Dir, Sink: at, Range: at}
	if node != nil {
		finding.Address, finding.Calls = node.Address(), plan.CallsTo(node)
	}
	p.Report(finding)
}

func nodeOf(p *Pass, path string) *graph.Node {
	found := p.World.Root
	p.World.Root.Walk(func(node *graph.Node) {
		if found == p.World.Root && plan.FileOf(node.Module, path) != nil {
			found = node
		}
	})
	return found
}
