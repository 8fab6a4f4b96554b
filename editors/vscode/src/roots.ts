import * as path from "node:path";
import * as vscode from "vscode";
import { literal, required } from "./messages";
import { statusRequest, type Root } from "./protocol";
import { isAnalysed, type Server } from "./server";

/** The editor that a command applies to. It need not have the focus, which may be in a panel or the explanation. */
export function currentEditor(): vscode.TextEditor {
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (candidate) => candidate && isAnalysed(candidate.document),
  );
  if (!editor) {
    throw new Error("Open a Terraform, OpenTofu or Terragrunt file first.");
  }
  return editor;
}

/** What a command is given when it is run on a row of the overview. */
export interface RootArgument {
  root?: string;
}

/** The root that a command applies to: the one that it was given, or else one that uses the current file. */
export async function chooseRoot(server: Server, title: string, given?: RootArgument): Promise<Root> {
  const { roots } = await (given?.root
    ? server.client.sendRequest(statusRequest, { root: given.root })
    : server.status(currentEditor().document));
  const [first] = roots;
  if (!first) {
    throw new Error("This file belongs to no analysed configuration.");
  }
  if (roots.length === 1) {
    return first;
  }
  const items = roots.map((root) => ({ label: literal(root.name), description: literal(root.state), root }));
  const placeHolder = "Several configurations use this file. Which one?";
  return (await required(vscode.window.showQuickPick(items, { title, placeHolder }))).root;
}

/** The paths of var files from their root. */
export function varFileNames(root: Root, files: string[]): string {
  const folder = vscode.Uri.parse(root.uri).path;
  return files.map((file) => path.posix.relative(folder, vscode.Uri.parse(file).path)).join(", ");
}

/** The environments in use, in a few words, or "" if there is just the plan without var files. */
export function environmentName(root: Root): string {
  if (root.plans.length > 1) {
    return `${String(root.plans.length)} environments`;
  }
  return [root.plans[0]?.environment, varFileNames(root, root.selectedVarFiles)].filter(Boolean).join(", ");
}
