package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
)

// task is work that the user asked for, sees the progress of, and can cancel.
type task struct {
	server *server
	// token is nil if the client shows no progress.
	token  protocol.ProgressToken
	cancel context.CancelFunc
}

// beginTask uses the request's token, or else asks the client for one. The context that it returns
// ends when the user cancels.
func (s *server) beginTask(ctx context.Context, token protocol.ProgressToken, title string) (context.Context, *task) {
	ctx, cancel := context.WithCancel(ctx)
	if token == nil && s.can.progress {
		token, _ = s.newProgressToken(ctx)
	}
	if token != nil {
		s.locked(func() { s.tasks[token] = cancel })
		s.sendProgress(token, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true), Percentage: new(uint32(0))})
	}
	return ctx, &task{s, token, cancel}
}

func (t *task) report(done, total int) {
	if t.token != nil {
		message, percent := fmt.Sprintf("%d of %d", done, total), uint32(100*done/max(1, total))
		t.server.sendProgress(t.token, &protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: &percent})
	}
}

func (t *task) end() {
	if t.cancel(); t.token != nil {
		t.server.locked(func() { delete(t.server.tasks, t.token) })
		t.server.sendProgress(t.token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	}
}

func (s *server) cancelTask(params *protocol.WorkDoneProgressCancelParams) {
	if cancel := s.tasks[params.Token]; cancel != nil {
		cancel()
	}
}
