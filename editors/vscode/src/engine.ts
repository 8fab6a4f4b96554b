// Runs the user's own terraform or tofu, when a command asks for it. Nothing else in the extension or the server does.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { DidChangeWatchedFilesNotification, FileChangeType } from "vscode-languageclient";
import { inform, literal } from "./messages";
import { findProgram } from "./programs";
import { maxMessageMiB, setProviderSchemasRequest, type Root } from "./protocol";
import { chooseRoot, type RootArgument } from "./roots";
import type { Server } from "./server";

export async function installModules(server: Server): Promise<void> {
  const engine = await Engine.choose(server, "Install Modules");
  // Unlike init, get touches neither the backend nor the lock file.
  await engine.run(["get"]);
  // Many people exclude .terraform from file watching.
  const manifest = vscode.Uri.joinPath(vscode.Uri.parse(engine.root.uri), ".terraform", "modules", "modules.json");
  await server.client.sendNotification(DidChangeWatchedFilesNotification.type, {
    changes: [{ uri: manifest.toString(), type: FileChangeType.Changed }],
  });
  inform(`Installed the modules of ${engine.root.name}.`);
}

export async function loadProviderSchemas(server: Server): Promise<void> {
  const engine = await Engine.choose(server, "Load Provider Schemas");
  const schemas = await engine.run(["providers", "schema", "-json"]);
  await server.client.sendRequest(setProviderSchemasRequest, { root: engine.root.uri, schemas });
  inform(`Loaded the provider schemas of ${engine.root.name}.`);
}

/** The terraform or tofu of one root. */
export class Engine {
  private constructor(
    readonly root: Root,
    private readonly program: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Finds the engine of the current file's root, for the command with this title. */
  static async choose(server: Server, title: string, given?: RootArgument): Promise<Engine> {
    // The commands' enablement hides them from menus, but other extensions can still call them.
    if (!vscode.workspace.isTrusted) {
      throw new Error(`“${title}” runs terraform or tofu, so it needs a trusted workspace.`);
    }
    const root = await chooseRoot(server, title, given);
    if (root.terragrunt) {
      throw new Error(`“${title}” runs terraform or tofu in a root, and ${root.name} is a Terragrunt unit.`);
    }
    const names = /^opentofu/i.test(root.engine) ? ["tofu", "terraform"] : ["terraform", "tofu"];
    return new Engine(root, await findProgram("terraformPath", names), server.log);
  }

  /** Returns the standard output, which is never logged. */
  async run(args: string[], variables: Record<string, string> = {}): Promise<string> {
    const command = [path.parse(this.program).name, ...args].join(" ");
    const cwd = vscode.Uri.parse(this.root.uri).fsPath;
    this.log.info(`Running ${this.program} ${args.join(" ")} in ${cwd}`);

    const title = literal(`Running ${command} in ${this.root.name}`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (_progress, cancellation) => {
      const env = { ...process.env, TF_INPUT: "0", TF_IN_AUTOMATION: "1", ...variables };
      const maxBuffer = maxMessageMiB << 20;
      const run = promisify(execFile)(this.program, args, { cwd, env, maxBuffer, windowsHide: true });
      run.child.stdin?.end();
      cancellation.onCancellationRequested(() => run.child.kill());
      try {
        return (await run).stdout;
      } catch (error) {
        throw cancellation.isCancellationRequested ? new vscode.CancellationError() : this.failure(command, error);
      }
    });
  }

  private failure(command: string, cause: unknown): Error {
    if ((cause as NodeJS.ErrnoException).code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
      return new Error(`The output of ${command} is over the limit of ${String(maxMessageMiB)} MiB.`);
    }
    // The message holds the command line and its standard error.
    const detail = stripVTControlCharacters(cause instanceof Error ? cause.message : String(cause));
    this.log.error(detail);
    const summary = /\bError: (.+)/.exec(detail)?.[1] ?? "see the log";
    return new Error(`${command} failed in ${this.root.name}: ${summary}`, { cause });
  }
}
