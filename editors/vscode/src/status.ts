import * as vscode from "vscode";
import { literal, required } from "./messages";
import { overviewRequest, type Root } from "./protocol";
import { environmentName } from "./roots";
import { isAnalysed, type Server } from "./server";
import { looks, tally, worstOf } from "./verdicts";

/** A widely used module has hundreds of callers; the tooltip describes this many. */
const maxRootsInTooltip = 5;
const maxPlansInTooltip = 8;

/** The status bar item: whether the plans that use the current file pass, or without such a file, all plans. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("tfknown.status", vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable;
  /** Counts refreshes, so that a slow answer cannot overwrite a later one. */
  private refreshes = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfknown";
    this.item.command = "tfknown.showMenu";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChangeStatus(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => (server.wasStarted ? this.refresh() : undefined)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    const refresh = ++this.refreshes;
    if (this.server.state === "starting") {
      this.show("$(loading~spin) tfknown", "The server is starting.");
    } else if (this.server.state === "stopped") {
      this.show("$(circle-slash) tfknown stopped", "The server is not running. Click to restart it.");
    } else {
      try {
        const [text, tip] = (await this.describeFile()) ?? (await this.describeWorkspace());
        if (refresh === this.refreshes) {
          this.show(text, tip);
        }
      } catch (error) {
        this.server.log.warn(`Asking for the status: ${String(error)}`);
      }
    }
  }

  private async describeFile(): Promise<[string, vscode.MarkdownString] | undefined> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isAnalysed(document)) {
      return undefined;
    }
    const { verdict, summary, roots } = await this.server.status(document);
    return verdict
      ? [`$(${looks[verdict].icon}) ${literal(summary)}`, tooltip(roots)]
      : ["$(circle-slash) In no plan", new vscode.MarkdownString("tfknown: no root that is checked reads this file.")];
  }

  private async describeWorkspace(): Promise<[string, string]> {
    const { plans, isIndexed } = await this.server.client.sendRequest(overviewRequest);
    const verdict = isIndexed ? worstOf(plans) : "pending";
    return [`$(${looks[verdict].icon}) ${isIndexed ? tally(plans) : "Looking for roots"}`, "tfknown: click for commands."];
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
    const document = vscode.window.activeTextEditor?.document;
    const roots = document && isAnalysed(document) ? (await server.status(document)).roots : [];
    offer("tfknown.overview.focus", "Show All Plans", "each root and environment, with its verdict");
    offer("tfknown.explainLog", "Explain Plan Log", "in the selection, the active tab or the clipboard");
    if (roots.length > 0) {
      offer("tfknown.explain", "Show Full Explanation", "of what is at the cursor");
      offer("tfknown.pickEnvironment", "Pick Environment", "the var files to analyse with");
    }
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

function tooltip(roots: Root[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  const line = (value: string) => text.appendText(value).appendMarkdown("  \n");
  for (const root of roots.slice(0, maxRootsInTooltip)) {
    text.appendMarkdown("**").appendText(root.name).appendMarkdown("**  \n");
    line(`Engine: ${root.engine} (${root.engineSource})`);
    if (root.base) {
      line(`Compared with ${root.base}`);
    }
    if (root.reusable) {
      line("A reusable module: its inputs are up to its callers.");
    } else {
      for (const { environment, workspace, state, verdict } of root.plans.slice(0, maxPlansInTooltip)) {
        const name = (root.plans.length > 1 ? environment : environmentName(root)) || "default";
        line(`Environment ${name}${workspace && ` (workspace ${workspace})`}: ${looks[verdict].words}, ${state}`);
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
  return text.appendText("tfknown: click for commands.");
}
