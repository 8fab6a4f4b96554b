package lsp

import (
	"context"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/diag"
)

// rootsPerAnalysis spaces out the diagnostics of a file that N roots mark: they are gathered at most
// once in N/4 finished analyses. After each one, a module with many callers would take quadratic time.
const rootsPerAnalysis = 4

// publisher keeps the client's diagnostics up to date, whether it pulls them or has them pushed.
type publisher struct {
	monitor *monitor
	client  *client
	texts   *texts
	roots   *rootSet

	// markedBy holds, for each file, the roots that have a finding there.
	markedBy map[string]map[*root]bool
	// sent has no entry for a file of which the client shows nothing and awaits nothing.
	sent map[string]sentDiagnostics
	// dirty holds the files whose diagnostics may differ from those that were sent.
	dirty map[string]bool
	// due says after how many finished analyses a file's diagnostics are next gathered.
	due map[string]int
	// early is the last that were gathered for the file in focus since the snapshot changed, or nil.
	early *fileDiagnostics
}

// fileDiagnostics has a file's diagnostics, and their digest.
type fileDiagnostics struct {
	path, id string
	items    []protocol.Diagnostic
}

func newFileDiagnostics(path string, items []protocol.Diagnostic) *fileDiagnostics {
	hash := fnv.New64a()
	hash.Write(encode(&protocol.PublishDiagnosticsParams{Diagnostics: items}))
	return &fileDiagnostics{path: path, id: strconv.FormatUint(hash.Sum64(), 36), items: items}
}

// sentDiagnostics is what the client has of a file's diagnostics.
type sentDiagnostics struct {
	// id is their digest, or empty if they must be sent again even if they are the same.
	id     string
	ranges []protocol.Range
	// pushed means that the client shows them until we withdraw them.
	pushed bool
	// address is where they were pushed to.
	address uri.URI
}

func newPublisher(m *monitor, client *client, texts *texts, roots *rootSet) *publisher {
	return &publisher{
		monitor: m, client: client, texts: texts, roots: roots,
		markedBy: map[string]map[*root]bool{}, sent: map[string]sentDiagnostics{}, dirty: map[string]bool{}, due: map[string]int{},
	}
}

// replace takes a root's outcome in place of its previous one. Either may be nil.
func (p *publisher) replace(analysed *root, previous *outcome) {
	for path := range previous.markedFiles {
		p.dirty[path] = true
		delete(p.markedBy[path], analysed)
		if len(p.markedBy[path]) == 0 {
			delete(p.markedBy, path)
		}
	}
	for path := range analysed.outcome.markedFiles {
		p.dirty[path] = true
		if p.markedBy[path] == nil {
			p.markedBy[path] = map[*root]bool{}
		}
		p.markedBy[path][analysed] = true
	}
}

func (p *publisher) snapshotChanged() {
	p.early = nil
	clear(p.due)
}

// publish sends the diagnostics that changed.
func (p *publisher) publish() {
	finished := p.roots.schedule.finished
	var ready []string
	for path := range p.dirty {
		if (p.due[path] <= finished || p.roots.isSettled(path)) && p.isReady(path) {
			ready = append(ready, path)
		}
	}
	slices.Sort(ready)
	for _, path := range ready {
		delete(p.dirty, path)
		if wait := len(p.markedBy[path]) / rootsPerAnalysis; wait > 0 {
			p.due[path] = finished + wait
		}
		latest := p.gather(path)
		if path == p.texts.focus {
			p.early = latest
		}
		sent, isAwaited := p.sent[path]
		switch {
		case latest.id == sent.id:
		case p.isPulled(path):
			if sent.id != "" {
				p.client.refreshDiagnostics.wake()
			}
		case p.client.can.push && (isAwaited || len(latest.items) > 0):
			p.push(latest)
		}
	}
}

// isReady makes a file wait for the stale roots that mark it, whose positions may be out of date.
// The file in focus waits only for the first root that reads it.
func (p *publisher) isReady(path string) bool {
	hasNews := false
	if path == p.texts.focus {
		done, _ := p.roots.progressOn(path)
		hasNews = len(done) > 0
	}
	for marking := range p.markedBy[path] {
		if marking.stale && !hasNews || p.roots.isProvisional(marking) {
			return false
		}
	}
	// Before saying that an open file is clean, hear from all who read it.
	return len(p.markedBy[path]) > 0 || p.texts.documents[path] == nil || p.roots.isSettled(path)
}

// isPulled reports whether the client asks for a file's diagnostics. It would show pushed ones twice.
func (p *publisher) isPulled(path string) bool {
	return p.client.can.pull && p.texts.documents[path] != nil && isPlannedFile(path)
}

