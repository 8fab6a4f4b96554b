package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/unit"
)

// Change is how the files differ from a base revision.
type Change struct {
	Base *git.Base
	// Files counts those that differ.
	Files int
	// IsIncidental means that they are all untracked, and none is code: a job has saved a report, or run init.
	IsIncidental bool
	reach        *Reach
	// foreign lists the folders of which git cannot tell what has changed.
	foreign []string
}

// Change compares the files with a base that was found. unsaved lists the buffers that differ from the disk.
func (s *Snapshot) Change(base *git.Base, unsaved ...string) (*Change, error) {
	changes, err := s.Loader().BaseTree(base).Changes()
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(changes.Paths, unsaved)
	isIncidental := len(changes.Untracked) == len(paths) && !slices.ContainsFunc(paths, func(path string) bool {
		isTerragrunt := filepath.Ext(path) == ".hcl" && filepath.Base(path) != ".terraform.lock.hcl"
		return config.IsConfigFile(path) || config.IsVariablesFile(path) || isTerragrunt
	})
	return &Change{
		Base: base, Files: len(paths), IsIncidental: isIncidental, reach: s.Reach(paths), foreign: changes.Foreign,
	}, nil
}

// MayReach reports whether the change may reach the roots in a folder, without analysing them.
func (c *Change) MayReach(dir string) bool { return c.isForeign(dir) || c.reach.MayRead(dir) }

// Reaches reports whether the change alters anything that an analysis looked at.
func (c *Change) Reaches(a *Analysis) bool {
	return c.isForeign(a.Root.Dir) || slices.ContainsFunc(c.reach.Paths, a.DependsOn)
}

// isForeign reports whether git does not hold a root, such as one that CDKTF generates.
func (c *Change) isForeign(dir string) bool {
	return slices.ContainsFunc(c.foreign, func(folder string) bool {
		// Terragrunt makes the members of a stack from files that git does hold.
		return files.Within(folder, dir) && !c.reach.snapshot.options.Skips(folder)
	})
}

// MarkNew returns a copy of an analysis in which NewSince is set on just the findings that the base
// lacks, or has less gravely. It fails only when ctx ends.
func (s *Snapshot) MarkNew(ctx context.Context, a *Analysis, change *Change) (*Analysis, error) {
	switch {
	case a.Crash != "" || change.isForeign(a.Root.Dir):
		return a.WithAllNew(change.Base.Name), nil
	case !change.Reaches(a):
		return a.WithAllNew(""), nil
	}
	marked := *a
	marked.Findings = slices.Clone(a.Findings)
	var open []*diag.Finding
	for i := range marked.Findings {
		// The analyser has compared the plan's failures itself, instance by instance.
		if finding := &marked.Findings[i]; !finding.FailsPlan() || !a.hasBase {
			open = append(open, finding)
		}
	}
	if len(open) == 0 {
		return a, nil
	}
	atBase := s.at(change.Base)
	former, existed := s.Loader().Former(a.Root)
	if !existed {
		former = unit.Root{Dir: a.Root.Dir} // a new environment inherits what is wrong with its folder
	}
	before, err := atBase.Analyze(ctx, former)
	if err != nil {
		return nil, err
	}
	marked.Crash = before.Crash
	old := before.Findings
	open, old = withoutPairs(open, old, identity, identity)
	open, _ = withoutPairs(open, old, s.wording, atBase.wording)

	for _, finding := range open {
		finding.NewSince = change.Base.Name
		// The module's callers may be passing a computed value already.
		isTrap := finding.Severity == diag.Hint && finding.Code != rules.NullableInput
		_, hasOwnSeverity := s.Settings(a.Root.Dir).Severities[finding.Code]
		if isTrap && before.Setup.Reusable && !hasOwnSeverity {
			finding.Severity = diag.Warning
		}
	}
	return &marked, nil
}

// WithAllNew returns the analysis, or a copy, in which every finding is new since a base, or with "" none is.
func (a *Analysis) WithAllNew(base string) *Analysis {
	if !slices.ContainsFunc(a.Findings, func(finding diag.Finding) bool { return finding.NewSince != base }) {
		return a
	}
	marked := *a
	marked.Findings = slices.Clone(a.Findings)
	for i := range marked.Findings {
		marked.Findings[i].NewSince = base
	}
	return &marked
}

// at returns the files as a base has them.
func (s *Snapshot) at(base *git.Base) *Snapshot {
	made := s.WithOptions(s.options)
	made.view = files.NewView(s.Loader().BaseTree(base))
	kept, _ := s.bases.LoadOrStore(base, made)
	return kept.(*Snapshot)
}

// withoutPairs pairs each finding with one of the base that has the same key and is as grave, and
// returns the rest of both.
func withoutPairs(
	now []*diag.Finding, before []diag.Finding, keyNow, keyBefore func(*diag.Finding) diag.ID,
) (unpaired []*diag.Finding, left []diag.Finding) {
	byKey := map[diag.ID][]int{}
	for i := range before {
		key := keyBefore(&before[i])
		byKey[key] = append(byKey[key], i)
	}
	isPaired := make([]bool, len(before))
	for _, finding := range now {
		key := keyNow(finding)
		candidates := byKey[key]
		n := slices.IndexFunc(candidates, func(i int) bool { return before[i].Severity >= finding.Severity })
		if n < 0 {
			unpaired = append(unpaired, finding)
			continue
		}
		isPaired[candidates[n]] = true
		candidates[n] = candidates[0]
		byKey[key] = candidates[1:]
	}
	for i, finding := range before {
		if !isPaired[i] {
			left = append(left, finding)
		}
	}
	return unpaired, left
}

// identity is a finding's ID, wherever its root lies.
func identity(finding *diag.Finding) diag.ID {
	id := finding.ID()
	id.Root = ""
	return id
}

// wording knows a finding by the text at its sink, which stays the same when its block is renamed or
// moved into a module.
func (s *Snapshot) wording(finding *diag.Finding) diag.ID {
	if finding.Fetchable {
		return diag.ID{Code: finding.Code} // its sink is the very name of the call
	}
	var text []byte
	if file, err := s.File(finding.Sink.Filename); err == nil {
		text = file.Slice(finding.Sink)
	}
	if len(text) == 0 {
		return identity(finding)
	}
	return diag.ID{Code: finding.Code, Occurrence: strings.Join(strings.Fields(string(text)), "")}
}
