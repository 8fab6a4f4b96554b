// The extension only starts tfknown-ls and relays the user's choices to it; the server does all the analysis.

import * as vscode from "vscode";
import { installModules, loadProviderSchemas } from "./engine";
import { Environments } from "./environments";
import { ExplanationPanel } from "./explanation";
import { fetchModules } from "./fetch";
import { applyAcrossFiles, applyAcrossFilesCommand } from "./fixes";
import { reportFailure } from "./messages";
import { fillIn, OverviewView } from "./overview";
import type { RootArgument } from "./roots";
import { configurationFiles, isAnalysed, Server } from "./server";
import { forgetState, loadState } from "./state";
import { showMenu, StatusItem } from "./status";
import { reportFinishedLines } from "./typing";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("tfknown", { log: true });
  const server = new Server(context, log);
  const environments = new Environments(server, context.workspaceState);
  const explanation = new ExplanationPanel(server);
  running = server;
  context.subscriptions.push(log, environments, explanation, new StatusItem(server));
  context.subscriptions.push(new OverviewView(server), reportFinishedLines(server));

  const commands: Record<string, (...args: never[]) => Promise<void>> = {
    [applyAcrossFilesCommand]: applyAcrossFiles,
    "tfknown.explain": () => explanation.show(),
    "tfknown.explainLog": () => explanation.showLog(),
    "tfknown.pickEnvironment": (given?: RootArgument) => environments.pick(given),
    "tfknown.fetchModules": () => fetchModules(server),
    "tfknown.installModules": () => installModules(server),
    "tfknown.loadState": (given?: RootArgument) => loadState(server, given),
    "tfknown.forgetState": () => forgetState(server),
    "tfknown.loadProviderSchemas": () => loadProviderSchemas(server),
    "tfknown.fillIn": fillIn,
    "tfknown.restart": () => server.restart(),
    "tfknown.showMenu": () => showMenu(server),
  };
  for (const [id, run] of Object.entries(commands)) {
    context.subscriptions.push(
      vscode.commands.registerCommand(id, (...args: never[]) =>
        run(...args).catch((error: unknown) => {
          reportFailure(error, log);
        }),
      ),
    );
  }

  // The extension is active in every window, since a .tf file has no language id unless another extension gives it
  // one. The server starts only where there is something to analyse.
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument((document) => {
      if (isAnalysed(document)) {
        server.startOnce();
      }
    }),
  );
  if (
    vscode.workspace.textDocuments.some(isAnalysed) ||
    (await vscode.workspace.findFiles(configurationFiles, "**/node_modules/**", 1)).length > 0
  ) {
    server.startOnce();
  }
}

export async function deactivate(): Promise<void> {
  await running?.dispose();
}
