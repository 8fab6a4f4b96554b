package lsp

import (
	"context"
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// outcome is what the server keeps of a root's analysis. It is immutable. To stay small in a
// monorepo it holds the text and the Sites of open files only.
type outcome struct {
	*workspace.Analysis
	// shown is Findings, unless held says that half-typed text made them unfit to show.
	shown []diag.Finding
	held  bool
	// steadySetup is the Setup of the last outcome that was not held.
	steadySetup unit.Setup
	// vacated has the spots that the root's previous outcome marked and this one does not.
	vacated map[spot]bool
	// ranges has every span of the shown findings in the editor's terms.
	ranges map[hcl.Range]protocol.Range
	// ownSinks holds the files with a sink that are the user's own.
	ownSinks map[string]bool
	// echoes holds the findings whose sinks are marked as hints.
	echoes map[echo]bool
	// buffers has the open files as they were analysed.
	buffers map[string]*source.File
}

// analyze returns nil if ctx ends.
func (j *job) analyze(ctx context.Context, id unit.Root) *outcome {
	full, err := j.judge(ctx, id)
	if err != nil {
		return nil
	}
	broken := slices.DeleteFunc(slices.Clone(j.typedIn), func(path string) bool { return !full.Read(path) || !isBroken(j.snapshot, path) })
	if len(broken) > 0 && full.Setup.Reusable && j.previous != nil && !j.previous.steadySetup.Reusable {
		// What showed the folder to be a root is in the half-typed text.
		options := j.snapshot.Options()
		options.Roots = []string{id.Dir}
		if full, err = j.snapshot.WithOptions(options).Analyze(ctx, id); err != nil {
			return nil
		}
	}

	result := newOutcome(full, j.view)
	var earlier []diag.Finding
	if j.previous != nil {
		earlier = j.previous.shifted(j.view.documents, j.view.encoding).shown
	}
	if len(broken) > 0 {
		j.holdSteady(result, earlier, full.Sites, broken)
	}
	if j.midLine != "" && full.Read(j.midLine) {
		result.withholdNew(earlier)
	}
	result.vacated = vacated(earlier, result.shown)
	result.locate(j.view)
	if len(result.buffers) == 0 {
		j.snapshot.Release(id.Dir)
	}
	return result
}

// judge keeps what the verdicts read only for a root with an open file. A monorepo has too many others.
func (j *job) judge(ctx context.Context, id unit.Root) (*workspace.Analysis, error) {
	if !j.urgent {
		return j.snapshot.Analyze(ctx, id)
	}
	return j.snapshot.Reanalyze(ctx, id, orZero(j.previous).Analysis)
}

func newOutcome(full *workspace.Analysis, v *view) *outcome {
	kept := *full
	isOpen := func(site *diag.Site) bool { return v.documents[site.Range.Filename] != nil }
	open := 0
	for i := range full.Sites {
		if isOpen(&full.Sites[i]) {
			open++
		}
	}
	kept.Sites = make([]diag.Site, 0, open)
	for i := range full.Sites {
		if isOpen(&full.Sites[i]) {
			kept.Sites = append(kept.Sites, full.Sites[i])
		}
	}
	result := &outcome{Analysis: &kept, shown: slices.Concat(full.Findings, baseProblems(full, v)), steadySetup: full.Setup, buffers: map[string]*source.File{}}
	for path, open := range v.documents {
		if full.Read(path) {
			result.buffers[path] = open.file
		}
	}
	return result
}

// locate works out where the editor is to show the findings, while their files are at hand.
func (o *outcome) locate(v *view) {
	o.ranges, o.ownSinks, o.echoes = map[hcl.Range]protocol.Range{}, map[string]bool{}, echoesAmong(o.shown)
	for i := range o.shown {
		finding := &o.shown[i]
		for span := range spans(finding) {
			o.ranges[*span] = v.convert(*span)
		}
		if sink := finding.Sink.Filename; sink != "" && !v.snapshot.Skips(sink) {
			o.ownSinks[sink] = true
		}
	}
}

// read is Read, and false for a nil outcome.
func (o *outcome) read(path string) bool {
	return o != nil && o.Read(path)
}

// spans yields the spans of a finding that the editor is shown.
func spans(finding *diag.Finding) iter.Seq[*hcl.Range] {
	return func(yield func(*hcl.Range) bool) {
		if !yield(&finding.Range) || !yield(&finding.Sink) {
			return
		}
		for i := range finding.Trace {
			if !yield(&finding.Trace[i].Range) {
				return
			}
		}
	}
}

// places lists where a finding is marked: where the user can act, and the sink if that is
// somewhere else in the user's own files.
func (o *outcome) places(finding diag.Finding) []hcl.Range {
	if o.ownSinks[finding.Sink.Filename] && finding.Sink != finding.Range && !finding.Sink.Overlaps(finding.Range) {
		return []hcl.Range{finding.Range, finding.Sink}
	}
	return []hcl.Range{finding.Range}
}

// marked yields the file of each place of each finding. A nil outcome has none.
func (o *outcome) marked(yield func(string) bool) {
	if o == nil {
		return
	}
	for _, finding := range o.shown {
		for _, place := range o.places(finding) {
			if !yield(place.Filename) {
				return
			}
		}
	}
}

// setOutcome replaces what a root contributes, and tells the client what else it must ask for again.
func (s *server) setOutcome(analysed *root, next *outcome) {
	previous := analysed.outcome
	analysed.outcome = next
	for path := range previous.marked {
		s.untold[path] = true
		if delete(s.tellers[path], analysed); len(s.tellers[path]) == 0 {
			delete(s.tellers, path)
		}
	}
	for path := range next.marked {
		s.untold[path] = true
		if s.tellers[path] == nil {
			s.tellers[path] = map[*root]bool{}
		}
		s.tellers[path][analysed] = true
	}

	before, after := orZero(orZero(previous).Analysis), orZero(orZero(next).Analysis)
	if !slices.EqualFunc(before.Sites, after.Sites, func(a, b diag.Site) bool { return a.Label == b.Label }) && s.settings.InlayHints {
		signal(s.chores.refreshHints)
	}
	if analysed.isUrgent() && !sameSetup(before.Setup, after.Setup) {
		s.statusChanged()
	}
}

func sameSetup(a, b unit.Setup) bool {
	return a.Reusable == b.Reusable && a.Engine == b.Engine && a.EngineFrom == b.EngineFrom &&
		a.State == b.State && a.Workspace == b.Workspace && a.MissingModules == b.MissingModules && slices.Equal(a.VarFiles, b.VarFiles)
}
