package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
)

// Loss is an object that exists, and that the plan destroys or replaces once a fix lets it pass.
type Loss struct {
	// Name is its address. Where is empty, or names the other root or environment that it is in.
	Name, Where       string
	Replaced, Certain bool
}

// Impact is what edits do to a root that they were not made for.
type Impact struct {
	// Harms means that something is worse there, or that a block which planned has other instances.
	Harms  bool
	Losses []Loss
}

// ImpactOn compares a root before and after edits. rekeys means that they may change instance keys.
func ImpactOn(ctx context.Context, unedited, edited Project, rekeys bool) Impact {
	before, after := open(ctx, unedited), open(ctx, edited)
	if before == nil || after == nil {
		return Impact{Harms: before != after}
	}
	if harms(before, after) {
		return Impact{Harms: true}
	}
	cured := slices.DeleteFunc(slices.Clone(before.Findings), func(f diag.Finding) bool {
		return !before.failsNow(&f) || after.findings[f.ID()] != nil && after.failsNow(after.findings[f.ID()])
	})
	if len(cured) == 0 && !rekeys {
		return Impact{}
	}
	return Impact{Losses: lossesOf(before, after, cured, rekeys)}
}

// lossesOf lists what the plan does not keep after edits that cure some findings. A failing plan may be
// all that protects an object, so every certain loss counts, whatever brings it about. A doubt counts
// only if it is about what a finding is about, or about instances whose keys the edits may change.
func lossesOf(before, after *version, cured []diag.Finding, rekeys bool) []Loss {
	origins, failing := map[string]bool{}, map[string]bool{}
	for _, finding := range cured {
		failing[finding.Block] = true
		if len(finding.Hops) > 0 {
			origins[finding.Hops[0].Name] = true
		}
	}
	target := after.Target
	if rekeys && target.RemoteState && target.State == nil && !target.FirstApply && !target.BaseIsApplied() {
		return []Loss{{Name: "the instances that the remote state has under the old keys"}}
	}
	earlier := map[string]bool{}
	if rekeys || len(cured) == 0 {
		for _, loss := range before.Losses() {
			earlier[loss.Object.Address.String()] = true
		}
	}
	var losses []Loss
	for _, finding := range cured {
		// Other inputs than those in sight bring this failure about, so what exists is not in sight either.
		if rekeys && finding.Severity < diag.Error && !finding.NewEnvironment && baseDeclares(after.Target, finding.Block) {
			losses = append(losses, Loss{Name: finding.Block})
		}
	}
	for _, loss := range after.Losses() {
		block, isNew := loss.Object.Address.Block(), !earlier[loss.Object.Address.String()]
		counts := loss.Certain || loss.Kind == prior.Destroyed ||
			loss.Kind == prior.Replaced && origins[loss.Object.Address.String()]
		isRekeyed := rekeys && (isNew || isWithin(block, failing))
		if isRekeyed || counts && (isNew || len(cured) > 0) {
			losses = append(losses, Loss{Name: loss.Name(), Replaced: loss.Kind == prior.Replaced, Certain: loss.Certain})
		}
	}
	return losses
}

// baseDeclares reports whether the base is taken as applied, and has the block at an address.
func baseDeclares(target *analysis.Target, address string) bool {
	if !target.BaseIsApplied() || target.Base.Target() == nil {
		return false
	}
	base := target.Base.Target()
	_, block := findBlock(graph.NewRoot(base.Module, base.Sources), address)
	return block != nil
}

// isWithin reports whether a block, or a module call above it, is among some addresses.
func isWithin(block addrs.Address, addresses map[string]bool) bool {
	return len(block) > 0 && (addresses[block.String()] || isWithin(block[:len(block)-1], addresses))
}

// tellLosses words losses for a title: "the plan then destroys a and b, and may replace c".
func tellLosses(losses []Loss) string {
	var clauses []string
	told := map[string]bool{}
	for _, verb := range []struct {
		words             string
		replaced, certain bool
	}{{"destroys", false, true}, {"replaces", true, true}, {"may destroy", false, false}, {"may replace", true, false}} {
		var names []string
		for _, loss := range losses {
			if loss.Replaced != verb.replaced || loss.Certain != verb.certain || told[loss.Name] {
				continue
			}
			told[loss.Name] = true
			if loss.Where != "" {
				loss.Name += " (in " + loss.Where + ")"
			}
			names = append(names, loss.Name)
		}
		if len(names) > 0 {
			clauses = append(clauses, fmt.Sprintf("%s %s", verb.words, strings.Join(firstFew(names, "objects"), ", ")))
		}
	}
	return "the plan then " + strings.Join(clauses, ", and ")
}
