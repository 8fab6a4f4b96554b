// VS Code saves the other files that a quick fix edits without showing them, and undo then does not reach them. So such
// a fix runs as a command, which leaves the files open and unsaved.

import * as vscode from "vscode";

export const applyAcrossFilesCommand = "tfknown.applyAcrossFiles";

/** Turns an action's edit into a command, if it changes a file other than the one that it was asked for in. */
export function showingOtherFiles<Action extends vscode.Command | vscode.CodeAction>(
  action: Action,
  origin: vscode.Uri,
): Action {
  if (action instanceof vscode.CodeAction && action.edit && otherFiles(action.edit, origin).length > 0) {
    action.command = { title: action.title, command: applyAcrossFilesCommand, arguments: [action.edit, origin] };
    action.edit = undefined;
  }
  return action;
}

export async function applyAcrossFiles(edit: vscode.WorkspaceEdit, origin: vscode.Uri): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The fix could not be applied. Ask for it again.");
  }
  for (const [uri, edits] of otherFiles(edit, origin)) {
    const [start] = edits.map((change) => change.range.start).sort((a, b) => a.compareTo(b));
    await vscode.window.showTextDocument(uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
      selection: start && new vscode.Range(start, start),
    });
  }
}

function otherFiles(edit: vscode.WorkspaceEdit, origin: vscode.Uri): [vscode.Uri, vscode.TextEdit[]][] {
  return edit.entries().filter(([uri]) => uri.toString() !== origin.toString());
}
