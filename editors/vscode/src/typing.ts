// On the way to a correct line come wrong ones, so the server shows nothing new until the cursor leaves the line.

import * as vscode from "vscode";
import { lineFinishedNotification } from "./protocol";
import { isAnalysed, type Server } from "./server";

/** Lets the cursor follow an edit, and the client send the edit, before the two are compared. */
const settleMs = 50;

/** Sends `tfknown/lineFinished` when the cursor leaves the line that was edited last. */
export function reportFinishedLines(server: Server): vscode.Disposable {
  let edited: { document: vscode.TextDocument; line: number; isUndoOrRedo: boolean } | undefined;
  let timer: NodeJS.Timeout | undefined;

  const check = () => {
    const editor = vscode.window.activeTextEditor;
    const isOnLine =
      editor?.document === edited?.document && editor?.selections.some(({ active }) => active.line === edited?.line);
    if (edited && (edited.isUndoOrRedo || !isOnLine || !vscode.window.state.focused)) {
      edited = undefined;
      if (server.state === "running") {
        void server.client.sendNotification(lineFinishedNotification);
      }
    }
  };
  const checkSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(check, settleMs);
  };

  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      const change = contentChanges.at(-1);
      if (change && isAnalysed(document)) {
        edited = { document, line: change.range.start.line, isUndoOrRedo: reason !== undefined };
        checkSoon();
      }
    }),
    vscode.window.onDidChangeTextEditorSelection(checkSoon),
    vscode.window.onDidChangeActiveTextEditor(checkSoon),
    vscode.window.onDidChangeWindowState(checkSoon),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
  );
}
