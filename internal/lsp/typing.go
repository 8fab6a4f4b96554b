package lsp

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// typing tracks the text that the user is still writing. A save or a pause ends that, and the
// diagnostics are again those of the check command.
type typing struct {
	// typedIn holds the files that were edited lately. A syntax error in one is expected to pass,
	// so the findings from before it are held, and the error itself is not reported.
	typedIn map[string]bool
	// midLine is the file in which a line is being typed, or empty. On the way to a correct line
	// come wrong ones that parse, such as "count = var.on", so new findings wait for its end.
	midLine string

	pauseTimer, lineTimer *time.Timer
}

// edited follows each change of a document, which continues a line or does not.
func (s *server) edited(path string, continuesLine bool) {
	s.typedIn[path] = true
	s.pauseTimer = s.restart(s.pauseTimer, s.delays.pause, func() { clear(s.typedIn) })

	previous := s.midLine
	if s.midLine = ""; continuesLine {
		s.midLine = path
		s.lineTimer = s.restart(s.lineTimer, s.delays.line, func() { s.midLine = "" })
	}
	if previous != "" && previous != path {
		s.releaseHeld()
	}
}

// stoppedTyping follows the saving or closing of a file.
func (s *server) stoppedTyping(path string) {
	if delete(s.typedIn, path); s.midLine == path {
		s.midLine = ""
	}
}

// restart starts a timer, which may be nil, afresh. When it runs out, what was held is released.
func (s *server) restart(timer *time.Timer, delay time.Duration, end func()) *time.Timer {
	if timer != nil {
		timer.Reset(delay)
		return timer
	}
	return time.AfterFunc(delay, func() {
		s.survive(func() {
			s.locked(func() {
				end()
				s.releaseHeld()
			})
		})
	})
}

// releaseHeld analyses again whatever half-typed text may have held back.
func (s *server) releaseHeld() {
	s.invalidate(func(candidate *root) bool {
		if job := s.running[candidate]; job != nil {
			return len(job.typedIn) > 0 || job.midLine != ""
		}
		return candidate.outcome != nil && candidate.outcome.held
	})
}

// continuesLine reports whether a change only adds to a line or only takes from it, as keys and
// completions do. A new line, a replacement and a pasted block are finished edits.
func continuesLine(before, after *source.File) bool {
	change := difference(before, after)
	removed, added := before.Text[change.start:change.oldEnd], after.Text[change.start:change.newEnd]
	return (len(removed) == 0) != (len(added) == 0) && !bytes.ContainsAny(removed, "\r\n") && !bytes.ContainsAny(added, "\r\n")
}

// withholdNew keeps back the findings that were not shown before, or not as gravely.
func (o *outcome) withholdNew(earlier []diag.Finding) {
	byAddress := map[string][]diag.Finding{}
	for _, old := range earlier {
		byAddress[old.Address] = append(byAddress[old.Address], old)
	}
	var shown []diag.Finding
	for _, finding := range o.shown {
		candidates := byAddress[finding.Address]
		switch match := slices.IndexFunc(candidates, func(old diag.Finding) bool { return sameSubject(old, finding) }); {
		case match < 0:
			o.held = true
		case candidates[match].Severity < finding.Severity:
			o.held, shown = true, append(shown, candidates[match])
		default:
			shown = append(shown, finding)
		}
	}
	o.shown = shown
}

// isBroken reports whether a file is configuration, variables or other HCL that cannot be read in full.
func isBroken(snapshot *workspace.Snapshot, path string) bool {
	if config.IsVariablesFile(path) || isHCLFile(path) {
		file, err := snapshot.File(path)
		if err != nil {
			return false
		}
		if isHCLFile(path) {
			_, problems := config.ParseBody(file)
			return len(problems) > 0
		}
		_, problems := config.ParseValues(file)
		return len(problems) > 0
	}
	if !config.IsConfigFile(path) {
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
	found := result.shown
	result.held, result.shown = true, nil
	earlier = slices.Clone(earlier)
	// Losing a backend block or a variable's value changes the verdicts on blocks that are whole.
	frozen := false
	if j.previous != nil {
		result.steadySetup = j.previous.steadySetup
		frozen = changesVerdicts(result.steadySetup, result.Setup) || slices.ContainsFunc(broken, config.IsVariablesFile) || slices.ContainsFunc(broken, isHCLFile)
	}

	for _, finding := range found {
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

func changesVerdicts(before, after unit.Setup) bool {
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
