package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/fetch"
)

const (
	// fetchCommand downloads the remote modules of the whole workspace. Nothing else uses the network.
	fetchCommand = "tfknown.fetch"
	fetchTitle   = "Fetch the remote modules of this workspace"
	// maxFailuresShown bounds the warnings of one fetch. The client's log gets every failure.
	maxFailuresShown = 3
)

// fetchAction is offered once, on the marks that a fetch may cure.
func (s *server) fetchAction(marks []mark, folders []string) (action protocol.CodeAction, offered bool) {
	action = protocol.CodeAction{
		Title: fetchTitle, Kind: new(protocol.CodeActionKindQuickFix),
		Command: protocol.Command{Title: fetchTitle, Command: fetchCommand},
	}
	for _, found := range marks {
		if slices.ContainsFunc(found.findings, isFetchable) {
			action.Diagnostics = append(action.Diagnostics, s.diagnostic(found, folders))
		}
	}
	return action, len(action.Diagnostics) > 0 && !s.startup.Untrusted
}

func isFetchable(finding rootedFinding) bool { return finding.Fetchable }

func (s *server) fetchModules(token protocol.ProgressToken) (any, error) {
	switch {
	case s.startup.Untrusted:
		return nil, errors.New("fetching modules runs git and contacts the hosts that the workspace names, so it needs a trusted workspace")
	case s.isFetching:
		return nil, errors.New("modules are being fetched already")
	}
	s.isFetching = true
	return continuation(func(ctx context.Context) (any, error) {
		var result fetch.Result
		defer s.locked(func() {
			if s.isFetching = false; len(result.Changed) > 0 {
				s.reread(result.Changed)
			}
		})
		ctx, task := s.beginTask(ctx, token, "Fetching modules")
		defer task.end()

		snapshot, roots, err := s.awaitRoots(ctx)
		if err == nil {
			result, err = fetch.Modules(ctx, snapshot, roots, fetch.Options{Environ: os.Environ(), Progress: task.report})
		}
		if err == nil {
			s.tellFetched(result)
		}
		return nil, err
	}), nil
}

func (s *server) tellFetched(result fetch.Result) {
	for i, failure := range result.Failures {
		s.conn.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeWarning, Message: failure.String()})
		if i < maxFailuresShown {
			s.conn.warn("%s", failure)
		}
	}
	summary := fmt.Sprintf("Remote modules: %d ready, %d of them just downloaded.", result.Ready, result.Downloaded)
	if len(result.Failures) > 0 {
		summary += fmt.Sprintf(" %d failed; the log lists them.", len(result.Failures))
	}
	s.conn.show(protocol.MessageTypeInfo, summary)
}
