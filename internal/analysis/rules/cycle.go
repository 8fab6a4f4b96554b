package rules

import (
	"cmp"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// No declaration may wait for itself.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.DependencyCycle: "Some declarations wait for one another"},
	Sites:  cycleSites,
})

const cycleAddress = "cycle"

// cycleSites gives the root a site for each cycle. One environment is enough to find them.
func cycleSites(p *Pass, node *graph.Node) []*plan.Site {
	if node.Parent != nil || p.OnlyReached || p.Only != "" && p.Only != cycleAddress {
		return nil
	}
	var sites []*plan.Site
	for _, cycle := range graph.Cycles(p.cycleStarts(node)) {
		site := cycleSite(node, cycle)
		// The graph has no edge from a block to itself. The engine refuses that only when it evaluates the block.
		if len(cycle) == 1 && !slices.ContainsFunc(p.Next.Instances(cycle[0].To.Node), existsForCertain) {
			site.Refusal = &eval.Outcome{NotReached: true}
		}
		sites = append(sites, site)
	}
	slices.SortFunc(sites, func(a, b *plan.Site) int { return cmp.Compare(a.Path, b.Path) })
	return sites
}

func existsForCertain(in *eval.Instance) bool { return in.Existence() == nil }

// cycleStarts lists where to look. After an edit, a new cycle passes through what was edited.
func (p *Pass) cycleStarts(root *graph.Node) []graph.Vertex {
	if p.Earlier == nil || p.Earlier.SitesIn(root)[cycleAddress] != nil {
		return root.CycleStarts()
	}
	var starts []graph.Vertex
	for _, v := range p.Earlier.Edited() {
		switch callee := v.Node.Called(v.Name.Name); {
		case v.Kind == addrs.Argument && callee != nil && callee.Module != nil:
			starts = append(starts, graph.Vertex{Node: callee, Name: addrs.Name{Kind: addrs.Variable, Name: v.Part}})
		case v.Kind == addrs.Local, v.Kind == addrs.Variable, v.Kind == addrs.Block && callee == nil:
			starts = append(starts, v)
		default:
			return root.CycleStarts() // it changes where references to a module lead
		}
	}
	return starts
}

func cycleSite(root *graph.Node, cycle graph.Cycle) *plan.Site {
	var names []string
	var trail *value.Trail
	from := cycle[len(cycle)-1].To
	for _, edge := range cycle {
		if edge.Reference != nil {
			trail = trail.Then(cycleStep(from, edge))
		}
		names, from = append(names, edge.To.String()), edge.To
	}
	names = slices.Compact(append([]string{from.String()}, names...))
	at := trail.Steps()[0].At.Range()
	block := &config.Block{Kind: config.Configuration, Address: cycleAddress, Header: at}
	site := siteAround(root, block, strings.Join(names, " → "), at)
	site.Demand, site.Refusal = staticDemand, &eval.Outcome{Problem: value.Cycle, Trail: trail, Sink: at, Why: "there is a cycle: " + site.Path}
	return site
}

// cycleStep tells one reference of a cycle.
func cycleStep(from graph.Vertex, edge graph.Edge) value.Step {
	at, home, block := edge.Reference.SourceRange(), from.Node, from.Block()
	if from.Kind == addrs.Start || from.Kind == addrs.Variable {
		home, block = from.Node.Parent, from.Node.Call
	}
	step := value.Step{Kind: value.Upstream, At: value.Span(at), Module: home.Key, Note: &value.Note{}}
	target := edge.To.String()
	if edge.To.Kind == addrs.End {
		target = "everything in " + target
	}
	step.Note.Remark = from.String() + " refers to " + target
	if block != nil && block.DependsOn.Holds(edge.Reference) {
		step.Kind, step.Note.Remark = value.DependsOn, "depends_on makes "+from.String()+" wait for "+target
	}
	return step
}
