package lsp

import (
	"context"
	"errors"
	"strings"

	"tfknown-ls/internal/planlog"
	"tfknown-ls/internal/report"
)

type explainLogParams struct {
	Log string `json:"log"`
}

type logExplanation struct {
	Text string `json:"text"`
}

// explainLog says what `explain --log` would, with unsaved buffers in place of their files.
func (s *server) explainLog(params *explainLogParams) (any, error) {
	return continuation(func(ctx context.Context) (any, error) {
		log, err := planlog.Parse([]byte(params.Log))
		if err != nil {
			return nil, err
		}
		if len(log.Errors) == 0 {
			return nil, errors.New("this text has no error of Terraform or OpenTofu")
		}
		snapshot, roots, err := s.awaitRoots(ctx)
		if err != nil {
			return nil, err
		}
		answers, err := log.Explain(ctx, snapshot, roots)
		if err != nil {
			return nil, err
		}
		names := &report.Files{Read: snapshot.File}
		if folders := snapshot.Options().Folders; len(folders) > 0 {
			names.Dir = folders[0]
		}
		var text strings.Builder
		err = report.WriteAnswers(&text, answers, names, false)
		return logExplanation{text.String()}, err
	}), nil
}
