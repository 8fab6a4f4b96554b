package lsp

import (
	"context"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
)

// board tracks, for each file, who has something to say of it and what the client was told.
type board struct {
	// tellers holds the roots that mark a file.
	tellers map[string]map[*root]bool
	// told has no entry for a file of which the client shows nothing and awaits nothing.
	told map[string]telling
	// untold holds the files whose diagnostics may differ from what was told.
	untold map[string]bool

	// finished counts analyses. due says, by that count, when a file's diagnostics are next worked
	// out while roots are still stale.
	finished int
	due      map[string]int
	// interim is the last that was worked out for the file in focus since the snapshot changed.
	interim *bulletin
}

// bulletin is a file's diagnostics, and their digest.
type bulletin struct {
	path, id    string
	diagnostics []protocol.Diagnostic
}

// rootsPerAnalysis is how many roots' findings each finished analysis pays for gathering. Gathering
// them all after each would take quadratic time in a module with many callers.
const rootsPerAnalysis = 4

// telling is what the client has of a file's diagnostics.
type telling struct {
	// id is a digest of them, or empty if they must be sent even if they are the same.
	id     string
	ranges []protocol.Range
	// pushed tells those that the client shows until we withdraw them from those that it pulled.
	pushed bool
}

// publish sends the diagnostics that changed. A file waits for the stale roots that mark it, whose
// positions may be out of date, except that the file in focus is sent as roots are done.
func (s *server) publish() {
	var ready []string
	for path := range s.untold {
		if (s.due[path] <= s.finished || s.isSettled(path)) && s.isReady(path) {
			ready = append(ready, path)
		}
	}
	slices.Sort(ready)
	for _, path := range ready {
		delete(s.untold, path)
		if wait := len(s.tellers[path]) / rootsPerAnalysis; wait > 0 {
			s.due[path] = s.finished + wait
		}
		latest := newBulletin(path, s.diagnostics(path))
		if path == s.focus {
			s.interim = latest
		}
		told, isAwaited := s.told[path]
		switch {
		case latest.id == told.id:
		case s.isPulled(path):
			if told.id != "" {
				signal(s.chores.refreshDiagnostics)
			}
		case s.can.push && (isAwaited || len(latest.diagnostics) > 0):
			s.push(latest)
		}
	}
}

func (s *server) isReady(path string) bool {
	hasNews := path == s.focus && len(s.upToDate(path)) > 0
	for teller := range s.tellers[path] {
		if teller.stale && !hasNews || s.isProvisional(teller) {
			return false
		}
	}
	if len(s.tellers[path]) > 0 {
		return true
	}
	// Before saying that an open file is clean, hear from all who read it.
	return s.documents[path] == nil || s.isSettled(path)
}

// upToDate lists the outcomes of the roots that have read an open file as it is now.
func (s *server) upToDate(path string) (outcomes []*outcome) {
	for _, candidate := range s.roots {
		if !candidate.stale && candidate.documents[path] && candidate.outcome != nil && s.documents[path] != nil {
			outcomes = append(outcomes, candidate.outcome)
		}
	}
	return outcomes
}

// isPulled reports whether the client asks for a file's diagnostics. It would show pushed ones twice.
func (s *server) isPulled(path string) bool {
	return s.can.pull && s.documents[path] != nil && isPlannedFile(path)
}

func (s *server) push(latest *bulletin) {
	path, diagnostics := latest.path, latest.diagnostics
	params := &protocol.PublishDiagnosticsParams{URI: hostPlatform.uri(path), Diagnostics: diagnostics}
	if open := s.documents[path]; open != nil && s.can.diagnosticVersions {
		params.Version = protocol.NewOptional(open.version)
	}
	s.conn.notify(protocol.MethodTextDocumentPublishDiagnostics, params)

	told := telling{id: latest.id, pushed: true}
	for _, diagnostic := range diagnostics {
		told.ranges = append(told.ranges, diagnostic.Range)
	}
	if s.told[path] = told; len(diagnostics) == 0 {
		delete(s.told, path)
	}
}

