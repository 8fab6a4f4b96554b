package lsp

import (
	"context"
	"iter"
	"path/filepath"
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
	// buffers has the open files as they were analysed.
	buffers map[string]*source.File
	isUnit  bool
	// hasUnsureSites means that some count or for_each, in any file, got no verdict, and needsWorkspace that
	// one has none for want of terraform.workspace.
	hasUnsureSites, needsWorkspace bool

	// shown is Findings, unless held says that half-typed text made them unfit to show.
	shown []diag.Finding
	held  bool
	// withheld has the new findings that wait for the user to finish typing a line.
	withheld []diag.Finding
	line     typedLine
	// steadySetup is the Setup from before a syntax error.
	steadySetup unit.Setup
	// cured has the causes that the root's previous outcome showed, and this one does not.
	cured map[diag.Cause]bool

	// ranges has every span of the shown findings in the editor's terms, and folders the name of its folder.
	ranges  map[hcl.Range]protocol.Range
	folders map[string]string
	// ownSinks holds the files with a sink that are the user's own.
	ownSinks map[string]bool
	// faintSinks holds the findings whose sinks are marked only as hints.
	faintSinks map[diag.ID]bool
}

func newOutcome(full *workspace.Analysis, v *view) *outcome {
	result := &outcome{
		Analysis: full.Reduced(func(site *diag.Site) bool { return v.documents[site.Range.Filename] != nil }),
		buffers:  map[string]*source.File{}, isUnit: isUnit(v.snapshot, full.Root.Dir),
		shown: slices.Concat(full.Findings, baseProblems(full, v)), steadySetup: full.Setup,
		hasUnsureSites: slices.ContainsFunc(full.Sites, func(site diag.Site) bool { return site.Verdict == diag.Unsure }),
		needsWorkspace: slices.ContainsFunc(full.Sites, func(site diag.Site) bool { return site.NeedsWorkspace }),
	}
	for path, open := range v.documents {
		if full.Read(path) {
			result.buffers[path] = open.file
		}
	}
	return result
}

// locate works out where the editor is to show the findings, while their files are at hand.
func (o *outcome) locate(ctx context.Context, v *view) {
	o.ranges, o.folders = map[hcl.Range]protocol.Range{}, map[string]string{}
	o.ownSinks, o.faintSinks = map[string]bool{}, faintSinks(o.shown)
	for i := range o.shown {
		finding := &o.shown[i]
		for span := range spans(finding) {
			o.ranges[*span] = v.convert(*span)
			if dir := filepath.Dir(span.Filename); o.folders[dir] == "" && span.Filename != "" {
				o.folders[dir] = v.name(ctx, o.Root, dir)
			}
		}
		if sink := finding.Sink.Filename; sink != "" && !v.snapshot.Skips(sink) {
			o.ownSinks[sink] = true
		}
	}
}

// read is Read, and false for a nil outcome.
func (o *outcome) read(path string) bool { return o != nil && o.Read(path) }

// dependsOn is DependsOn, and false for a nil outcome.
func (o *outcome) dependsOn(path string) bool { return o != nil && o.DependsOn(path) }

// mentions reports whether a finding is in a file, or leads through it.
func (o *outcome) mentions(path string) bool {
	for span := range o.ranges {
		if span.Filename == path {
			return true
		}
	}
	return false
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
func (o *outcome) places(finding *diag.Finding) []hcl.Range {
	if o.ownSinks[finding.Sink.Filename] && finding.Sink != finding.Range && !finding.Sink.Overlaps(finding.Range) {
		return []hcl.Range{finding.Range, finding.Sink}
	}
	return []hcl.Range{finding.Range}
}

// markedFiles yields the file of each place of each finding. A nil outcome has none.
func (o *outcome) markedFiles(yield func(string) bool) {
	if o == nil {
		return
	}
	for i := range o.shown {
		for _, place := range o.places(&o.shown[i]) {
			if !yield(place.Filename) {
				return
			}
		}
	}
}

// sameLabels reports whether two outcomes, which may be nil, give the same inlay hints.
func sameLabels(a, b *outcome) bool {
	before, after := orZero(orZero(a).Analysis), orZero(orZero(b).Analysis)
	return slices.EqualFunc(before.Sites, after.Sites, func(a, b diag.Site) bool { return a.Label == b.Label })
}

// sameFindings reports whether two outcomes, which may be nil, show the same findings at the same places.
func sameFindings(a, b *outcome) bool {
	return a != nil && b != nil && slices.EqualFunc(a.shown, b.shown, func(a, b diag.Finding) bool {
		return workspace.CompareFindings(a, b) == 0
	})
}

// verdict sums up a plan. A greater one is worse.
type verdict uint8

const (
	passes verdict = iota
	// incomplete means that no failure was found, and that something was not analysed.
	incomplete
	// pending means that there is no outcome yet, or that new findings wait for the end of a line.
	pending
	mayFail
	fails
)

func (v verdict) String() string {
	return [...]string{"passes", "incomplete", "pending", "mayFail", "fails"}[v]
}

func (o *outcome) verdict() verdict {
	if o == nil {
		return pending
	}
	worst := passes
	if o.held {
		worst = pending
	} else if o.hasUnsureSites || o.needsWorkspace {
		worst = incomplete
	}
	for _, finding := range o.shown {
		switch {
		case finding.Code == diag.NotAnalysed:
			worst = max(worst, incomplete)
		case finding.Severity == diag.Error:
			worst = fails
		case finding.Severity == diag.Warning:
			worst = max(worst, mayFail)
		}
	}
	return worst
}
