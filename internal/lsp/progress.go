package lsp

import (
	"fmt"

	"go.lsp.dev/protocol"
)

// longQueue is how many stale roots that read no open file are worth a progress report.
const longQueue = 50

// reportProgress reports on the first analysis of the workspace, and on later ones of much of it.
func (s *server) reportProgress() {
	for round := 1; ; round++ {
		token := protocol.String(fmt.Sprintf("tfknown/analysis/%d", round))
		if s.conn.call(s.lifetime, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
			return
		}
		send := func(value any) {
			s.conn.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encode(value)})
		}
		send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "tfknown", Message: new("indexing modules"), Percentage: new(uint32(0))})
		reported := 0
		err := s.await(s.lifetime, func() bool {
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