// retell follows the opening or closing of a file. An opened one is answered even if it is clean.
func (s *server) retell(path string) {
	told, isOpen := s.told[path], s.documents[path] != nil
	s.untold[path] = true
	switch {
	case s.isPulled(path) && told.pushed:
		s.push(newBulletin(path, nil))
	case s.isPulled(path), !isOpen && !told.pushed:
		delete(s.told, path)
	case isOpen && isPlannedFile(path):
		told.id = ""
		s.told[path] = told
	}
}

// restoreOverwritten sends a file's diagnostics again after an edit of marked text, even if they
// come out the same: the editor has shrunk or dropped those marks.
func (s *server) restoreOverwritten(before, after *document) {
	path := after.file.Path
	told := s.told[path]
	if len(told.ranges) == 0 {
		return
	}
	change := difference(before.file, after.file)
	if slices.ContainsFunc(told.ranges, func(marked protocol.Range) bool {
		return before.offset(marked.Start, s.encoding) < change.oldEnd && change.start < before.offset(marked.End, s.encoding)
	}) {
		told.id = ""
		s.told[path], s.untold[path] = told, true
	}
}

func (s *server) pullDiagnostics(params *protocol.DocumentDiagnosticParams) (any, error) {
	path, _ := hostPlatform.path(params.TextDocument.URI)
	return continuation(func(ctx context.Context) (any, error) {
		answer := newBulletin(path, nil)
		err := s.await(ctx, func() bool {
			switch {
			case s.isSettled(path):
				// Those that are pushed to a client that pulls would be shown twice.
				if !s.can.pull || !s.can.push || s.isPulled(path) || s.documents[path] == nil {
					answer = newBulletin(path, s.diagnostics(path))
				}
			case s.hasEarlyChange(path):
				answer = s.interim
			default:
				return false
			}
			if s.isPulled(path) {
				s.told[path] = telling{id: answer.id}
			}
			return true
		})
		if orZero(params.PreviousResultID) == answer.id {
			return &protocol.UnchangedDocumentDiagnosticReport{Kind: "unchanged", ResultID: answer.id}, err
		}
		return &protocol.FullDocumentDiagnosticReport{Kind: "full", ResultID: &answer.id, Items: answer.diagnostics}, err
	}), nil
}

// hasEarlyChange reports whether the first roots that are done have changed what the client pulled
// last. It is worth answering with that if the client can be asked to pull the rest.
func (s *server) hasEarlyChange(path string) bool {
	told := s.told[path].id
	return s.isPulled(path) && s.can.refreshDiagnostics && told != "" && s.interim != nil && s.interim.path == path && s.interim.id != told
}

// diagnostics lists what the roots say of a file. A stale root's marks move with the text, and
// give way where an edit has cured the same mark of another root.
func (s *server) diagnostics(path string) []protocol.Diagnostic {
	tellers := slices.SortedFunc(maps.Keys(s.tellers[path]), func(a, b *root) int { return compareNearness(path, a, b) })
	outcomes := make([]*outcome, len(tellers))
	cured := map[spot]bool{}
	for _, fresh := range s.upToDate(path) {
		maps.Copy(cured, fresh.vacated)
	}
	for i, teller := range tellers {
		if outcomes[i] = teller.outcome; teller.stale {
			outcomes[i] = teller.outcome.shifted(s.documents, s.encoding)
			outcomes[i].shown = slices.DeleteFunc(outcomes[i].shown, func(finding diag.Finding) bool { return cured[spotOf(finding)] })
		}
	}
	var diagnostics []protocol.Diagnostic
	for _, found := range marksIn(path, outcomes) {
		diagnostics = append(diagnostics, s.diagnostic(found, s.snapshot.Options().Folders))
	}
	return diagnostics
}

func newBulletin(path string, diagnostics []protocol.Diagnostic) *bulletin {
	hash := fnv.New64a()
	hash.Write(encode(&protocol.PublishDiagnosticsParams{Diagnostics: diagnostics}))
	return &bulletin{path: path, id: strconv.FormatUint(hash.Sum64(), 36), diagnostics: diagnostics}
}
