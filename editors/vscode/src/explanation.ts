import MarkdownIt from "markdown-it";
import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { Trace } from "vscode-languageclient";
import { fetchModules } from "./fetch";
import { applyAcrossFiles } from "./fixes";
import { inform, reportFailure } from "./messages";
import { explainLogRequest, explainRequest, type Explanation } from "./protocol";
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
  private place: { document: vscode.TextDocument; position: vscode.Position } | undefined;
  /** The log that is explained, if no place is. */
  private log = "";
  private shown: Explanation | undefined;
  /** Where the explained code is shown. Links open there, so that the explanation stays in sight. */
  private codeColumn: vscode.ViewColumn | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    const refreshSoon = this.refreshSoon.bind(this);
    this.subscriptions = vscode.Disposable.from(
      vscode.commands.registerCommand(openLinkCommand, (link: string) =>
        (link.startsWith("fix:") ? this.apply(link) : this.open(link)).catch((error: unknown) => {
          reportFailure(error, server.log);
        }),
      ),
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
    const explanation = await this.explain(document, selection.active);
    if (!explanation) {
      inform("Nothing to explain here. Put the cursor on an expression or an underlined finding.");
      return;
    }
    this.place = { document, position: selection.active };
    this.log = "";
    this.codeColumn = viewColumn;
    this.reveal(explanation);
  }

  /** Explains the errors of a failed plan. */
  async showLog(): Promise<void> {
    const log = await findLog();
    const explanation = await this.explainLog(log);
    this.place = undefined;
    this.log = log;
    this.codeColumn = vscode.window.activeTextEditor?.viewColumn ?? vscode.ViewColumn.One;
    this.reveal(explanation);
  }

  private reveal(explanation: Explanation): void {
    // A new panel starts at the top, where the cure is. The old one would keep its scroll position.
    const old = this.panel;
    this.panel = this.createPanel(old?.viewColumn ?? vscode.ViewColumn.Beside);
    this.render(explanation);
    old?.dispose();
  }

  private render(explanation: Explanation): void {
    this.shown = explanation;
    if (this.panel) {
      this.panel.webview.html = page(explanation.markdown);
    }
  }

  private async explain(document: vscode.TextDocument, position: vscode.Position): Promise<Explanation | null> {
    const client = this.server.client;
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    return client.sendRequest(explainRequest, params);
  }

  private async explainLog(log: string): Promise<Explanation> {
    // A log may hold secrets, and a verbose trace would copy the request to the disk.
    await this.server.client.setTrace(Trace.Off);
    return vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Looking for the causes", cancellable: true },
      (_progress, cancellation) => this.server.client.sendRequest(explainLogRequest, { log }, cancellation),
    );
  }

  /** Applies the fix that a button stands for. It is asked for again, since the files may have changed. */
  private async apply(link: string): Promise<void> {
    const title = this.shown?.actions[Number(link.slice("fix:".length))]?.title;
    await (this.place ? this.refresh() : this.refreshLog());
    const action = this.shown?.actions.find((candidate) => candidate.title === title);
    if (!action) {
      throw new Error("That fix no longer applies.");
    }
    if (!action.edit) {
      await fetchModules(this.server);
      return;
    }
    await applyAcrossFiles(await this.server.client.protocol2CodeConverter.asWorkspaceEdit(action.edit));
    await this.refreshLog();
  }

  private async refreshLog(): Promise<void> {
    if (this.log) {
      this.render(await this.explainLog(this.log));
    }
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (this.place?.document === document) {
      // A change around the place leaves it alone: a fix may rewrite a whole block, and keep its lines.
      for (const { range, text } of contentChanges) {
        if (range.end.isBeforeOrEqual(this.place.position)) {
          const addedLines = text.split("\n").length - 1 - (range.end.line - range.start.line);
          this.place.position = this.place.position.translate(addedLines);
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
    const explanation = await this.explain(place.document, place.document.validatePosition(place.position));
    if (this.place === place) {
      this.render(explanation ?? { markdown: "There is nothing to explain here any more.", actions: [] });
    }
  }

  private createPanel(viewColumn: vscode.ViewColumn): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "tfknown.explanation",
      "tfknown: Explanation",
      { viewColumn, preserveFocus: true },
      { enableCommandUris: [openLinkCommand], enableFindWidget: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => {
      if (this.panel === panel) {
        this.panel = undefined;
      }
    });
    return panel;
  }

  /** Opens a file URI whose fragment, such as `L12` or `L12,5`, counts from 1. */
  private async open(link: string): Promise<void> {
    const uri = vscode.Uri.parse(link);
    if (!uri.fragment) {
      await vscode.commands.executeCommand("vscode.open", uri, this.codeColumn); // a code's page, as a preview
      return;
    }
    const [, line = "1", column = "1"] = /^L?(\d+)(?:,(\d+))?/.exec(uri.fragment) ?? [];
    const position = new vscode.Position(Number(line) - 1, Number(column) - 1);
    await vscode.window.showTextDocument(uri.with({ fragment: "" }), {
      viewColumn: this.codeColumn,
      selection: new vscode.Range(position, position),
    });
  }
}

/** The selection, or else the active tab, or else the clipboard: the first that holds an error of a plan. */
async function findLog(): Promise<string> {
  const editor = vscode.window.activeTextEditor;
  const hasError = (text: string) => /Error: |"@level": ?"error"/.test(stripVTControlCharacters(text));
  const tab = editor && !isAnalysed(editor.document) ? editor.document.getText() : "";
  const selection = editor?.document.getText(editor.selection) ?? "";
  const log = [selection.includes("\n") ? selection : "", tab].find(hasError) ?? (await vscode.env.clipboard.readText());
  if (!hasError(log)) {
    throw new Error("No failed plan was found. Copy its log, or open it in a tab, and try again.");
  }
  return log;
}

function page(markdown: string): string {
  const renderer = new MarkdownIt({ html: false }).disable("image");
  renderer.normalizeLink = (link) =>
    /^(file|fix):/.test(link) ? `command:${openLinkCommand}?${encodeURIComponent(JSON.stringify([link]))}` : link;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { max-width: 52em; font-size: 14px; line-height: 1.5; overflow-wrap: anywhere; }
  h2 { font-size: 1.25em; line-height: 1.3; }
  h3 { font-size: 1.05em; margin-bottom: 0.3em; }
  li { margin-block: 0.3em; }
  li pre { margin: 0.2em 0 0.6em; padding: 0.2em 0.6em; }
  a[href*="fix%3A"] {
    display: inline-block; margin-right: 0.4em; padding: 0.1em 0.8em; border-radius: 2px; text-decoration: none;
    color: var(--vscode-button-foreground); background: var(--vscode-button-background);
    border: 1px solid var(--vscode-button-border, transparent);
  }
  pre { padding: 0.8em; white-space: pre-wrap; background: var(--vscode-textCodeBlock-background); }
  pre code { padding: 0; background: none; color: var(--vscode-editor-foreground); }
  th, td { padding: 0.2em 0.8em 0.2em 0; text-align: left; vertical-align: top; }
</style>
</head>
<body>${renderer.render(markdown)}</body>
</html>`;
}
