package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
)

// longQueue is how many stale roots that read no open file are worth a progress report.
const longQueue = 50

// reportProgress reports on the first analysis of the workspace, and on later ones of much of it.
func (s *server) reportProgress() {
	for {
		token, err := s.newProgressToken(s.lifetime)
		if err != nil {
			return
		}
		send := func(value any) { s.sendProgress(token, value) }
		send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "tfknown", Message: new("indexing modules"), Percentage: new(uint32(0))})
		reported := 0
		err = s.await(s.lifetime, func() bool {
			done := len(s.roots) - len(s.queue) - len(s.running)
			if percent := 100 * done / max(1, len(s.roots)); s.index != nil && percent > reported {
				reported = percent
				message := fmt.Sprintf("analysed %d of %d roots", done, len(s.roots))
				send(&protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: new(uint32(percent))})
			}
			return s.isIdle()
		})
		if err != nil {
			return
		}
		send(&protocol.WorkDoneProgressEnd{Kind: "end"})

		// The queue has the roots that read open files first.
		if s.await(s.lifetime, func() bool { return len(s.queue) >= longQueue && !s.queue[len(s.queue)-longQueue].isUrgent() }) != nil {
			return
		}
	}
}

// newProgressToken returns one that the client has agreed to.
func (s *server) newProgressToken(ctx context.Context) (protocol.ProgressToken, error) {
	token := protocol.String(fmt.Sprintf("tfknown/%d", s.tokens.Add(1)))
	if err := s.conn.call(ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil); err != nil {
		return nil, err
	}
	return token, nil
}

func (s *server) sendProgress(token protocol.ProgressToken, value any) {
	s.conn.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encode(value)})
}
