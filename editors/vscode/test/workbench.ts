// Drives real VS Code (code-server, in Chromium) as a user would. The Go tests in test/editors prepare the workspace,
// install the VSIX, and run each scenario in a network namespace of its own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Locator, type Page } from "playwright-core";
import which from "which";

const address = "127.0.0.1:8080";
/** Only a failing test waits this long, so it can allow for a very busy machine. */
const patience = 120_000;
/** How long an action has to show its effect before it is tried again. */
export const attempt = { timeout: 5_000 };

const userSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
};

export function given(name: "WORKSPACE" | "EXTENSIONS" | "HOME" | "FIX_TITLE" | "ENGINE" | "PROVIDER"): string {
  const value = process.env[`TFKNOWN_${name}`];
  assert(value, `TFKNOWN_${name} is not set: run this through .ci/editors.sh`);
  return value;
}

/** The variables with which terraform runs, for the extension and for the test. */
export function engineEnvironment(): NodeJS.ProcessEnv {
  const home = given("HOME");
  const { PATH } = process.env;
  return { PATH, HOME: home, TFKNOWN_HOME: home, TFKNOWN_ENGINE: given("ENGINE"), CHECKPOINT_DISABLE: "1" };
}

/** Repeats an action until it passes. VS Code drops keys and closes popups while it is still busy with something else. */
export async function eventually(action: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + patience; ; ) {
    try {
      await action();
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(250);
    }
  }
}

/** The distinct commands that the extension has given terraform; a retried action may repeat one. */
export async function terraformCalls(): Promise<string[]> {
  const calls = await fs.readFile(path.join(given("HOME"), "terraform-calls"), { encoding: "utf8", flag: "a+" });
  return [...new Set(calls.split("\n"))].filter((line) => line !== "");
}

/** Opens the workspace in a new VS Code, runs a scenario, and closes it. */
export async function withWorkbench(
  options: { trusted: boolean; settings?: Record<string, unknown> },
  scenario: (workbench: Workbench) => Promise<void>,
): Promise<void> {
  const home = given("HOME");
  for (const scope of ["User", "Machine"]) {
    await fs.mkdir(path.join(home, scope), { recursive: true });
    await fs.writeFile(path.join(home, scope, "settings.json"), JSON.stringify({ ...userSettings, ...options.settings }));
  }
  const args = ["--user-data-dir", home, "--extensions-dir", given("EXTENSIONS"), "--bind-addr", address];
  args.push("--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy");
  if (options.trusted) {
    args.push("--disable-workspace-trust");
  }
  // With VSCODE_CLI set, VS Code keeps this PATH instead of asking a login shell for one.
  const env = { ...engineEnvironment(), EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  const browser = await chromium.launch({ executablePath: await which("chromium"), timeout: patience });
  const server = spawn("code-server", args, { env, detached: true, stdio: ["ignore", "ignore", "inherit"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(patience);
    const workbench = new Workbench(page);
    try {
      await eventually(() => fetch(`http://${address}/healthz`));
      await page.goto(`http://${address}/?folder=${encodeURIComponent(given("WORKSPACE"))}`);
      await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
      await scenario(workbench);
    } catch (error) {
      await workbench.screenshot(`failure-${String(Date.now())}`);
      console.error(`The window read:\n${await page.locator("body").innerText()}`);
      throw error;
    }
  } finally {
    await browser.close();
    if (server.pid !== undefined) {
      process.kill(-server.pid, "SIGKILL");
    }
  }
}

export class Workbench {
  constructor(readonly page: Page) {}

  get status(): Locator {
    return this.page.locator('.statusbar-item[id$="tfknown.status"]');
  }

  /** A row of the view Terraform Plans. */
  plan(text: string | RegExp): Locator {
    return this.page.locator(".customview-tree .monaco-list-row", { hasText: text }).first();
  }

  get editor(): Locator {
    return this.page.locator(".editor-group-container.active .monaco-editor[data-uri]");
  }

  get choices(): Locator {
    return this.page.locator(".quick-input-widget .monaco-list-row:visible");
  }

  squiggles(severity: "error" | "warning" | "info"): Locator {
    return this.editor.locator(`.squiggly-${severity}`);
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  /** Waits until the editor's text, with its inlay hints, matches. */
  async shows(text: RegExp): Promise<void> {
    await eventually(async () => {
      assert.match((await this.editor.locator(".view-lines").innerText()).replace(/[^\S\n]/g, " "), text);
    });
  }

  /** Opens a file, given its path in the workspace, with the cursor at a line and column. */
  async open(file: string, line = "1", column = "1"): Promise<void> {
    await eventually(async () => {
      await this.quickInput(`${file}:${line}:${column}`, path.basename(file));
      await this.editor.and(this.page.locator(`[data-uri$="/${file}"]`)).waitFor(attempt);
      await this.page.locator(".statusbar-item", { hasText: `Ln ${line}, Col ${column}` }).waitFor(attempt);
    });
  }

  async runCommand(title: string): Promise<void> {
    await eventually(() => this.quickInput(`>${title}`, title));
  }

  async choose(text: string): Promise<void> {
    await this.choices.filter({ hasText: text }).first().click(attempt);
  }

  /** Applies a quick fix at the cursor. */
  async quickFix(title: string): Promise<void> {
    const { page } = this;
    const fixes = page.locator(".action-widget .monaco-list-row");
    const fix = fixes.filter({ hasText: title });
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+.");
      await fix.waitFor(attempt);
      // An overlay blocks clicks on the list.
      for (let left = await fixes.count(); !(await fix.getAttribute("class", attempt))?.includes("focused"); left--) {
        assert(left > 0, "the fix cannot be reached with the arrow keys");
        await page.keyboard.press("ArrowDown");
      }
    });
    await this.screenshot("fixes");
    await page.keyboard.press("Enter");
  }

  /** Clicks the status item, and returns the text of the menu that opens. */
  async openMenu(): Promise<string> {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.status.click(attempt);
      await this.choices.filter({ hasText: "Restart Server" }).waitFor(attempt);
    });
    return (await this.choices.allInnerTexts()).join("\n");
  }

  /** Rests the mouse on something until a hover with the text appears. */
  async hover(target: Locator, text: string): Promise<void> {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    await eventually(async () => {
      const box = await target.first().boundingBox(attempt);
      assert(box);
      await this.page.keyboard.press("Escape");
      await this.page.mouse.move(0, 0);
      await this.page.mouse.move(box.x + Math.min(30, box.width / 2), box.y + box.height / 2, { steps: 3 });
      await hover.waitFor(attempt);
    });
  }

  /** Waits until the status item's tooltip has a text. */
  async statusTells(text: string): Promise<void> {
    await this.hover(this.status, text);
    await this.page.keyboard.press("Escape");
  }

  /** Saves a picture of the window, if TFKNOWN_SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.TFKNOWN_SCREENSHOTS;
    if (folder) {
      await sleep(1000); // Popups fade in.
      await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
    }
  }

  private async quickInput(typed: string, choice: string): Promise<void> {
    for (const key of ["Escape", "F1"]) {
      await this.page.keyboard.press(key);
    }
    await this.page.locator(".quick-input-widget input[type=text]").fill(typed, attempt);
    await this.choose(choice);
  }
}
