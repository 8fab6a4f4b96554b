import * as vscode from "vscode";
import { literal, required } from "./messages";
import { setEnvironmentRequest, type Environment, type Root } from "./protocol";
import { chooseRoot, environmentName, varFileNames, type RootArgument } from "./roots";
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

  async pick(given?: RootArgument): Promise<void> {
    const root = await chooseRoot(this.server, "Pick Environment", given);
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
        await this.server.client.sendRequest(setEnvironmentRequest, { root, ...environment, remembered: true });
      } catch (error) {
        this.server.log.warn(`The environment picked for ${root} does not apply: ${String(error)}`);
      }
    }
  }
}

async function askForEnvironment(root: Root): Promise<Environment> {
  if (root.environments.length === 0 && root.varFiles.length === 0) {
    throw new Error(`${root.name} has no var files to pick from, and .tfknown.hcl names no environment for it.`);
  }
  const filesOf = (name: string) => root.environmentFiles[name] ?? [];
  const inEnvironments = root.environments.flatMap(filesOf);
  const items: (vscode.QuickPickItem & { environment?: Environment })[] = [
    { label: root.environments.length > 0 ? "All environments" : "No var file", environment: {} },
    ...root.environments.map((name) => ({
      label: literal(name),
      description: root.inferred.includes(name) ? "inferred from the code" : literal(varFileNames(root, filesOf(name))),
      environment: { environment: name },
    })),
    ...root.varFiles
      .filter((uri) => !inEnvironments.includes(uri))
      .map((uri) => ({ label: literal(varFileNames(root, [uri])), environment: { varFiles: [uri] } })),
  ];
  if (root.varFiles.length > 1) {
    items.push({ label: "Combine var files…", description: "as with several -var-file" });
  }
  const title = `Environment of ${root.name}`;
  const placeHolder = `In use: ${environmentName(root) || "no var file"}`;
  // The list opens on its first row, so that is the one in use, and Enter changes nothing.
  const inUse = ({ environment }: (typeof items)[number]) =>
    environment !== undefined &&
    (environment.environment ?? "") === root.environment &&
    (environment.varFiles ?? []).join() === root.selectedVarFiles.join();
  const current = items.find(inUse) ?? {
    label: literal(environmentName(root)),
    environment: { varFiles: root.selectedVarFiles },
  };
  const rows = [current, ...items.filter((item) => item !== current)];
  const picked = await required(vscode.window.showQuickPick(rows, { title, placeHolder, matchOnDescription: true }));
  return picked.environment ?? { varFiles: await askForLayers(root) };
}

/** Asks for one file at a time, since their order decides which value wins. */
async function askForLayers(root: Root): Promise<string[]> {
  const layers: string[] = [];
  for (;;) {
    const items: (vscode.QuickPickItem & { uri?: string })[] = root.varFiles
      .filter((uri) => !layers.includes(uri))
      .map((uri) => ({ label: literal(varFileNames(root, [uri])), uri }));
    if (layers.length > 0) {
      items.unshift({ label: "Done", description: literal(varFileNames(root, layers)) });
    }
    const placeHolder = layers.length > 0 ? "Add a file whose values win over those" : "Pick the first file";
    const { uri } = await required(
      vscode.window.showQuickPick(items, { title: `Var files of ${root.name}`, placeHolder }),
    );
    if (!uri) {
      return layers;
    }
    layers.push(uri);
  }
}
