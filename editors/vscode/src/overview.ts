// The view "Terraform Plans": each root, its environments, and under those the findings and what could not be seen.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import {
  overviewRequest,
  planDetailsRequest,
  verdicts,
  type Finding,
  type PlanSummary,
  type Unseen,
  type Verdict,
} from "./protocol";
import type { Server } from "./server";
import { looks, tally, worstOf } from "./verdicts";

/** The first few rows start open. Each open row costs a request at every refresh. */
const maxOpenRows = 3;

/** A row's buttons get the row for an argument. Its children are asked for only when it is open. */
interface Row extends Pick<vscode.TreeItem, keyof vscode.TreeItem> {
  root?: string;
  unseen?: Unseen;
  children?: () => Row[] | Promise<Row[]>;
}

export class OverviewView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("tfknown.overview", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.changed,
      // VS Code asks for the rows of a hidden view only once it is shown.
      server.onDidChangeStatus(() => {
        this.changed.fire(undefined);
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(""), row);
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (this.server.state !== "running") {
      this.view.message = `The server is ${this.server.state}.`;
      return [];
    }
    return row ? (row.children?.() ?? []) : this.roots();
  }

  private async roots(): Promise<Row[]> {
    const { plans, isIndexed, excluded } = await this.server.client.sendRequest(overviewRequest);
    const done = plans.filter((plan) => !plan.isStale).length;
    const progress = isIndexed ? `Checked ${String(done)} of ${String(plans.length)} plans…` : "Looking for roots…";
    // The message is always there, since the rows would jump each time that it came or went.
    this.view.message = done < plans.length || !isIndexed ? progress : tally(plans);

    const byRoot = new Map<string, PlanSummary[]>();
    for (const plan of plans) {
      byRoot.set(plan.root, byRoot.get(plan.root) ?? []);
      byRoot.get(plan.root)?.push(plan);
    }
    const rows = worstFirst([...byRoot.values()]).flatMap((environments, position) => {
      const [first] = environments;
      return first ? [this.rootRow(first, environments, position)] : [];
    });
    return [...rows, ...excluded.map((item) => unseenRow(item))];
  }

  private rootRow(first: PlanSummary, environments: PlanSummary[], position: number): Row {
    const row = planRow(first.root, first.name, environments, position);
    if (environments.length === 1 && !first.environment) {
      return { ...row, children: () => this.details(first) };
    }
    const children = () =>
      worstFirst(environments.map((plan) => [plan]))
        .flat()
        .map((plan, index) => ({
          ...planRow(`${plan.root} ${plan.environment}`, plan.environment || "default", [{ ...plan, kind: "root" }], index),
          children: () => this.details(plan),
        }));
    return { ...row, root: first.root, contextValue: "environments", children };
  }

  private async details(plan: PlanSummary): Promise<Row[]> {
    const { root, environment } = plan;
    const { findings, unseen } = await this.server.client.sendRequest(planDetailsRequest, { root, environment });
    const rows = [...findings.map(findingRow), ...unseen.map((item) => unseenRow(item, plan))];
    return rows.length > 0 || plan.verdict === "pending" ? rows : [{ description: "No findings", label: "" }];
  }
}

/** Orders groups of plans by verdict, and then puts first those that the change reaches. */
function worstFirst(groups: PlanSummary[][]): PlanSummary[][] {
  const rank = (plans: PlanSummary[]) =>
    2 * verdicts.indexOf(worstOf(plans)) + (plans.some((plan) => plan.isChanged) ? 0 : 1);
  return groups
    .map((plans) => ({ plans, rank: rank(plans) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ plans }) => plans);
}

function planRow(id: string, label: string, plans: PlanSummary[], position: number): Row {
  const verdict = worstOf(plans);
  const kinds = { root: "", unit: "Terragrunt unit", module: "reusable module" };
  const description = [
    plans.length > 1 ? tally(plans).toLowerCase() : looks[verdict].words,
    plans.some((plan) => plan.isChanged) ? "changed" : "",
    kinds[plans[0]?.kind ?? "root"],
  ]
    .filter(Boolean)
    .join(" · ");
  const startsOpen = position < maxOpenRows && verdict !== "passes" && verdict !== "pending";
  return {
    // VS Code keeps a row open or closed by its id, so one that begins to fail needs another.
    id: `${id} ${String(startsOpen)}`,
    label,
    description,
    tooltip: `${label}: ${description}`,
    iconPath: icon(verdict),
    collapsibleState: vscode.TreeItemCollapsibleState[startsOpen ? "Expanded" : "Collapsed"],
  };
}

function findingRow({ message, severity, location }: Finding): Row {
  const grave: Partial<Record<Finding["severity"], Verdict>> = { error: "fails", warning: "mayFail" };
  const verdict = grave[severity];
  const iconPath = verdict ? icon(verdict) : new vscode.ThemeIcon("info");
  return { label: message, tooltip: message, iconPath, command: open(location) };
}

/** Its contextValue picks the button that cures it, among the menus in package.json. */
function unseenRow(unseen: Unseen, plan?: PlanSummary): Row {
  const kind = unseen.kind === "state" && plan?.kind === "unit" ? "other" : unseen.kind; // terraform cannot load a unit's
  return {
    label: unseen.message,
    tooltip: `Not seen: ${unseen.message}`,
    iconPath: new vscode.ThemeIcon("eye-closed"),
    command: unseen.location && open(unseen.location),
    contextValue: unseen.template ? "template" : kind,
    root: plan?.root,
    unseen,
  };
}

function icon(verdict: Verdict): vscode.ThemeIcon {
  const { icon, color } = looks[verdict];
  return new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color));
}

function open({ uri, range: { start } }: Location): vscode.Command {
  const selection = new vscode.Range(start.line, start.character, start.line, start.character);
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection }] };
}

/** Adds to a file, unsaved, the lines in which the user can give a variable or the workspace its value. */
export async function fillIn(row?: Row): Promise<void> {
  const unseen = row?.unseen; // VS Code passes no row for a click that comes while the view refreshes
  if (!unseen?.file || !unseen.template) {
    return;
  }
  const file = vscode.Uri.parse(unseen.file);
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(file, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(edit);
  const editor = await vscode.window.showTextDocument(file, { preview: false });
  const last = editor.document.lineAt(editor.document.lineCount - 1);
  const [before = "", after = ""] = unseen.template.split("VALUE");
  const snippet = new vscode.SnippetString().appendText((last.text ? "\n" : "") + before);
  await editor.insertSnippet(snippet.appendTabstop(0).appendText(after), last.range.end);
}
