import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import type { FrameLocator } from "playwright-core";
import { attempt, eventually, given, terraformCalls, withWorkbench, type Workbench } from "./workbench";

const origin = "aws_cloudwatch_log_group.this";
const gone = { state: "detached" } as const;
const log = `Error: Invalid count argument

  on modules/role/main.tf line 7, in resource "aws_iam_policy" "this":
   7:   count  = var.policy_json == "" ? 0 : 1

The "count" value depends on resource attributes that cannot be determined until apply.
`;

test("a finding is shown, explained and fixed across two files", () =>
  withWorkbench({ trusted: true }, async (workbench) => {
    const { page } = workbench;
    await fs.writeFile(path.join(given("WORKSPACE"), "plan.log"), log);

    await workbench.open("modules/role/main.tf", "7", "14");
    await workbench.shows(/known after apply/);
    // Only the server's hover, not the diagnostic above it, says this.
    await workbench.hover(workbench.squiggles("error"), "must be known at plan time, for the count");
    await workbench.screenshot("count");
    await openRulePage(workbench);

    await workbench.open("modules/flow-logs/main.tf", "20", "20");
    await workbench.hover(workbench.squiggles("error"), origin);
    await workbench.status.filter({ hasText: "Plan fails" }).waitFor();
    await workbench.screenshot("argument");

    // The explanation's links lead back to the code.
    const explanation = webview(workbench);
    await eventually(async () => {
      // A panel that did not load is closed, so that the next try gets a new one.
      await closeTabs(workbench, "Explanation");
      await workbench.runCommand("tfknown: Show Full Explanation");
      await explanation.getByText(origin).first().waitFor({ timeout: 30_000 });
    });
    await workbench.screenshot("explanation");
    await applyByButton(workbench);
    await eventually(async () => {
      await explanation.locator('a[href*="role"]').first().click(attempt);
      await workbench.editor.and(page.locator('[data-uri$="/role/main.tf"]')).waitFor(attempt);
    });

    // The explanation follows its finding down a line.
    await workbench.open("modules/flow-logs/main.tf");
    await page.keyboard.press("Enter");
    await explanation.getByText("modules/flow-logs/main.tf:21").first().waitFor();
    await page.keyboard.press("Control+Z");
    await explanation.getByText("modules/flow-logs/main.tf:20").first().waitFor();
    await explainLog(workbench);
    await closeTabs(workbench, "Explanation");
    await workbench.runCommand("View: Close All Editors");

    // The fix shows the other file, unsaved, and one undo takes back both.
    const unsaved = page.locator(".tab.dirty");
    await applyFix(workbench);
    await workbench.screenshot("fixed");
    await page.keyboard.press("Control+Z");
    await unsaved.first().waitFor(gone);
    await workbench.squiggles("error").first().waitFor();

    await applyFix(workbench);
    await workbench.runCommand("File: Save All");
    await unsaved.first().waitFor(gone);
    assert.deepEqual(await terraformCalls(), []);
  }));

function webview({ page }: Workbench): FrameLocator {
  return page.frameLocator("iframe.webview").frameLocator("#active-frame");
}

async function closeTabs({ page }: Workbench, title: string): Promise<void> {
  for (const tab of await page.locator(".tab", { hasText: title }).all()) {
    await tab.click({ button: "middle" });
  }
}

/** The link on the code leads to the rule's page, and that is rendered. */
async function openRulePage(workbench: Workbench): Promise<void> {
  await eventually(async () => {
    await closeTabs(workbench, "unknown-count");
    await workbench.hover(workbench.squiggles("error"), "unknown-count");
    await workbench.page.locator(".monaco-hover:visible a.code-link").click(attempt);
    await webview(workbench).locator("h1", { hasText: "unknown-count" }).waitFor({ timeout: 30_000 });
  });
  await workbench.screenshot("rule");
  await closeTabs(workbench, "unknown-count");
}

/** The fix gets the focus, so that undo takes it back. */
async function applyByButton(workbench: Workbench): Promise<void> {
  const unsaved = workbench.page.locator(".tab.dirty");
  await webview(workbench).getByText("Apply and review").first().click();
  await webview(workbench).getByText("What to do").waitFor(gone);
  await unsaved.first().waitFor();
  await workbench.page.keyboard.press("Control+Z");
  await unsaved.first().waitFor(gone);
  await webview(workbench).getByText("What to do").waitFor();
}

async function explainLog(workbench: Workbench): Promise<void> {
  await workbench.open("plan.log");
  await workbench.runCommand("tfknown: Explain Plan Log");
  await webview(workbench).locator("p", { hasText: "Invalid count argument" }).first().waitFor();
  await webview(workbench).locator("li", { hasText: origin }).locator("a").first().waitFor();
  await workbench.screenshot("log");
}

async function applyFix(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  await workbench.open("modules/flow-logs/main.tf", "20", "20");
  await workbench.quickFix(given("FIX_TITLE"));
  await page.locator('.monaco-editor[data-uri$="/role/main.tf"]').waitFor();
  await page.locator(".tab.dirty").nth(1).waitFor();
  await workbench.squiggles("error").first().waitFor(gone);
}
