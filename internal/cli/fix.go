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

	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/workspace"
)

// spareRounds stops fixes that keep making work for each other: a run gets these, and one round for each finding.
const spareRounds = 200

// changes is what the fixes of a run make of the files.
type changes struct {
	original *workspace.Snapshot
	// files is keyed by the path that a link leads to, so that a shared file is changed once.
	files   map[string]*fileChange
	applied []fix.Choice
}

type fileChange struct {
	// path is how the analysis names the file.
	path          string
	isNew         bool
	before, after []byte
}

// fixAll applies fixes to the snapshot and analyses again, until no fix is left. Safe ones go first.
func (r *checkRun) fixAll(ctx context.Context, made *changes) error {
	rounds := spareRounds
	for _, outcome := range r.outcomes {
		rounds += len(outcome.findings)
	}
	lacksSafe, lacksAny := make([]*workspace.Analysis, len(r.outcomes)), make([]*workspace.Analysis, len(r.outcomes))
	for range rounds {
		batch := r.chooseFixes(ctx, false, lacksSafe)
		if len(batch.Choices) == 0 && r.flags.unsafeFixes {
			batch = r.chooseFixes(ctx, true, lacksAny)
		}
		if len(batch.Choices) == 0 {
			parallel.For(len(r.outcomes), func(i int) { r.listFixes(ctx, &r.outcomes[i]) })
			return ctx.Err()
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
	return fmt.Errorf("nothing was fixed: fixes were still on offer after %d rounds; fix one folder at a time", rounds)
}

// chooseFixes returns fixes that can be made together. lacking keeps for each root the analysis that
// had none, so that it is not asked again.
func (r *checkRun) chooseFixes(ctx context.Context, unsafeToo bool, lacking []*workspace.Analysis) fix.Batch {
	byRoot := make([]fix.Batch, len(r.outcomes))
	parallel.For(len(r.outcomes), func(i int) {
		o := &r.outcomes[i]
		if lacking[i] == o.analysis {
			return
		}
		crash := parallel.Recovering(func() {
			byRoot[i] = r.snapshot.Prover(ctx, o.analysis.Root).Together(o.findings,
				unsafeToo)
		})
		if crash != "" {
			o.crashes = append(o.crashes, crash)
		}
		if len(byRoot[i].Choices) == 0 {
			lacking[i] = o.analysis
		}
	})
	return independent(byRoot)
}

// independent joins the fixes that were proven for each root. It leaves for the next round a root whose
// fixes change a folder that another root's rest on, or rest on a folder that another's change.
func independent(byRoot []fix.Batch) (joined fix.Batch) {
	isEdited := map[string]bool{}
	for _, batch := range byRoot {
		folders, conflicts := foldersOf(batch), false
		for dir, edits := range folders {
			edited, claimed := isEdited[dir]
			conflicts = conflicts || edited || claimed && edits
		}
		if !conflicts {
			maps.Copy(isEdited, folders)
			joined.Edits, joined.Choices = append(joined.Edits, batch.Edits...), append(joined.Choices, batch.Choices...)
		}
	}
	return joined
}

// foldersOf has the folders that the failing values of a batch pass through, and says which of them it edits.
func foldersOf(batch fix.Batch) map[string]bool {
	files := map[string]bool{}
	for _, c := range batch.Choices {
		files[c.Finding.Range.Filename], files[c.Finding.Sink.Filename] = false, false
		for _, hop := range c.Finding.Hops {
			files[hop.Range.Filename] = false
		}
	}
	for _, edit := range batch.Edits {
		files[edit.Range.Filename] = true
	}
	folders := map[string]bool{}
	for path, edited := range files {
		dir := filepath.Dir(physicalPath(path))
		folders[dir] = folders[dir] || edited
	}
	return folders
}

// apply returns the snapshot with a batch of fixes made, and the paths that changed.
func (c *changes) apply(snapshot *workspace.Snapshot, batch fix.Batch) (*workspace.Snapshot, []string, error) {
	if c.files == nil {
		c.files = map[string]*fileChange{}
	}
	touched := map[string]*fileChange{}
	for _, edit := range batch.Edits {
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
	next, err := snapshot.WithEdits(batch.Edits)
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
	c.applied = append(c.applied, batch.Choices...)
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
	for _, choice := range made.applied {
		var names []string
		for _, edit := range choice.Edits {
			names = append(names, made.name(physicalPath(edit.Range.Filename), files))
		}
		slices.Sort(names)
		p.note("%s %s in %s: %s", verb, choice.Finding.Code, strings.Join(slices.Compact(names), ", "), choice.Title)
	}
	if len(made.applied) == 0 {
		p.note("there is no fix to apply")
	}
}
