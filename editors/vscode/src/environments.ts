import * as vscode from "vscode";
import { literal, required } from "./messages";
import { setEnvironmentRequest, type Environment, type Root } from "./protocol";
import { chooseRoot, environmentName, varFileName } from "./roots";
import type { Server } from "./server";

const storageKey = "environments.v1";

/** The environment that the user picked for each root. The choice outlasts the server and the window. */
export class Environments implements vscode.Disposable {
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly storage: vscode.Memento,
  ) {
    this.subscription = server.onDidStart(() => this.restore());
  }

  dispose(): void {
    this.subscription.dispose();
  }

  async pick(): Promise<void> {
    const root = await chooseRoot(this.server, "Pick Environment");
    const environment = await askForEnvironment(root);
    await this.server.client.sendRequest(setEnvironmentRequest, { root: root.uri, ...environment });
    await this.storage.update(storageKey, { ...this.stored(), [root.uri]: environment });
  }

  private stored(): Record<string, Environment> {
    return this.storage.get(storageKey, {});
  }

  private async restore(): Promise<void> {
    for (const [root, environment] of Object.entries(this.stored())) {
      try {
        await this.server.client.sendRequest(setEnvironmentRequest, { root, ...environment });
      } catch (error) {
        // The choice is kept: the root or its environment may be absent on this branch only.
        this.server.log.warn(`The environment picked for ${root} does not apply: ${String(error)}`);
      }
    }
  }
}

async function askForEnvironment(root: Root): Promise<Environment> {
  if (root.environments.length === 0 && root.varFiles.length === 0) {
    throw new Error(`${root.name} has no var files to pick from, and .tfknown.hcl names no environment for it.`);
  }
  const items: (vscode.QuickPickItem & { environment?: Environment })[] = [
    { label: "Default", description: "no environment picked", environment: {} },
    ...root.environments.map((name) => ({
      label: literal(name),
      description: "from .tfknown.hcl",
      environment: { environment: name },
    })),
  ];
  if (root.varFiles.length > 0) {
    items.push({ label: "Choose var files…", description: "as with -var-file" });
  }
  const title = `Environment of ${root.name}`;
  const placeHolder = `In use: ${environmentName(root) || "the default"}`;
  const picked = await required(vscode.window.showQuickPick(items, { title, placeHolder }));
  return picked.environment ?? { varFiles: await askForVarFiles(root) };
}

async function askForVarFiles(root: Root): Promise<string[]> {
  const items = root.varFiles.map((uri) => ({
    label: literal(varFileName(root, uri)),
    picked: root.selectedVarFiles.includes(uri),
    uri,
  }));
  const title = `Var files of ${root.name}`;
  const picked = await required(vscode.window.showQuickPick(items, { title, canPickMany: true }));
  return picked.map((item) => item.uri);
}
