package lsp

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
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

// isBroken reports whether a configuration or variables file cannot be read in full.
func isBroken(snapshot *workspace.Snapshot, path string) bool {
	if workspace.IsVariablesFile(path) {
		file, err := snapshot.File(path)
		if err != nil {
			return false
		}
		_, problems := config.ParseValues(file)
		return len(problems) > 0
	}
	product := dialect.Terraform
	if strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tofu") {
		product = dialect.OpenTofu
	}
	module, err := snapshot.Module(filepath.Dir(path), product)
	return err == nil && slices.ContainsFunc(module.Problems, func(problem config.Problem) bool { return problem.Range.Filename == path })
}

// holdSteady changes what a result shows if it comes from a half-typed file.
func (j *job) holdSteady(result *outcome, sites []analysis.Site) {
	broken := slices.DeleteFunc(slices.Clone(j.typedIn), func(path string) bool {
		return result.buffers[path] == nil || !isBroken(j.snapshot, path)
	})
	if len(broken) == 0 {
		return
	}
	result.held, result.shown = true, nil
	var earlier []analysis.Finding
	// Losing a backend block or a variable's value changes the verdicts on blocks that are whole.
	frozen := false
	if j.previous != nil {
		earlier = j.shiftEarlier()
		result.steadySetup = j.previous.steadySetup
		frozen = changesVerdicts(result.steadySetup, result.Setup) || slices.ContainsFunc(broken, workspace.IsVariablesFile)
	}

	for _, finding := range result.Findings {
		match := slices.IndexFunc(earlier, func(old analysis.Finding) bool { return sameSubject(old, finding) })
		switch {
		case frozen:
		case match >= 0 && earlier[match].Severity == finding.Severity:
			earlier = slices.Delete(earlier, match, match+1)
			result.shown = append(result.shown, finding)
		case match < 0 && (finding.Code != analysis.NotAnalysed || j.previous == nil && !slices.Contains(broken, finding.Range.Filename)):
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

func sameSubject(a, b analysis.Finding) bool {
	if a.Code != b.Code || a.Address != b.Address || a.Sink.Filename != b.Sink.Filename {
		return false
	}
	return workspace.IsPlanFailure(a.Code) || a.Sink.Start.Byte == b.Sink.Start.Byte || a.Message == b.Message
}

// isCured tells a failure that was mended from one that is only out of sight.
func isCured(finding analysis.Finding, sites []analysis.Site) bool {
	cured := false
	for _, site := range sites {
		if site.Range.Overlaps(finding.Sink) {
			if site.Verdict == analysis.Unsure {
				return false
			}
			cured = true
		}
	}
	return cured && workspace.IsPlanFailure(finding.Code)
}

// shiftEarlier returns the findings that were shown before, moved to where their text now is.
func (j *job) shiftEarlier() []analysis.Finding {
	changes := map[string]textChange{}
	for path, open := range j.view.documents {
		before := j.previous.buffers[path]
		if before == nil {
			before = open.opened
		}
		if before != open.file {
			changes[path] = difference(before, open.file)
		}
	}
	var shifted []analysis.Finding
	for _, finding := range j.previous.shown {
		if changes[finding.Range.Filename].erases(finding.Range) || changes[finding.Sink.Filename].erases(finding.Sink) {
			continue
		}
		finding.Trace, finding.Fixes = slices.Clone(finding.Trace), nil
		for span := range spans(&finding) {
			if change, changed := changes[span.Filename]; changed {
				*span = change.shift(*span)
			}
		}
		shifted = append(shifted, finding)
	}
	return shifted
}

// textChange says that the bytes from start to oldEnd became those from start to newEnd of a file.
type textChange struct {
	file                  *source.File
	start, oldEnd, newEnd int
}

// difference finds the one change that spans all that differs.
func difference(before, after *source.File) textChange {
	old, text := before.Text, after.Text
	change := textChange{file: after, oldEnd: len(old), newEnd: len(text)}
	limit := min(len(old), len(text))
	for change.start < limit && old[change.start] == text[change.start] {
		change.start++
	}
	for min(change.oldEnd, change.newEnd) > change.start && old[change.oldEnd-1] == text[change.newEnd-1] {
		change.oldEnd--
		change.newEnd--
	}
	return change
}

// erases reports whether the change replaced all of a span.
func (c textChange) erases(span hcl.Range) bool {
	return c.start < c.oldEnd && c.start <= span.Start.Byte && span.End.Byte <= c.oldEnd
}

func (c textChange) shift(span hcl.Range) hcl.Range {
	start, end := span.Start.Byte, span.End.Byte
	if start >= c.start {
		start = max(start, c.oldEnd) + c.newEnd - c.oldEnd
	}
	if end > c.start {
		end = max(end, c.oldEnd) + c.newEnd - c.oldEnd
	}
	return c.file.Range(start, max(start, end))
}
