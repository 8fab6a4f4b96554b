package lsp

import (
	"context"
	"fmt"
	"sync/atomic"

	"go.lsp.dev/protocol"
)

// longQueue is how many stale roots that read no open file are worth a progress report.
const longQueue = 50

// progress shows the user what takes long. Its methods take the lock, except for cancelTask.
type progress struct {
	monitor *monitor
	client  *client
	tokens  atomic.Int64
	// tasks has the work that the user can cancel.
	tasks map[protocol.ProgressToken]context.CancelFunc
}

// reportAnalyses reports on the first analysis of the workspace, and on later ones of much of it.
func (p *progress) reportAnalyses(roots *rootSet) {
	ctx := p.monitor.lifetime
	for {
		token, err := p.newToken(ctx)
		if err != nil {
			return
		}
		p.send(token, &protocol.WorkDoneProgressBegin{
			Kind: "begin", Title: "tfknown", Message: new("indexing modules"), Percentage: new(uint32(0)),
		})
		reported := 0
		err = p.monitor.await(ctx, func() bool {
			total := len(roots.all)
			done := total - roots.schedule.len()
			if percent := 100 * done / max(1, total); roots.index != nil && percent > reported {
				reported = percent
				p.report(token, "analysed %d of %d roots", done, total)
			}
			return roots.isIdle()
		})
		if err != nil {
			return
		}
		p.send(token, &protocol.WorkDoneProgressEnd{Kind: "end"})

		err = p.monitor.await(ctx, func() bool {
			queue := roots.schedule.queue // which has the roots that read open files first
			return len(queue) >= longQueue && !queue[len(queue)-longQueue].isUrgent()
		})
		if err != nil {
			return
		}
	}
}

// runTask does work that the user asked for, sees the progress of, and can cancel. It uses the
// request's token, or else asks the client for one.
func (p *progress) runTask(
	ctx context.Context, token protocol.ProgressToken, title string, work func(context.Context, func(done, total int)) error,
) error {
	if token == nil && p.client.can.progress {
		token, _ = p.newToken(ctx)
	}
	if token == nil {
		return work(ctx, func(int, int) {})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p.monitor.locked(func() { p.tasks[token] = cancel })
	defer p.monitor.locked(func() { delete(p.tasks, token) })
	p.send(token, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true), Percentage: new(uint32(0))})
	defer p.send(token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	return work(ctx, func(done, total int) { p.report(token, "%d of %d", done, total) })
}

func (p *progress) cancelTask(params *protocol.WorkDoneProgressCancelParams) {
	if cancel := p.tasks[params.Token]; cancel != nil {
		cancel()
	}
}

// newToken returns one that the client has agreed to.
func (p *progress) newToken(ctx context.Context) (protocol.ProgressToken, error) {
	token := protocol.String(fmt.Sprintf("tfknown/%d", p.tokens.Add(1)))
	params := &protocol.WorkDoneProgressCreateParams{Token: token}
	if err := p.client.call(ctx, protocol.MethodWindowWorkDoneProgressCreate, params, nil); err != nil {
		return nil, err
	}
	return token, nil
}

func (p *progress) report(token protocol.ProgressToken, format string, done, total int) {
	message, percent := fmt.Sprintf(format, done, total), uint32(100*done/max(1, total))
	p.send(token, &protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: &percent})
}

func (p *progress) send(token protocol.ProgressToken, value any) {
	p.client.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encode(value)})
}
