// Loads a root's remote state. A state belongs to one environment, and lies in one workspace.

import * as vscode from "vscode";
import { Trace } from "vscode-languageclient";
import { Engine } from "./engine";
import { inform, literal, required } from "./messages";
import { setStateRequest, type Plan, type Root } from "./protocol";
import { chooseRoot, type RootArgument } from "./roots";
import type { Server } from "./server";

const title = "Load Remote State";

export async function loadState(server: Server, given?: RootArgument): Promise<void> {
  const engine = await Engine.choose(server, title, given);
  const { root } = engine;
  const { environment, workspace } = await choosePlan(root);
  const from = workspace || (environment && (await chooseWorkspace(engine, environment)));
  const state = await engine.run(["state", "pull"], from ? { TF_WORKSPACE: from } : {});

  const name = root.name + (environment && ` for ${environment}`) + (from && ` (workspace ${from})`);
  if (state.trim() === "") {
    inform(`${name} has no state yet. To check its first apply, turn on the setting tfknown.firstApply.`);
    return;
  }
  // State holds secrets, and a verbose trace would copy the request to the log on disk.
  await server.client.setTrace(Trace.Off);
  await server.client.sendRequest(setStateRequest, { root: root.uri, environment, state });
  inform(`Loaded the state of ${name}, in memory only.`);
}

export async function forgetState(server: Server): Promise<void> {
  const root = await chooseRoot(server, "Forget Loaded State");
  await server.client.sendRequest(setStateRequest, { root: root.uri, state: null });
}

async function choosePlan({ plans }: Root): Promise<Plan> {
  if (plans[0] && plans.length === 1) {
    return plans[0];
  }
  const items = plans.map((plan) => ({
    label: literal(plan.environment || "default"),
    description: literal(plan.state),
    plan,
  }));
  const placeHolder = "Which environment does the state belong to?";
  return (await required(vscode.window.showQuickPick(items, { title, placeHolder }))).plan;
}

/** The workspace of an environment that names none, or "" if the backend has only one. */
async function chooseWorkspace(engine: Engine, environment: string): Promise<string> {
  const listing = await engine.run(["workspace", "list", "-no-color"]).catch((error: unknown) => {
    if (error instanceof vscode.CancellationError) {
      throw error;
    }
    return ""; // Some backends have no workspaces. Any other fault stops the pull too.
  });
  const names = [...listing.matchAll(/^[* ] (\S+)\r?$/gm)].flatMap((match) => match[1] ?? []);
  if (names.length <= 1) {
    return "";
  }
  const placeHolder = `Which workspace holds the state of ${environment}?`;
  return names.includes(environment)
    ? environment
    : required(vscode.window.showQuickPick(names, { title, placeHolder }));
}
