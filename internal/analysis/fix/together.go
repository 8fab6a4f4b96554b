package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// Choice is the fix that is to be made for a finding.
type Choice struct {
	diag.Fix
	Finding diag.Finding
}

// Together chooses the best fix for as many findings as can be mended at once. The others must be
// asked about again after that.
func (pv *Prover) Together(findings []diag.Finding, unsafeToo bool) []Choice {
	if len(findings) == 0 || pv.unedited() == nil || pv.baseline() == nil {
		return nil
	}
	if chosen := pv.firstCandidates(findings, unsafeToo); len(chosen) > 0 {
		return chosen
	}
	var chosen []Choice
	taken := claims{}
	for _, finding := range findings {
		p := pv.unedited().Problem(finding)
		if !taken.allow(p, nil) {
			continue
		}
		if fix, found := pv.best(finding, unsafeToo); found && taken.allow(p, fix.Edits) {
			taken.add(p, fix.Edits)
			chosen = append(chosen, Choice{fix, finding})
		}
	}
	if len(chosen) > 1 {
		if _, after := pv.try(editsOf(chosen)); after == nil || harms(pv.baseline().outcome, after) {
			return chosen[:1]
		}
	}
	return chosen
}

// best returns a fix that came with the finding, or else the first that is proven.
func (pv *Prover) best(finding diag.Finding, unsafeToo bool) (diag.Fix, bool) {
	for _, fix := range finding.Fixes {
		if len(fix.Edits) > 0 && (fix.Safe || unsafeToo) {
			return fix, true
		}
	}
	for fix := range pv.proven(pv.baseline().causeOf(finding), unsafeToo) {
		return fix, true
	}
	return diag.Fix{}, false
}

// firstCandidates proves the first candidates of many findings in one analysis, and so keeps the cost
// of a root linear. It leaves out those that need a second step.
func (pv *Prover) firstCandidates(findings []diag.Finding, unsafeToo bool) []Choice {
	var chosen []Choice
	taken := claims{}
	for _, finding := range findings {
		p, drafts := pv.unedited().Problem(finding), syntax.Drafts{}
		if first, found := firstStep(p, unsafeToo); found && taken.allow(p, first.Edits) && first.addTo(drafts) {
			taken.add(p, first.Edits)
			chosen = append(chosen, Choice{describe(finding, []step{first}, drafts.Edits()), finding})
		}
	}
	// The second pass goes without those that the first did not cure.
	for pass := 0; pass < 2 && len(chosen) > 1; pass++ {
		edits, tried := editsOf(chosen), len(chosen)
		edited, after := pv.try(edits)
		if after == nil {
			break
		}
		var cured []diag.Finding
		chosen = slices.DeleteFunc(chosen, func(c Choice) bool {
			cause := pv.baseline().causeOf(c.Finding)
			cured = append(cured, cause...)
			return pv.baseline().remaining(cause, after, false) != nil
		})
		if len(chosen) == tried {
			if pv.holds(cured, edits, edited, after) {
				return chosen
			}
			break
		}
	}
	return nil
}

func firstStep(p *problem.Problem, unsafeToo bool) (step, bool) {
	for _, r := range recipes.For(p.Code) {
		if candidates := r.Propose(p); len(candidates) > 0 && (candidates[0].Safe() || unsafeToo) {
			return step{p, r, candidates[0]}, true
		}
	}
	return step{}, false
}

func editsOf(chosen []Choice) []source.Edit {
	var edits []source.Edit
	for _, c := range chosen {
		edits = append(edits, c.Edits...)
	}
	return edits
}

// claims has the top-level blocks that chosen fixes edit (true), or that their failing values pass
// through (false). Two fixes are independent if neither edits what the other has claimed.
type claims map[hcl.Range]bool

func (c claims) allow(p *problem.Problem, edits []source.Edit) bool {
	return !slices.ContainsFunc(placesOf(p), func(at hcl.Range) bool { return c[blockAround(p, at)] }) &&
		!slices.ContainsFunc(edits, func(edit source.Edit) bool {
			_, claimed := c[blockAround(p, edit.Range)]
			return claimed
		})
}

func (c claims) add(p *problem.Problem, edits []source.Edit) {
	for _, at := range placesOf(p) {
		c[blockAround(p, at)] = false
	}
	for _, edit := range edits {
		c[blockAround(p, edit.Range)] = true
	}
}

func placesOf(p *problem.Problem) []hcl.Range {
	places := []hcl.Range{p.Range, p.Sink}
	for _, hop := range p.Hops {
		places = append(places, hop.Range)
	}
	return places
}

// blockAround returns the top-level block that a range is in, or else stands for its whole file. It
// is the block, and not a local or an argument, because a fix realigns all of it.
func blockAround(p *problem.Problem, at hcl.Range) hcl.Range {
	if statement := p.StatementAround(at); statement != nil && p.TopBlock(statement) != nil {
		return p.TopBlock(statement).TypeRange
	}
	return hcl.Range{Filename: at.Filename}
}
