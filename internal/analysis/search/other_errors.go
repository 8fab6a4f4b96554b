package search

import (
	"path/filepath"
	"slices"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// onlyCertain drops the plan's other errors, such as a missing key, unless they are certain in this
// environment. An unknown, null or sensitive value is worth a warning instead.
func (s *Searcher) onlyCertain(failures []*plan.Failure) []*plan.Failure {
	return slices.DeleteFunc(slices.Clone(failures), func(f *plan.Failure) bool { return !f.Problem.IsAboutValue() && !s.isCertain(f) })
}

func (s *Searcher) isCertain(f *plan.Failure) bool {
	switch {
	case f.Defaults || f.NewEnvironment || f.Trail.Doubtful() || s.MayExistRemotely(f) != nil && !s.FirstApply:
		return false
	case len(f.Inputs.Only(value.WorkingDir)) > 0:
		return false // the folder has another name in the pipeline
	case f.Problem == value.MissingFile && (s.mayBeBuilt(f) || s.mayRunElsewhere(f.Fault.File) || plan.IsPlaceholder(filepath.Base(f.Fault.File))):
		return false
	case f.Early:
		return true
	}
	// Whoever plans a root that fails with a default such as "" passes a value.
	overridden := plan.Variant{Engine: f.In.Evaluator().Engine, Placeholders: true, Overridden: s.setElsewhere}
	return slices.ContainsFunc(plan.Observe(s.Evaluator(overridden), f.Site).Failures, func(other *plan.Failure) bool { return other.Sink == f.Sink })
}

// builtKinds are the extensions of packages, keys and certificates, which repositories seldom hold.
var builtKinds = []string{".zip", ".jar", ".gz", ".tgz", ".tar", ".pem", ".key", ".pub", ".crt", ".cer", ".pfx", ".p12"}

// mayBeBuilt reports whether a pipeline may make a missing file before it plans. It builds the packages
// that are hashed or uploaded, and writes the credentials that a provider reads.
func (s *Searcher) mayBeBuilt(f *plan.Failure) bool {
	isText := f.Fault.Function == "file" || f.Fault.Function == "templatefile"
	return !isText || s.Reusable || f.Site.Block.Kind == config.ProviderBlock ||
		slices.Contains(builtKinds, filepath.Ext(f.Fault.File)) || s.Sources.MayAppear(f.Fault.File)
}

// mayRunElsewhere reports whether a path such as ../shared/key.xml may start from another folder. A root that
// has no state, and whose required variables nothing sets, may be a module that another repository calls.
func (s *Searcher) mayRunElsewhere(path string) bool {
	relative, err := filepath.Rel(s.World.Absolute("."), path)
	if err != nil || filepath.IsLocal(relative) || s.RemoteState || s.State != nil {
		return false
	}
	for name, variable := range s.Module.Variables {
		if assignment, _ := s.World.Assignment(name); variable.Default == nil && assignment.Expr == nil && assignment.Raw == nil {
			return true
		}
	}
	return false
}
