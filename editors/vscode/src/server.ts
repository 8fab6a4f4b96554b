import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { showingOtherFiles } from "./fixes";
import { findProgram, requireServer } from "./programs";
import { reportFailure } from "./messages";
import {
  statusChangedNotification,
  statusRequest,
  type InitializationOptions,
  type Settings,
  type Status,
} from "./protocol";

export const configurationFiles = "**/{*.tf,*.tofu,*.tf.json,*.tofu.json,terragrunt.hcl,terragrunt.stack.hcl}";

// Files are chosen by name: their language id depends on which other extensions are installed.
// Terragrunt can include any .hcl file.
const documentSelector = [configurationFiles, "**/*.{tfvars,tfvars.json,hcl}"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

/** Tells whether the server is sent this document. */
export function isAnalysed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

/** The tfknown-ls process and the connection to it. */
export class Server {
  private readonly started = new vscode.EventEmitter<void>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  /** Fires for each new process, which knows nothing of what the last one was told. */
  readonly onDidStart = this.started.event;
  readonly onDidChangeStatus = this.statusChanged.event;

  private current: LanguageClient | undefined;
  /** The last start or restart, or undefined before the first. Each waits for the one before, and none rejects. */
  private transition: Promise<void> | undefined;
  private starting = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    readonly log: vscode.LogOutputChannel,
  ) {
    const restartIfStarted = () => (this.wasStarted ? this.restart() : undefined);
    context.subscriptions.push(
      this.started,
      this.statusChanged,
      vscode.workspace.onDidGrantWorkspaceTrust(restartIfStarted),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("tfknown.serverPath")) {
          await restartIfStarted();
        } else if (change.affectsConfiguration("tfknown") && this.state === "running") {
          await this.client.sendNotification("workspace/didChangeConfiguration", { settings: { tfknown: settings() } });
        }
      }),
    );
  }

  get state(): "starting" | "running" | "stopped" {
    if (this.current?.state === State.Running) {
      return "running";
    }
    return this.starting || this.current?.state === State.Starting ? "starting" : "stopped";
  }

  /** False in a window that has nothing to analyse. */
  get wasStarted(): boolean {
    return this.transition !== undefined;
  }

  /** The connection. Throws unless the server is running. */
  get client(): LanguageClient {
    if (this.current?.state !== State.Running) {
      throw new Error("The server is not running. Run “tfknown: Restart Server”.");
    }
    return this.current;
  }

  startOnce(): void {
    if (!this.wasStarted) {
      void vscode.commands.executeCommand("setContext", "tfknown.started", true);
      void this.restart();
    }
  }

  restart(): Promise<void> {
    this.transition = (this.transition ?? Promise.resolve()).then(async () => {
      this.starting = true;
      try {
        await this.stop();
        await this.start();
      } catch (error) {
        reportFailure(error, this.log);
      } finally {
        this.starting = false;
        this.statusChanged.fire();
      }
    });
    return this.transition;
  }

  async dispose(): Promise<void> {
    await this.transition;
    await this.stop();
  }

  /** The roots from which a document is analysed. */
  async status(document: vscode.TextDocument): Promise<Status> {
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client.sendRequest(statusRequest, { textDocument });
  }

  private async start(): Promise<void> {
    const client = new LanguageClient(
      "tfknown",
      "tfknown",
      { command: await this.program(), args: ["serve", "--stdio"] },
      {
        documentSelector,
        outputChannel: this.log,
        initializationOptions: (): InitializationOptions => ({
          ...settings(),
          untrusted: !vscode.workspace.isTrusted,
          statusNotifications: true,
          hoverHasDiagnostics: true,
          finishesLines: true,
        }),
        middleware: {
          provideCodeActions: async (document, range, context, token, next) =>
            (await next(document, range, context, token))?.map((action) => showingOtherFiles(action, document.uri)),
        },
      },
    );
    client.onNotification(statusChangedNotification, () => {
      this.statusChanged.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        this.started.fire();
      }
      this.statusChanged.fire();
    });
    this.current = client;
    await client.start();
  }

  private async stop(): Promise<void> {
    const client = this.current;
    this.current = undefined;
    // A server that has crashed or hangs cannot be shut down politely, and that is when people restart it.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`Stopping the server: ${String(error)}`);
    });
  }

  private async program(): Promise<string> {
    const bundled = this.context.asAbsolutePath(`server/tfknown-ls${process.platform === "win32" ? ".exe" : ""}`);
    const program = await findProgram("serverPath", [bundled, "tfknown-ls"]);
    if (program !== bundled) {
      await requireServer(program);
    }
    return program;
  }
}

function settings(): Settings {
  const section = vscode.workspace.getConfiguration("tfknown");
  return {
    engine: section.get<string>("engine"),
    inlayHints: section.get<boolean>("inlayHints"),
    firstApply: section.get<boolean>("firstApply"),
    since: section.get<string>("since"),
  };
}
