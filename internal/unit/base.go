package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
)

// Base returns the base revision of the roots in a folder, or nil if they have none.
func (l Loader) Base(dir string) *git.Base {
	if l.Options.Bases == nil {
		return nil
	}
	top, inRepository := l.Files.Repository(dir)
	if !inRepository {
		return nil
	}
	return l.Options.Bases.Find(top, cmp.Or(l.Options.Since, l.Settings(dir).Since))
}

// BaseTree returns the files as a base revision has them. What is no part of any change stands as it
// is on disk: the settings, downloaded modules, and var files that a pipeline has written.
func (l Loader) BaseTree(revision *git.Base) *git.Tree {
	options, disk := l.Options, files.NewView(l.Files.Tree())
	// Against HEAD, what has not been committed is the change, in a pipeline too.
	mayBeWritten := sync.OnceValue(func() bool { return options.Since != "HEAD" && git.InPipeline(options.environ()) })
	return revision.Tree(disk.Tree(), func(path string, inBase bool) bool {
		name := filepath.Base(path)
		if config.IsVariablesFile(name) {
			return mayBeWritten() && disk.Exists(path) && revision.IndexAgrees(path)
		}
		return name == settings.FileName || !inBase && options.isWrittenByTools(path)
	})
}

// isWrittenByTools reports whether git, init or fetch has made a folder.
func (o *Options) isWrittenByTools(path string) bool {
	isCached := o.IsCached(path) || o.ModuleCache != "" && files.Within(o.ModuleCache.Index(), path)
	return isCached || slices.Contains([]string{".git", defaultDataDir, filepath.Base(o.DataDir)}, filepath.Base(path))
}

// baseRoot is a root as the base revision has it. It implements plan.Base.
type baseRoot struct {
	// unit is the root as it is now, and now its loader. before loads from the revision's tree.
	unit        *Unit
	now, before Loader
	revision    *git.Base
	tree        *git.Tree

	// former and target do their work once.
	former func() formerRoot
	target func() *analysis.Target
}

// Name implements plan.Base.
func (b *baseRoot) Name() string { return b.revision.Name }

// Target implements plan.Base.
func (b *baseRoot) Target() *analysis.Target { return b.target() }

// setBase gives a unit its base revision, of which nothing is parsed until a verdict needs it.
func (l Loader) setBase(u *Unit) {
	revision := l.Base(u.Root.Dir)
	if revision == nil {
		return
	}
	saysWhatExists := u.Target.RemoteState && u.Target.State == nil && !u.Target.FirstApply
	if base := l.openBase(u, revision); base != nil {
		base.attach(saysWhatExists)
	}
	if saysWhatExists && (u.Target.Base != nil || revision.Err != nil || revision.Incomplete()) {
		u.Setup.Base, u.Setup.Anchor = revision, u.code.start()
		if backend := u.code.module.Backend; backend != nil {
			u.Setup.Anchor = backend.Range
		}
	}
}

// openBase returns nil if the revision cannot be read, or cannot speak for the root, as for one that CDKTF generates.
func (l Loader) openBase(u *Unit, revision *git.Base) *baseRoot {
	if revision.Err != nil {
		return nil
	}
	tree := l.BaseTree(revision)
	if !tree.Tracks(u.Root.Dir) && !u.code.isStackMember() {
		return nil
	}
	// The base's files are read as this unit's engine reads them.
	options := *l.Options
	options.Bases, options.Engine = nil, u.Target.Engine
	before := l
	before.Files, before.Options = files.NewView(tree).Recording(l.Files.Reads()), &options
	if l.Found != nil {
		type key struct {
			tree   *git.Tree
			engine string
		}
		found, _ := l.Found.LoadOrStore(key{tree, options.Engine.String()}, new(sync.Map))
		before.Found = found.(*sync.Map)
	}
	b := &baseRoot{unit: u, now: l, before: before, revision: revision, tree: tree}
	b.former, b.target = sync.OnceValue(b.findFormer), sync.OnceValue(b.load)
	return b
}

// attach makes it the unit's base, unless it is to say what exists and cannot.
func (b *baseRoot) attach(saysWhatExists bool) {
	u, id := b.unit, b.revision.Commit+" "+b.revision.Name
	if saysWhatExists {
		former := b.former()
		switch former.existence {
		case undecided:
			return
		case absent:
			u.Setup.State = "new since " + b.revision.Name + " (first apply)"
		case present:
			u.Setup.State = b.revision.Name + " taken as applied"
		}
		id += fmt.Sprint(former.root, former.existence)
	}
	u.Target.Base, u.Target.BaseID = b, id
}

// load returns nil if the revision lacks the root.
func (b *baseRoot) load() *analysis.Target {
	u, former := b.unit, b.former()
	if former.existence == absent {
		return nil
	}
	old, err := b.before.load(former.root, former.environment)
	if err != nil {
		// A module with a problem may declare anything.
		unread := u.Target
		unread.Calls, unread.Shared = nil, nil
		unread.Module = config.NewModule(u.Target.Module.Dir, []*config.File{config.UnreadableFile(former.root.Dir, err)})
		return &unread
	}
	old.Target.Workspace, old.Target.Providers = u.Target.Workspace, u.Target.Providers
	// Defaults would pass for the values of a file that the root did not take along, or that git does not hold.
	becameRoot := old.Target.Reusable && !u.Target.Reusable
	lacksVarFile := former.root.Dir != u.Root.Dir && len(old.Setup.VarFiles) < len(u.Setup.VarFiles)
	if becameRoot || lacksVarFile {
		old.Target.HiddenInputs, old.Target.Values = true, nil
	}
	return &old.Target
}
