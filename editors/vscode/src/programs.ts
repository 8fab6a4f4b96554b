import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";

/**
 * Returns the absolute path of the program that a setting names or, if it is empty, of the first default that exists.
 *
 * A workspace must not be able to choose what runs. So the settings are machine-scoped, and the path is made absolute
 * here, before it can be taken as relative to the folder that the program runs in.
 */
export async function findProgram(setting: "serverPath" | "terraformPath", defaults: string[]): Promise<string> {
  const chosen = vscode.workspace.getConfiguration("tfknown").get<string>(setting);
  if (chosen && !path.isAbsolute(chosen) && path.basename(chosen) !== chosen) {
    throw new Error(`The setting tfknown.${setting} must be an absolute path or a name on PATH, not ${chosen}.`);
  }
  const candidates = chosen ? [chosen] : defaults;
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true });
    if (found) {
      return path.resolve(found);
    }
  }
  throw new Error(`Cannot find ${candidates.join(" or ")}. Give its path in the setting tfknown.${setting}.`);
}

/** Throws unless a program is tfknown-ls. Starting another as the server would bring a row of obscure errors. */
export async function requireServer(program: string): Promise<void> {
  const run = promisify(execFile)(program, ["version"], { timeout: 30_000, windowsHide: true });
  run.child.stdin?.end();
  const { stdout } = await run.catch(() => ({ stdout: "" }));
  if (!stdout.startsWith("tfknown-ls ")) {
    throw new Error(`${program} is not tfknown-ls. Correct or clear the setting tfknown.serverPath.`);
  }
}
