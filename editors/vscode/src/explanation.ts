import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { inform } from "./messages";
import { explainRequest } from "./protocol";
import { currentEditor } from "./roots";
import type { Server } from "./server";

const openLinkCommand = "tfknown.openLink";

/** The full explanation, beside the code. VS Code's Markdown preview would not do, as it refuses links to files. */
export class ExplanationPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** Where the explained code is shown. Links open there, so that the explanation stays in sight. */
  private codeColumn: vscode.ViewColumn | undefined;
  private readonly command = vscode.commands.registerCommand(openLinkCommand, (link: string) => this.open(link));

  constructor(private readonly server: Server) {}

  dispose(): void {
    this.command.dispose();
    this.panel?.dispose();
  }

  async show(): Promise<void> {
    const { document, selection, viewColumn } = currentEditor();
    const client = this.server.client;
    const position = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const explanation = await client.sendRequest(explainRequest, position);
    if (!explanation) {
      inform("Nothing to explain here. Put the cursor on a count, a for_each or an underlined finding.");
      return;
    }
    this.codeColumn = viewColumn;
    this.panel ??= this.createPanel();
    this.panel.webview.html = page(explanation.markdown);
    this.panel.reveal(undefined, true);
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
  pre { padding: 0.8em; overflow-x: auto; background: var(--vscode-textCodeBlock-background); }
  pre code { padding: 0; background: none; color: var(--vscode-editor-foreground); }
  th, td { padding: 0.2em 0.8em 0.2em 0; text-align: left; vertical-align: top; }
</style>
</head>
<body>${renderer.render(markdown)}</body>
</html>`;
}
