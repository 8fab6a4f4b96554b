package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
)

// base is a root as the base revision has it. It implements plan.Base.
type base struct {
	revision *git.Base
	// load returns nil if the revision lacks the root.
	load func() *analysis.Target
}

func (b *base) Name() string { return b.revision.Name }

func (b *base) Target() *analysis.Target { return b.load() }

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

// setBase gives the root its base revision, of which nothing is parsed until a verdict needs it.
func (u *Unit) setBase() {
	revision := u.Base(u.root)
	if revision == nil {
		return
	}
	matters := u.Target.RemoteState && u.Target.State == nil && !u.Target.FirstApply
	isUsed := revision.Err == nil && u.useBase(revision, matters)
	if matters && (isUsed || revision.Err != nil || revision.Incomplete()) {
		u.Setup.Base, u.Setup.Anchor = revision, u.anchor()
	}
}

// useBase reports whether the revision can speak for the root. If it matters, it must say what exists.
func (u *Unit) useBase(revision *git.Base, matters bool) bool {
	tree := revision.Tree(u.Files.Tree(), u.Options.isLocal)
	if !tree.Tracks(u.root) && !u.isStackMember() {
		return false // generated, such as by CDKTF
	}
	before := u.loaderAt(tree)
	former := sync.OnceValues(func() (Root, existence) { return u.formerRoot(before, revision, tree) })
	id := revision.Commit + " " + revision.Name
	if matters {
		root, existed := former()
		switch existed {
		case unknowable:
			return false
		case absent:
			u.Setup.State = "new since " + revision.Name + " (first apply)"
		case present:
			u.Setup.State = revision.Name + " taken as applied"
		}
		id += fmt.Sprint(root, existed)
	}
	u.Target.BaseID = id
	u.Target.Base = &base{revision, sync.OnceValue(func() *analysis.Target {
		if root, existed := former(); existed != absent {
			return u.loadBefore(before, root)
		}
		return nil
	})}
	return true
}

// anchor is the backend block, or else the start of the root's first file.
func (u *Unit) anchor() hcl.Range {
	switch module := u.Target.Module; {
	case module.Backend != nil:
		return module.Backend.Range
	case len(module.Files) > 0:
		return source.StartOf(module.Files[0].Path)
	}
	return source.StartOf(u.root)
}

// isLocal picks the paths that stand for the base as they are on disk, though git may not ignore
// them. The settings say how the root is planned, whichever revision that is.
func (o *Options) isLocal(path string, inBase bool) bool {
	name := filepath.Base(path)
	isCached := o.IsCached(path) || o.ModuleCache != "" && files.Within(o.ModuleCache.Index(), path)
	return name == settings.FileName || !inBase && (isCached || slices.Contains([]string{".git", defaultDataDir, filepath.Base(o.DataDir)}, name))
}

// loaderAt returns the loader of the base's units, which reads files as this unit's engine does.
func (u *Unit) loaderAt(tree *git.Tree) Loader {
	options := *u.Options
	options.Bases, options.Engine = nil, u.Target.Engine
	before := u.Loader
	before.Files, before.Options, before.Found = files.NewView(tree).Recording(u.Files.Reads()), &options, nil
	return before
}

func (u *Unit) loadBefore(before Loader, root Root) *analysis.Target {
	old, err := before.Load(root)
	if err != nil {
		// A module with a problem may declare anything.
		unread := u.Target
		unread.Module = config.NewModule(u.Target.Module.Dir, []*config.File{config.UnreadableFile(root.Dir, err)})
		return &unread
	}
	old.Target.Workspace, old.Target.Providers = u.Target.Workspace, u.Target.Providers
	// Defaults would pass for the values of a file that the root did not take along, or that git does not hold.
	if old.Target.Reusable && !u.Target.Reusable || root.Dir != u.root && len(old.Setup.VarFiles) < len(u.Setup.VarFiles) {
		old.Target.HiddenInputs, old.Target.Values = true, nil
	}
	return &old.Target
}
