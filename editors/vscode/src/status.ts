import * as vscode from "vscode";
import { literal, required } from "./messages";
import type { Root } from "./protocol";
import { currentEditor, environmentName } from "./roots";
import { isAnalysed, type Server } from "./server";

/** A widely used module has hundreds of callers; the tooltip describes this many. */
const maxRootsInTooltip = 5;
const maxPlansInTooltip = 8;

/** The status bar item: the engine, state and environment that the current file is analysed with. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("tfknown.status", vscode.StatusBarAlignment.Right);
  private readonly subscriptions: vscode.Disposable;
  /** Counts refreshes, so that a slow answer cannot overwrite a later one. */
  private refreshes = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfknown";
    this.item.command = "tfknown.showMenu";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChangeStatus(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    const refresh = ++this.refreshes;
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isAnalysed(document)) {
      this.item.hide();
    } else if (this.server.state === "starting") {
      this.show("$(loading~spin) tfknown", "The server is starting.");
    } else if (this.server.state === "stopped") {
      this.show("$(error) tfknown: stopped", "The server is not running. Click to restart it.");
    } else {
      const roots = await this.server.roots(document).catch((error: unknown) => {
        this.server.log.warn(`Asking for the status: ${String(error)}`);
        return [];
      });
      if (refresh === this.refreshes) {
        this.show(summary(roots), tooltip(roots));
      }
    }
  }

  private show(text: string, tooltip: string | vscode.MarkdownString): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.show();
  }
}

/** Offers the commands that make sense now. */
export async function showMenu(server: Server): Promise<void> {
  const items: (vscode.QuickPickItem & { command: string })[] = [];
  const offer = (command: string, label: string, description: string) => items.push({ command, label, description });
  if (server.state === "running") {
    const roots = await server.roots(currentEditor().document);
    offer("tfknown.explain", "Show Full Explanation", "of what is at the cursor");
    offer("tfknown.explainLog", "Explain Plan Log", "in the selection, or else the clipboard");
    offer("tfknown.pickEnvironment", "Pick Environment", "the var files to analyse with");
    if (vscode.workspace.isTrusted) {
      offer("tfknown.fetchModules", "Fetch Remote Modules", "for the whole workspace, into a cache");
    }
    if (vscode.workspace.isTrusted && roots.some((root) => !root.terragrunt)) {
      if (roots.some((root) => root.missingModules)) {
        offer("tfknown.installModules", "Install Modules", "runs “get” with your terraform or tofu");
      }
      offer("tfknown.loadState", "Load Remote State", "runs “state pull”; kept in memory only");
      offer("tfknown.loadProviderSchemas", "Load Provider Schemas", "runs “providers schema -json”");
    }
  }
  offer("tfknown.restart", "Restart Server", "forgets loaded state and schemas");
  const picked = await required(vscode.window.showQuickPick(items, { title: "tfknown" }));
  await vscode.commands.executeCommand(picked.command);
}

function summary(roots: Root[]): string {
  const shared = (describe: (root: Root) => string, otherwise: string) => {
    const values = new Set(roots.map(describe));
    return values.size > 1 ? otherwise : [...values].join("");
  };
  const parts = [
    shared((root) => root.engine, "several engines"),
    shared((root) => (root.reusable ? "reusable module" : root.state), "several states"),
    shared(environmentName, "several environments"),
  ].filter((part) => part !== "");
  const icon = roots.some((root) => root.missingModules) ? "$(warning) " : "";
  return parts.length === 0 ? "tfknown" : `${icon}tfknown: ${literal(parts.join(" · "))}`;
}

function tooltip(roots: Root[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  const line = (value: string) => text.appendText(value).appendMarkdown("  \n");
  for (const root of roots.slice(0, maxRootsInTooltip)) {
    text.appendMarkdown("**").appendText(root.name).appendMarkdown("**  \n");
    line(`Engine: ${root.engine} (${root.engineSource})`);
    if (root.reusable) {
      line("A reusable module: its inputs are up to its callers.");
    } else {
      for (const { environment, workspace, state } of root.plans.slice(0, maxPlansInTooltip)) {
        const name = (root.plans.length > 1 ? environment : environmentName(root)) || "default";
        line(`Environment ${name}${workspace && ` (workspace ${workspace})`}: ${state}`);
      }
      if (root.plans.length > maxPlansInTooltip) {
        line(`${String(root.plans.length - maxPlansInTooltip)} more environments.`);
      }
    }
    if (root.missingModules) {
      line("Some modules are not installed, so they are not analysed.");
    }
    text.appendMarkdown("\n");
  }
  if (roots.length > maxRootsInTooltip) {
    line(`${String(roots.length - maxRootsInTooltip)} more configurations use this file.`);
  }
  return text.appendText("Click for commands.");
}
