package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// commands runs those of workspace/executeCommand.
type commands struct {
	monitor    *monitor
	client     *client
	roots      *rootSet
	progress   *progress
	watcher    *watcher
	isFetching bool
}

// applyFixCommand stands in for a code action's edit, for a client that takes only commands. Its
// one argument is the workspace/applyEdit request to send back.
const applyFixCommand = "tfknown.applyFix"

// asCommands turns code actions into the form that came before code action literals.
func asCommands(actions []protocol.CodeAction) []protocol.Command {
	commands := []protocol.Command{}
	for _, action := range actions {
		if action.Edit == nil {
			commands = append(commands, action.Command)
		} else {
			edit := &protocol.ApplyWorkspaceEditParams{Label: &action.Title, Edit: *action.Edit}
			arguments := []protocol.LSPAny{encode(edit)}
			commands = append(commands, protocol.Command{Title: action.Title, Command: applyFixCommand, Arguments: arguments})
		}
	}
	return commands
}

func (c *commands) execute(params *protocol.ExecuteCommandParams) (any, error) {
	switch params.Command {
	case applyFixCommand:
		return c.applyFix(params.Arguments)
	case fetchCommand:
		return c.fetchModules(params.WorkDoneToken)
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "unknown command %q", params.Command)
}

func (c *commands) applyFix(arguments []protocol.LSPAny) (any, error) {
	var edit protocol.ApplyWorkspaceEditParams
	if len(arguments) != 1 || protocol.Unmarshal(arguments[0], &edit) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes the argument that the code action gave", applyFixCommand)
	}
	return continuation(func(ctx context.Context) (any, error) {
		var result protocol.ApplyWorkspaceEditResult
		if err := c.client.call(ctx, protocol.MethodWorkspaceApplyEdit, &edit, &result); err != nil {
			return nil, err
		}
		if !result.Applied {
			return nil, fmt.Errorf("the editor did not apply the fix %q", orZero(edit.Label))
		}
		return nil, nil
	}), nil
}
