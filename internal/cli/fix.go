package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// maxFixRounds stops fixes that keep making work for each other.
const maxFixRounds = 200

// changes is what the fixes of a run make of the files.
type changes struct {
	original *workspace.Snapshot
	// files is keyed by the path that a link leads to, so that a shared file is changed once.
	files   map[string]*fileChange
	applied []appliedFix
}

type fileChange struct {
	// path is how the analysis names the file.
	path          string
	isNew         bool
	before, after []byte
}

type appliedFix struct {
	diag.Fix
	finding diag.Finding
}

// fixAll applies fixes to the snapshot and analyses again, until no fix is left.
func (r *checkRun) fixAll(ctx context.Context, made *changes) error {
	for range maxFixRounds {
		batch := chooseFixes(r.outcomes, false)
		if len(batch) == 0 && r.flags.unsafeFixes {
			batch = chooseFixes(r.outcomes, true)
		}
		if len(batch) == 0 {
			return nil
		}
		next, paths, err := made.apply(r.snapshot, batch)
		if err != nil {
			return err
		}
		r.snapshot = next
		if err := r.analyze(ctx, paths); err != nil {
			return err
		}
	}
	return fmt.Errorf("nothing was fixed: fixes were still on offer after %d rounds; fix one folder at a time", maxFixRounds)
}

// chooseFixes takes the first eligible fix of as many findings as can be fixed together. Each was
// proven alone, so those of a batch must be independent: the rest are proven anew in the next round.
func chooseFixes(outcomes []outcome, unsafe bool) []appliedFix {
	var batch []appliedFix
	edited := map[string][]source.Edit{}
	busy := map[string]bool{}
	for _, outcome := range outcomes {
		for _, finding := range outcome.findings {
			i := slices.IndexFunc(finding.Fixes, func(fix diag.Fix) bool {
				return fix.ID != report.SuppressFix && len(fix.Edits) > 0 && (fix.Safe || unsafe)
			})
			if i < 0 {
				continue
			}
			fix := finding.Fixes[i]
			// A fix may also cure other findings of its sink or cause. An unsafe one may alter its whole modules.
			claims := []string{finding.Sink.String() + finding.Root + finding.Address, finding.Range.String()}
			if unsafe {
				claims = []string{finding.Root, filepath.Dir(finding.Sink.Filename)}
			}
			collides := false
			for _, edit := range fix.Edits {
				path := physicalPath(edit.Range.Filename)
				collides = collides || slices.ContainsFunc(edited[path], func(other source.Edit) bool {
					return edit.Range.Start.Byte <= other.Range.End.Byte && other.Range.Start.Byte <= edit.Range.End.Byte
				})
				if unsafe {
					claims = append(claims, filepath.Dir(path))
				}
			}
			if collides || slices.ContainsFunc(claims, func(claim string) bool { return busy[claim] }) {
				continue
			}
			for _, claim := range claims {
				busy[claim] = true
			}
			for _, edit := range fix.Edits {
				path := physicalPath(edit.Range.Filename)
				edited[path] = append(edited[path], edit)
			}
			batch = append(batch, appliedFix{fix, finding})
		}
	}
	return batch
}

// apply returns the snapshot with a batch of fixes made, and the paths that changed.
func (c *changes) apply(snapshot *workspace.Snapshot, batch []appliedFix) (*workspace.Snapshot, []string, error) {
	var edits []source.Edit
	for _, fix := range batch {
		edits = append(edits, fix.Edits...)
	}
	if c.files == nil {
		c.files = map[string]*fileChange{}
	}
	touched := map[string]*fileChange{}
	for _, edit := range edits {
		path := edit.Range.Filename
		target := physicalPath(path)
		if c.files[target] == nil {
			change := &fileChange{path: path, isNew: true}
			if file, err := c.original.File(path); err == nil {
				change.isNew, change.before = false, file.Bytes()
			}
			c.files[target] = change
		}
		touched[path], touched[target] = c.files[target], c.files[target]
	}
	next, err := snapshot.WithEdits(edits)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range touched {
		file, err := next.File(change.path)
		if err != nil {
			return nil, nil, err
		}
		change.after = file.Bytes()
	}
	c.applied = append(c.applied, batch...)
	return next, slices.Collect(maps.Keys(touched)), nil
}

// name is how a changed file is shown: by where it really is, as neither git nor patch writes through a link.
func (c *changes) name(target string, files *report.Files) string {
	if top := physicalPath(files.Dir); contains(top, target) {
		return (&report.Files{Dir: top}).Name(target)
	}
	return files.Name(c.files[target].path)
}

func (p *Process) writeChanges(made *changes, files *report.Files) error {
	contents := map[string][]byte{}
	for target, change := range made.files {
		contents[target] = change.after
	}
	err := replaceFiles(contents, func(target string) error {
		change := made.files[target]
		now, err := os.ReadFile(target)
		isSame := err == nil && !change.isNew && bytes.Equal(now, change.before) || change.isNew && errors.Is(err, fs.ErrNotExist)
		if !isSame || len(made.original.ChangedOnDisk(change.path)) > 0 {
			return fmt.Errorf("nothing was fixed: %s changed after it was read; run the command again", files.Name(change.path))
		}
		return nil
	})
	if err == nil {
		p.noteFixes("fixed", made, files)
	}
	return err
}

func (p *Process) noteFixes(verb string, made *changes, files *report.Files) {
	for _, fix := range made.applied {
		var names []string
		for _, edit := range fix.Edits {
			names = append(names, made.name(physicalPath(edit.Range.Filename), files))
		}
		slices.Sort(names)
		p.note("%s %s in %s: %s", verb, fix.finding.Code, strings.Join(slices.Compact(names), ", "), fix.Title)
	}
	if len(made.applied) == 0 {
		p.note("there is no fix to apply")
	}
}
