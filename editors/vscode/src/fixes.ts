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

/** Applies an edit, and shows the files that it changes besides the origin. */
export async function applyAcrossFiles(edit: vscode.WorkspaceEdit, origin?: vscode.Uri): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The fix could not be applied. Ask for it again.");
  }
  // Undo acts on the file that has the focus, so that must be one that the fix changed.
  const preserveFocus = origin !== undefined && edit.has(origin);
  for (const [uri, edits] of otherFiles(edit, origin)) {
    const [start] = edits.map((change) => change.range.start).sort((a, b) => a.compareTo(b));
    await vscode.window.showTextDocument(uri, {
      viewColumn: columnOf(uri) ?? (origin ? vscode.ViewColumn.Beside : vscode.ViewColumn.One),
      preserveFocus,
      preview: false,
      selection: start && new vscode.Range(start, start),
    });
  }
}

function columnOf(uri: vscode.Uri): vscode.ViewColumn | undefined {
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString())?.viewColumn;
}

function otherFiles(edit: vscode.WorkspaceEdit, origin?: vscode.Uri): [vscode.Uri, vscode.TextEdit[]][] {
  return edit.entries().filter(([uri]) => uri.toString() !== origin?.toString());
}
