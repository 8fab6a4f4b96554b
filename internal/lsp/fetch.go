package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/fetch"
)

const (
	// fetchCommand downloads the remote modules of the whole workspace. Nothing else uses the network.
	fetchCommand = "tfknown.fetch"
	fetchTitle   = "Fetch the remote modules of this workspace"
	// maxFailuresShown bounds the warnings of one fetch. The client's log gets every failure.
	maxFailuresShown = 3
)

func newFetchAction() protocol.CodeAction {
	return protocol.CodeAction{
		Title: fetchTitle, Kind: new(protocol.CodeActionKindQuickFix),
		Command: protocol.Command{Title: fetchTitle, Command: fetchCommand},
	}
}

// fetchAction is offered anywhere in a block with a mark that a fetch may cure, such as on a module's source line.
func (q *inquiry) fetchAction(lines protocol.Range) (action protocol.CodeAction, offered bool) {
	action = newFetchAction()
	for _, found := range marksIn(q.path, q.outcomes) {
		if slices.ContainsFunc(found.findings, isFetchable) && shareALine(q.convert(q.callAround(found)), lines) {
			action.Diagnostics = append(action.Diagnostics, q.client.diagnostic(found, &q.texts))
		}
	}
	return action, len(action.Diagnostics) > 0 && !q.client.options.Untrusted
}

func isFetchable(finding rootedFinding) bool { return finding.Fetchable }

// callAround returns the module block that a mark is in, or else the mark's own span.
func (q *inquiry) callAround(found mark) hcl.Range {
	if module, err := q.snapshot.Module(filepath.Dir(q.path), found.findings[0].outcome.Setup.Engine.Product); err == nil {
		for _, block := range module.Blocks {
			if block.Kind == config.Call && block.Syntax != nil && block.Syntax.Range().Overlaps(found.span) {
				return block.Syntax.Range()
			}
		}
	}
	return found.span
}

func (c *commands) fetchModules(token protocol.ProgressToken) (any, error) {
	switch {
	case c.client.options.Untrusted:
		return nil, errors.New("fetching modules runs git and contacts the hosts that the workspace names, so it needs a trusted workspace")
	case c.isFetching:
		return nil, errors.New("modules are being fetched already")
	}
	c.isFetching = true
	return continuation(func(ctx context.Context) (any, error) {
		var result fetch.Result
		defer c.monitor.locked(func() {
			c.isFetching = false
			if len(result.Changed) > 0 {
				c.watcher.reread(result.Changed)
			}
		})
		err := c.progress.runTask(ctx, token, "Fetching modules", func(ctx context.Context, report func(done, total int)) error {
			current, roots, err := c.roots.awaitAll(ctx)
			if err == nil {
				result, err = fetch.Modules(ctx, current.snapshot, roots, fetch.Options{Environ: os.Environ(), Progress: report})
			}
			return err
		})
		if err == nil {
			c.tellFetched(result)
		}
		return nil, err
	}), nil
}

func (c *commands) tellFetched(result fetch.Result) {
	log := func(kind protocol.MessageType, text string) {
		c.client.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: kind, Message: text})
	}
	for _, note := range result.Notes {
		log(protocol.MessageTypeInfo, note)
	}
	for i, failure := range result.Failures {
		log(protocol.MessageTypeWarning, failure.String())
		if i < maxFailuresShown {
			c.client.warn("%s", failure)
		}
	}
	summary := fmt.Sprintf("Remote modules: %d ready, %d of them just downloaded.", result.Ready, result.Downloaded)
	if len(result.Failures) > 0 {
		summary += fmt.Sprintf(" %d failed; the log lists them.", len(result.Failures))
	}
	c.client.show(protocol.MessageTypeInfo, summary)
}
