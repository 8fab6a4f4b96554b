import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient";

/** Keeps users' text from being read as a link in a notification, or as an icon in a label. */
export function literal(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function inform(message: string): void {
  void vscode.window.showInformationMessage(literal(message));
}

function isCancelledRequest(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

/** Tells the user that something failed, unless they cancelled it. */
export function reportFailure(error: unknown, log: vscode.LogOutputChannel): void {
  if (error instanceof vscode.CancellationError || isCancelledRequest(error)) {
    return;
  }
  const message = error instanceof Error ? error.message : String(error);
  log.error(message);
  void vscode.window.showErrorMessage(literal(message), "Show Log").then((choice) => {
    if (choice) {
      log.show();
    }
  });
}

/** Waits for an answer to a prompt, and ends the command quietly if the user dismisses it. */
export async function required<T>(answer: Thenable<T | undefined>): Promise<T> {
  const value = await answer;
  if (value === undefined) {
    throw new vscode.CancellationError();
  }
  return value;
}
