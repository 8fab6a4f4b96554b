// What tfknown-ls adds to the Language Server Protocol.

import {
  NotificationType,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from "vscode-languageclient";

/** The server refuses a larger message. */
export const maxMessageMiB = 64;

/** The settings that the server follows without a restart. */
export interface Settings {
  engine?: string;
  inlayHints?: boolean;
  firstApply?: boolean;
  since?: string;
}

export interface InitializationOptions extends Settings {
  /** Keeps file functions inside the workspace. */
  untrusted: boolean;
  /** Asks for `tfknown/statusChanged`. */
  statusNotifications: boolean;
  /** Says that the editor's hover shows diagnostics, so that the server's need not repeat them. */
  hoverHasDiagnostics: boolean;
}

/** A folder from which a file is analysed, and what that analysis assumes. */
export interface Root {
  uri: string;
  name: string;
  /** The folder is a module that nothing in the workspace calls, so it has no state and no environment. */
  reusable: boolean;
  terragrunt: boolean;
  engine: string;
  engineSource: string;
  /** The state in use, in a few words. */
  state: string;
  environment: string;
  environments: string[];
  environmentFiles: Partial<Record<string, string[]>>;
  varFiles: string[];
  selectedVarFiles: string[];
  missingModules: boolean;
  plans: Plan[];
}

/** One environment of a root that is analysed. The workspace is "" when the server cannot tell it. */
export interface Plan {
  environment: string;
  workspace: string;
  state: string;
}

/** A named environment, or var files. With neither, the root goes back to its default. */
export interface Environment {
  environment?: string;
  varFiles?: string[];
}

export const statusRequest = new RequestType<{ textDocument: TextDocumentIdentifier }, { roots: Root[] }, void>(
  "tfknown/status",
);

export const statusChangedNotification = new NotificationType<unknown>("tfknown/statusChanged");

export const explainRequest = new RequestType<TextDocumentPositionParams, { markdown: string } | null, void>(
  "tfknown/explain",
);

export const explainLogRequest = new RequestType<{ log: string }, { text: string }, void>("tfknown/explainLog");

export const setEnvironmentRequest = new RequestType<{ root: string } & Environment, null, void>(
  "tfknown/setEnvironment",
);

export const setStateRequest = new RequestType<{ root: string; environment?: string; state: string | null }, null, void>(
  "tfknown/setState",
);

export const setProviderSchemasRequest = new RequestType<{ root: string; schemas: string | null }, null, void>(
  "tfknown/setProviderSchemas",
);
