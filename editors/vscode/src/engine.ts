// The commands that run the user's own terraform or tofu. Nothing else in the extension or the server runs either.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { DidChangeWatchedFilesNotification, FileChangeType, Trace } from "vscode-languageclient";
import { inform, literal } from "./messages";
import { findProgram } from "./programs";
import { maxMessageMiB, setProviderSchemasRequest, setStateRequest, type Root } from "./protocol";
import { chooseRoot } from "./roots";
import type { Server } from "./server";

export async function installModules(server: Server): Promise<void> {
  // Unlike init, get touches neither the backend nor the lock file.
  const { root } = await runEngine(server, "Install Modules", ["get"]);
  // Many people exclude .terraform from file watching.
  const manifest = vscode.Uri.joinPath(vscode.Uri.parse(root.uri), ".terraform", "modules", "modules.json");
  await server.client.sendNotification(DidChangeWatchedFilesNotification.type, {
    changes: [{ uri: manifest.toString(), type: FileChangeType.Changed }],
  });
  inform(`Installed the modules of ${root.name}.`);
}

export async function loadState(server: Server): Promise<void> {
  const { root, output } = await runEngine(server, "Load Remote State", ["state", "pull"]);
  if (output.trim() === "") {
    inform(`${root.name} has no state yet. To check its first apply, turn on the setting tfknown.firstApply.`);
    return;
  }
  // State holds secrets, and a verbose trace would copy the request to the log on disk.
  await server.client.setTrace(Trace.Off);
  await server.client.sendRequest(setStateRequest, { root: root.uri, state: output });
  inform(`Loaded the state of ${root.name}, in memory only.`);
}

export async function forgetState(server: Server): Promise<void> {
  const root = await chooseRoot(server, "Forget Loaded State");
  await server.client.sendRequest(setStateRequest, { root: root.uri, state: null });
}

export async function loadProviderSchemas(server: Server): Promise<void> {
  const { root, output } = await runEngine(server, "Load Provider Schemas", ["providers", "schema", "-json"]);
  await server.client.sendRequest(setProviderSchemasRequest, { root: root.uri, schemas: output });
  inform(`Loaded the provider schemas of ${root.name}.`);
}

/** Runs the engine in the current file's root and returns its standard output, which is never logged. */
async function runEngine(server: Server, title: string, args: string[]): Promise<{ root: Root; output: string }> {
  // The commands' enablement hides them from menus, but other extensions can still call them.
  if (!vscode.workspace.isTrusted) {
    throw new Error(`“${title}” runs terraform or tofu, so it needs a trusted workspace.`);
  }
  const root = await chooseRoot(server, title);
  const names = /^opentofu/i.test(root.engine) ? ["tofu", "terraform"] : ["terraform", "tofu"];
  const program = await findProgram("terraformPath", names);
  const command = [path.parse(program).name, ...args].join(" ");
  const cwd = vscode.Uri.parse(root.uri).fsPath;
  server.log.info(`Running ${program} ${args.join(" ")} in ${cwd}`);

  const output = await vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: literal(`Running ${command} in ${root.name}`),
      cancellable: true,
    },
    async (_progress, cancellation) => {
      const env = { ...process.env, TF_INPUT: "0", TF_IN_AUTOMATION: "1" };
      const run = promisify(execFile)(program, args, { cwd, env, maxBuffer: maxMessageMiB << 20, windowsHide: true });
      run.child.stdin?.end();
      cancellation.onCancellationRequested(() => run.child.kill());
      try {
        return (await run).stdout;
      } catch (error) {
        if (cancellation.isCancellationRequested) {
          throw new vscode.CancellationError();
        }
        if ((error as NodeJS.ErrnoException).code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
          throw new Error(`The output of ${command} is over the limit of ${String(maxMessageMiB)} MiB.`, { cause: error });
        }
        // The message holds the command line and its standard error.
        const detail = stripVTControlCharacters(error instanceof Error ? error.message : String(error));
        server.log.error(detail);
        const summary = /\bError: (.+)/.exec(detail)?.[1] ?? "see the log";
        throw new Error(`${command} failed in ${root.name}: ${summary}`, { cause: error });
      }
    },
  );
  return { root, output };
}
