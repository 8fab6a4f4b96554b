package lsp

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/workspace"
)

// typing tracks the files that are being typed in. A syntax error in one is expected to pass, so
// the findings from before it are held, and the error itself is not reported. A save or a pause
// ends that, and the diagnostics are again those of the check command.
type typing struct {
	typedIn    map[string]bool
	pauseTimer *time.Timer
}

func (s *server) keystroke(path string) {
	s.typedIn[path] = true
	if s.pauseTimer == nil {
		s.pauseTimer = time.AfterFunc(s.delays.pause, func() {
			s.survive(func() {
				s.locked(func() {
					clear(s.typedIn)
					s.releaseHeld()
				})
			})
		})
	}
	s.pauseTimer.Reset(s.delays.pause)
}

// releaseHeld analyses again whatever a half-typed file may have held back.
func (s *server) releaseHeld() {
	s.invalidate(func(candidate *root) bool {
		if job := s.running[candidate]; job != nil {
			return len(job.typedIn) > 0
		}
		return candidate.outcome != nil && candidate.outcome.held
	})
}

// isBroken reports whether a file is configuration or variables that cannot be read in full.
func isBroken(snapshot *workspace.Snapshot, path string) bool {
	if workspace.IsVariablesFile(path) {
		file, err := snapshot.File(path)
		if err != nil {
			return false
		}
		_, problems := config.ParseValues(file)
		return len(problems) > 0
	}
	if !workspace.IsConfigFile(path) {
		return false
	}
	product := dialect.Terraform
	if strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tofu") {
		product = dialect.OpenTofu
	}
	module, err := snapshot.Module(filepath.Dir(path), product)
	return err == nil && slices.ContainsFunc(module.Problems, func(problem config.Problem) bool { return problem.Range.Filename == path })
}

// holdSteady changes what is shown of a result that comes from half-typed files.
func (j *job) holdSteady(result *outcome, earlier []diag.Finding, sites []diag.Site, broken []string) {
	result.held, result.shown = true, nil
	earlier = slices.Clone(earlier)
	// Losing a backend block or a variable's value changes the verdicts on blocks that are whole.
	frozen := false
	if j.previous != nil {
		result.steadySetup = j.previous.steadySetup
		frozen = changesVerdicts(result.steadySetup, result.Setup) || slices.ContainsFunc(broken, workspace.IsVariablesFile)
	}

	for _, finding := range result.Findings {
		match := slices.IndexFunc(earlier, func(old diag.Finding) bool { return sameSubject(old, finding) })
		switch {
		case frozen:
		case match >= 0 && earlier[match].Severity == finding.Severity:
			earlier = slices.Delete(earlier, match, match+1)
			result.shown = append(result.shown, finding)
		case match < 0 && (finding.Code != diag.NotAnalysed || j.previous == nil && !slices.Contains(broken, finding.Range.Filename)):
			result.shown = append(result.shown, finding)
		}
	}
	for _, old := range earlier {
		if frozen || !isCured(old, sites) {
			result.shown = append(result.shown, old)
		}
	}
}

func changesVerdicts(before, after workspace.Setup) bool {
	return before.Reusable != after.Reusable || before.Engine != after.Engine || before.State != after.State
}

func sameSubject(a, b diag.Finding) bool {
	if a.Code != b.Code || a.Address != b.Address || a.Sink.Filename != b.Sink.Filename {
		return false
	}
	return workspace.IsPlanFailure(a.Code) || a.Sink.Start.Byte == b.Sink.Start.Byte || a.Message == b.Message
}

// isCured tells a failure that was mended from one that is only out of sight.
func isCured(finding diag.Finding, sites []diag.Site) bool {
	cured := false
	for _, site := range sites {
		if site.Range.Overlaps(finding.Sink) {
			if site.Verdict == diag.Unsure {
				return false
			}
			cured = true
		}
	}
	return cured && workspace.IsPlanFailure(finding.Code)
}
