// What tfknown-ls adds to the Language Server Protocol.

import {
  NotificationType,
  NotificationType0,
  RequestType,
  RequestType0,
  type CodeAction,
  type Location,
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
  /** Promises `tfknown/lineFinished`, so that no pause has to end a line. */
  finishesLines: boolean;
}

/**
 * What is known of a plan, worst first. With "incomplete" no failure was found, but something was not analysed.
 * With "pending" the analysis has yet to end, or the user is in the middle of a line.
 */
export const verdicts = ["fails", "mayFail", "pending", "incomplete", "passes"] as const;
export type Verdict = (typeof verdicts)[number];

/** The roots that use a file. */
export interface Status {
  roots: Root[];
  /** The worst of their plans, or "" if there is none. */
  verdict: Verdict | "";
  /** The verdict and the environment, for a status line: "Plan fails: prod". */
  summary: string;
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
  /** The git revision that is taken to be applied, and how it was chosen, or "". */
  base: string;
  environment: string;
  environments: string[];
  /** Those of the environments that only the code names, as a workspace or a variable's value. */
  inferred: string[];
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
  verdict: Verdict;
}

/** Every plan of the workspace, by folder and environment. */
export interface Overview {
  plans: PlanSummary[];
  /** Until this is true, more plans may turn up. */
  isIndexed: boolean;
  excluded: Unseen[];
}

export interface PlanSummary {
  root: string;
  name: string;
  environment: string;
  kind: "root" | "unit" | "module";
  verdict: Verdict;
  /** It is being analysed again. */
  isStale: boolean;
  /** The change since the base revision reaches it. */
  isChanged: boolean;
}

export interface Finding {
  message: string;
  severity: "error" | "warning" | "info" | "hint";
  location: Location;
}

/** Something that the plan will see, and the analysis could not. */
export interface Unseen {
  kind: "module" | "input" | "workspace" | "state" | "excluded" | "other";
  message: string;
  location?: Location;
  /** The cure is to add the template to this file, which may not exist, and replace VALUE. */
  file?: string;
  template?: string;
}

/** A page. A link to `fix:N` in it stands for `actions[N]`. */
export interface Explanation {
  markdown: string;
  actions: CodeAction[];
}

/** A named environment, or var files. With neither, the root goes back to its default. */
export interface Environment {
  environment?: string;
  varFiles?: string[];
}

export const statusRequest = new RequestType<{ textDocument: TextDocumentIdentifier } | { root: string }, Status, void>(
  "tfknown/status",
);

export const overviewRequest = new RequestType0<Overview, void>("tfknown/overview");

export const planDetailsRequest = new RequestType<
  { root: string; environment: string },
  { findings: Finding[]; unseen: Unseen[] },
  void
>("tfknown/planDetails");

export const lineFinishedNotification = new NotificationType0("tfknown/lineFinished");

export const statusChangedNotification = new NotificationType<unknown>("tfknown/statusChanged");

export const explainRequest = new RequestType<TextDocumentPositionParams, Explanation | null, void>("tfknown/explain");

export const explainLogRequest = new RequestType<{ log: string }, Explanation, void>("tfknown/explainLog");

export const setEnvironmentRequest = new RequestType<{ root: string; remembered?: boolean } & Environment, null, void>(
  "tfknown/setEnvironment",
);

export const setStateRequest = new RequestType<{ root: string; environment?: string; state: string | null }, null, void>(
  "tfknown/setState",
);

export const setProviderSchemasRequest = new RequestType<{ root: string; schemas: string | null }, null, void>(
  "tfknown/setProviderSchemas",
);
