import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, eventually, given, terraformCalls, withWorkbench } from "./workbench";

const origin = "aws_cloudwatch_log_group.this";

test("a finding is shown, explained and fixed across two files", () =>
  withWorkbench({ trusted: true }, async (workbench) => {
    const { page } = workbench;

    await workbench.open("modules/flow-logs/main.tf");
    await workbench.hover(workbench.squiggles("error"), origin);
    await workbench.status.filter({ hasText: /terraform/i }).waitFor();
    await workbench.screenshot("argument");

    await workbench.open("modules/role/main.tf", "7", "14");
    await workbench.shows(/known after apply/);
    // Only the server's hover, not the diagnostic above it, names a place in this form.
    await workbench.hover(workbench.squiggles("error"), "modules/flow-logs/main.tf:20");
    await workbench.screenshot("count");

    // The explanation's links lead back to the code.
    const explanation = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await eventually(async () => {
      // A panel that did not load is closed, so that the next try gets a new one.
      for (const tab of await page.locator(".tab", { hasText: "Explanation" }).all()) {
        await tab.click({ button: "middle" });
      }
      await workbench.runCommand("tfknown: Show Full Explanation");
      await explanation.getByText(origin).first().waitFor({ timeout: 30_000 });
    });
    await workbench.screenshot("explanation");
    await eventually(async () => {
      await explanation.locator('a[href*="flow-logs"]').first().click(attempt);
      await workbench.editor.and(page.locator('[data-uri$="/flow-logs/main.tf"]')).waitFor(attempt);
    });

    await workbench.open("modules/flow-logs/main.tf", "20", "20");
    const fixes = page.locator(".action-widget .monaco-list-row");
    const fix = fixes.filter({ hasText: given("FIX_TITLE") });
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
    await workbench.screenshot("fixes");
    await page.keyboard.press("Enter");
    const unsaved = page.locator(".tab.dirty");
    await unsaved.nth(1).waitFor();
    await workbench.squiggles("error").first().waitFor({ state: "detached" });
    await workbench.screenshot("fixed");

    await workbench.runCommand("File: Save All");
    await unsaved.first().waitFor({ state: "detached" });
    assert.deepEqual(await terraformCalls(), []);
  }));
