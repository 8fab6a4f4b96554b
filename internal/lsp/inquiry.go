package lsp

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// answers handles the requests that change nothing.
type answers struct {
	monitor  *monitor
	client   *client
	texts    *texts
	roots    *rootSet
	settings *liveSettings
	changes  changeTracker
}

// inquiry is what a request about an open document is answered from, without the lock.
type inquiry struct {
	*view
	client   *client
	path     string
	document *document
	// outcomes are up to date, nearest first. An environment with no instance of the document's module
	// may have none here. waiting counts the roots that are still being analysed.
	outcomes []*outcome
	waiting  int
	// environments counts those of each root that reads the document, by folder.
	environments map[string]int
	// bases has the whole analyses that are at hand, for proofs to start from.
	bases map[unit.Root]*workspace.Analysis
}

// awaited says which of the roots that read a document a request waits for.
type awaited bool

const (
	everyReader awaited = false
	// firstReaders does not wait for hundreds of environments. See hasFirstAnswers.
	firstReaders awaited = true
)

// hasFirstAnswers reports whether a request about a file has waited a moment, some root with an
// instance of its module is done with it, and the rest would take long.
func (s *rootSet) hasFirstAnswers(path string, asked time.Time) bool {
	const moment, manyRoots = 50 * time.Millisecond, 32
	if s.indexed == 0 || time.Since(asked) < moment {
		return false
	}
	done, waiting := s.progressOn(path)
	folders := s.foldersWith(path)
	return waiting > manyRoots && slices.ContainsFunc(done, func(reader *root) bool { return !reader.canSkip(path, folders) })
}

// inquire answers a request once the roots that read a document are analysed. It answers null for
// a document that is not open, and fails if the document changes meanwhile.
func (a *answers) inquire(
	id protocol.TextDocumentIdentifier, wait awaited, answer func(context.Context, *inquiry) (any, error),
) (any, error) {
	asked, began := a.texts.document(id.URI), time.Now()
	if asked == nil {
		return nil, nil
	}
	path := asked.file.Path
	return continuation(func(ctx context.Context) (any, error) {
		var ready *inquiry
		err := a.monitor.await(ctx, func() bool {
			if a.texts.documents[path] != asked {
				return true
			}
			if a.roots.isSettled(path) || wait == firstReaders && a.roots.hasFirstAnswers(path, began) {
				ready = a.newInquiry(asked)
			}
			return ready != nil
		})
		if err != nil {
			return nil, err
		}
		if ready == nil {
			return nil, protocol.ErrContentModified
		}
		return answer(ctx, ready)
	}), nil
}

func (a *answers) newInquiry(asked *document) *inquiry {
	q := &inquiry{
		view: a.texts.view(), client: a.client, path: asked.file.Path, document: asked,
		environments: map[string]int{}, bases: map[unit.Root]*workspace.Analysis{},
	}
	for _, candidate := range a.roots.all {
		if candidate.documents[q.path] {
			q.environments[candidate.Dir]++
		}
	}
	done, waiting := a.roots.progressOn(q.path)
	slices.SortFunc(done, func(a, b *root) int { return compareNearness(q.path, a, b) })
	folders := a.roots.foldersWith(q.path)
	for _, reader := range done {
		if !reader.canSkip(q.path, folders) || q.environments[reader.Dir] == 1 {
			q.outcomes, q.bases[reader.Root] = append(q.outcomes, reader.outcome), reader.basis
		}
	}
	q.waiting = waiting
	return q
}

// marksOn lists the document's marks that share a line with a range.
func (q *inquiry) marksOn(lines protocol.Range) []mark {
	return slices.DeleteFunc(marksIn(q.path, q.outcomes), func(found mark) bool { return !shareALine(found.place, lines) })
}

func shareALine(a, b protocol.Range) bool {
	return a.Start.Line <= b.End.Line && b.Start.Line <= a.End.Line
}

// rootedSite is a verdict as one outcome has it.
type rootedSite struct {
	diag.Site
	outcome *outcome
}

func (s rootedSite) caller() caller { return caller{s.outcome.Root, s.Caller} }

// sites lists the document's sites, the worst verdicts first.
func (q *inquiry) sites() []rootedSite {
	var sites []rootedSite
	for _, from := range q.outcomes {
		for _, site := range from.Sites {
			if site.Range.Filename == q.path {
				sites = append(sites, rootedSite{site, from})
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b rootedSite) int { return int(b.Verdict) - int(a.Verdict) })
	return sites
}