func (p *publisher) push(latest *fileDiagnostics) {
	params := &protocol.PublishDiagnosticsParams{URI: p.texts.uri(latest.path), Diagnostics: latest.items}
	if open := p.texts.documents[latest.path]; open != nil && p.client.can.diagnosticVersions {
		params.Version = protocol.NewOptional(open.version)
	}
	p.client.notify(protocol.MethodTextDocumentPublishDiagnostics, params)

	if len(latest.items) == 0 {
		delete(p.sent, latest.path)
		return
	}
	sent := sentDiagnostics{id: latest.id, pushed: true, address: params.URI}
	for _, diagnostic := range latest.items {
		sent.ranges = append(sent.ranges, diagnostic.Range)
	}
	p.sent[latest.path] = sent
}

// openedOrClosed switches a file between push and pull. An opened one is answered even if it is clean.
func (p *publisher) openedOrClosed(path string) {
	if old := p.sent[path]; old.pushed && old.address != p.texts.uri(path) {
		// The editor now spells the file in another case, and would keep these under the old name.
		p.client.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: old.address})
		delete(p.sent, path)
	}
	sent, isOpen := p.sent[path], p.texts.documents[path] != nil
	p.dirty[path] = true
	switch {
	case p.isPulled(path) && sent.pushed:
		p.push(newFileDiagnostics(path, nil))
	case p.isPulled(path), !isOpen && !sent.pushed:
		delete(p.sent, path)
	case isOpen && isPlannedFile(path):
		sent.id = ""
		p.sent[path] = sent
	}
}

// restoreOverwritten sends a file's diagnostics again after an edit of marked text, even if they
// come out the same: the editor has shrunk or dropped those marks.
func (p *publisher) restoreOverwritten(before, after *document) {
	path := after.file.Path
	sent := p.sent[path]
	if len(sent.ranges) == 0 {
		return
	}
	change, encoding := difference(before.file, after.file), p.texts.encoding
	if slices.ContainsFunc(sent.ranges, func(marked protocol.Range) bool {
		return before.offset(marked.Start, encoding) < change.oldEnd && change.start < before.offset(marked.End, encoding)
	}) {
		sent.id = ""
		p.sent[path], p.dirty[path] = sent, true
	}
}

func (p *publisher) pull(params *protocol.DocumentDiagnosticParams) (any, error) {
	path := p.texts.path(params.TextDocument.URI)
	return continuation(func(ctx context.Context) (any, error) {
		answer := newFileDiagnostics(path, nil)
		err := p.monitor.await(ctx, func() bool {
			switch {
			case p.roots.isSettled(path):
				// Those that are pushed to a client that pulls would be shown twice.
				isPushed := p.client.can.pull && p.client.can.push && !p.isPulled(path) && p.texts.documents[path] != nil
				if !isPushed {
					answer = p.gather(path)
				}
			case p.hasEarlyChange(path):
				answer = p.early
			default:
				return false
			}
			if p.isPulled(path) {
				p.sent[path] = sentDiagnostics{id: answer.id}
			}
			return true
		})
		if orZero(params.PreviousResultID) == answer.id {
			return &protocol.UnchangedDocumentDiagnosticReport{Kind: "unchanged", ResultID: answer.id}, err
		}
		return &protocol.FullDocumentDiagnosticReport{Kind: "full", ResultID: &answer.id, Items: answer.items}, err
	}), nil
}

// hasEarlyChange reports whether the first roots that are done have changed what the client pulled
// last. It is worth answering with that if the client can be asked to pull the rest.
func (p *publisher) hasEarlyChange(path string) bool {
	if !p.isPulled(path) || !p.client.can.refreshDiagnostics || p.early == nil || p.early.path != path {
		return false
	}
	return p.sent[path].id != "" && p.sent[path].id != p.early.id
}

// gather lists what the roots say of a file. A stale root's marks move with the text, and go where
// the edit has cured the same cause in another root.
func (p *publisher) gather(path string) *fileDiagnostics {
	cured := map[diag.Cause]bool{}
	done, _ := p.roots.progressOn(path)
	for _, fresh := range done {
		maps.Copy(cured, fresh.outcome.cured)
	}
	var outcomes []*outcome
	for _, marking := range slices.SortedFunc(maps.Keys(p.markedBy[path]), func(a, b *root) int { return compareNearness(path, a, b) }) {
		last := marking.outcome
		if marking.stale {
			last = last.shifted(p.texts)
			last.shown = slices.DeleteFunc(last.shown, func(finding diag.Finding) bool { return cured[finding.Cause()] })
		}
		outcomes = append(outcomes, last)
	}
	var items []protocol.Diagnostic
	for _, found := range marksIn(path, outcomes) {
		items = append(items, p.client.diagnostic(found, p.texts))
	}
	return newFileDiagnostics(path, items)
}
