import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { Trace } from "vscode-languageclient";
import { inform } from "./messages";
import { explainLogRequest, explainRequest } from "./protocol";
import { currentEditor } from "./roots";
import { isAnalysed, type Server } from "./server";

const openLinkCommand = "tfknown.openLink";

/** Lets a burst of keystrokes, and the diagnostics that follow it, cause one refresh. */
const refreshDelayMs = 300;

/**
 * The full explanation of one place, beside the code. It follows that place through edits.
 * VS Code's Markdown preview would not do, as it refuses links to files.
 */
export class ExplanationPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private place: { document: vscode.TextDocument; offset: number } | undefined;
  /** Where the explained code is shown. Links open there, so that the explanation stays in sight. */
  private codeColumn: vscode.ViewColumn | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    const refreshSoon = this.refreshSoon.bind(this);
    this.subscriptions = vscode.Disposable.from(
      vscode.commands.registerCommand(openLinkCommand, (link: string) => this.open(link)),
      vscode.workspace.onDidChangeTextDocument((change) => {
        this.follow(change);
      }),
      vscode.languages.onDidChangeDiagnostics(refreshSoon),
      server.onDidChangeStatus(refreshSoon),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  async show(): Promise<void> {
    const { document, selection, viewColumn } = currentEditor();
    const markdown = await this.explain(document, selection.active);
    if (!markdown) {
      inform("Nothing to explain here. Put the cursor on a count, a for_each or an underlined finding.");
      return;
    }
    this.place = { document, offset: document.offsetAt(selection.active) };
    this.codeColumn = viewColumn;
    this.reveal(markdown);
  }

  /** Explains the errors of a failed plan, whose log is selected or else on the clipboard. */
  async showLog(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const selected = editor?.document.getText(editor.selection) ?? "";
    const log = selected.includes("\n") ? selected : await vscode.env.clipboard.readText();
    // A log may hold secrets, and a verbose trace would copy the request to the disk.
    await this.server.client.setTrace(Trace.Off);
    const { text } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Looking for the causes", cancellable: true },
      (_progress, cancellation) => this.server.client.sendRequest(explainLogRequest, { log }, cancellation),
    );
    this.place = undefined;
    this.reveal(text.replace(/^/gm, "    ")); // as a code block, in which all is text
  }

  private reveal(markdown: string): void {
    this.panel ??= this.createPanel();
    this.panel.webview.html = page(markdown);
    this.panel.reveal(undefined, true);
  }

  private async explain(document: vscode.TextDocument, position: vscode.Position): Promise<string | undefined> {
    const client = this.server.client;
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    return (await client.sendRequest(explainRequest, params))?.markdown;
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (this.place?.document === document) {
      for (const { rangeOffset, rangeLength, text } of contentChanges) {
        if (rangeOffset + rangeLength <= this.place.offset) {
          this.place.offset += text.length - rangeLength;
        } else {
          this.place.offset = Math.min(this.place.offset, rangeOffset);
        }
      }
    }
    if (isAnalysed(document)) {
      this.refreshSoon();
    }
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    if (this.panel) {
      // A request fails when an edit overtakes it, and that edit brings another refresh.
      this.timer = setTimeout(() => void this.refresh().catch(() => undefined), refreshDelayMs);
    }
  }

  private async refresh(): Promise<void> {
    const place = this.place;
    if (!place) {
      return;
    }
    // A link in the panel may have replaced the explained file's tab, and so closed the file.
    place.document = await vscode.workspace.openTextDocument(place.document.uri);
    const markdown = await this.explain(place.document, place.document.positionAt(place.offset));
    if (this.panel && this.place === place) {
      this.panel.webview.html = page(markdown ?? "There is nothing to explain here any more.");
    }
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "tfknown.explanation",
      "tfknown: Explanation",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: [openLinkCommand], enableFindWidget: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  /** Opens a file URI whose fragment, such as `L12` or `L12,5`, counts from 1. */
  private async open(link: string): Promise<void> {
    const uri = vscode.Uri.parse(link);
    const [, line = "1", column = "1"] = /^L?(\d+)(?:,(\d+))?/.exec(uri.fragment) ?? [];
    const position = new vscode.Position(Number(line) - 1, Number(column) - 1);
    await vscode.window.showTextDocument(uri.with({ fragment: "" }), {
      viewColumn: this.codeColumn,
      selection: new vscode.Range(position, position),
    });
  }
}

function page(markdown: string): string {
  const renderer = new MarkdownIt({ html: false }).disable("image");
  renderer.normalizeLink = (link) =>
    link.startsWith("file:") ? `command:${openLinkCommand}?${encodeURIComponent(JSON.stringify([link]))}` : link;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { max-width: 52em; font-size: 14px; line-height: 1.5; overflow-wrap: anywhere; }
  li { margin-block: 0.3em; }
  pre { padding: 0.8em; white-space: pre-wrap; background: var(--vscode-textCodeBlock-background); }
  pre code { padding: 0; background: none; color: var(--vscode-editor-foreground); }
  th, td { padding: 0.2em 0.8em 0.2em 0; text-align: left; vertical-align: top; }
</style>
</head>
<body>${renderer.render(markdown)}</body>
</html>`;
}
