import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { git } from "./remote";
import { attempt, eventually, given, withWorkbench, type Workbench } from "./workbench";

const gone = { state: "detached" } as const;
const settings = {
  "workbench.colorTheme": "Default Light Modern",
  "files.autoSave": "afterDelay",
  "editor.quickSuggestions": { other: "off", comments: "off", strings: "off" },
};

test("a mistyped server path gets one plain message", () =>
  withWorkbench({ trusted: true, settings: { "tfknown.serverPath": "/bin/true" } }, async (workbench) => {
    await workbench.notification("/bin/true is not tfknown-ls").waitFor();
    await workbench.status.filter({ hasText: "stopped" }).waitFor();
    assert.equal(await workbench.page.locator(".notification-toast", { hasText: "tfknown" }).count(), 1);
  }));

test("the view and the status bar tell whether each plan passes, also while one types", async () => {
  await git(given("WORKSPACE"), "init", "--initial-branch=main");
  await git(given("WORKSPACE"), "add", ".");
  await git(given("WORKSPACE"), "commit", "--message=first");

  await withWorkbench({ trusted: true, settings }, async (workbench) => {
    await readTheOverview(workbench);
    await typeALine(workbench);
    await undoAFixInAnotherFile(workbench);
    await giveAnInputAValue(workbench);
  });
});

async function readTheOverview(workbench: Workbench): Promise<void> {
  await workbench.status.filter({ hasText: "1 of 4 plans fails" }).waitFor();
  await workbench.page.locator(".activitybar").getByLabel("Terraform Plans").first().click();
  await workbench.plan(/^prod\s*fails/).waitFor();
  await workbench.plan("legacy is excluded").waitFor();
  // Rows move down while those above them load, so a click can land on another.
  await eventually(async () => {
    await workbench.plan("random_pet.name").click(attempt);
    await workbench.status.filter({ hasText: "Plan fails: prod" }).waitFor(attempt);
  });
  await workbench.hover(workbench.squiggles("error"), "random_pet.name");
  await workbench.screenshot("overview-light");

  await workbench.page.setViewportSize({ width: 900, height: 800 });
  await workbench.screenshot("narrow");
  const box = await workbench.status.boundingBox();
  assert(box && box.x >= 0 && box.x + box.width < 450, `the status item is at ${JSON.stringify(box)}`);
  await workbench.page.setViewportSize({ width: 1280, height: 800 });
}

/** VS Code closes the brackets, and saves during the pause. */
async function typeALine(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  await workbench.open("queue/queue.tf", "6", "11");
  await workbench.status.filter({ hasText: "Plan passes" }).waitFor();
  await page.keyboard.press("Delete");
  await page.keyboard.type('contains(["prod"], var.env)', { delay: 50 });
  await workbench.plan(/^queue.*changed/).waitFor();
  await sleep(7000);
  assert.match(await fs.readFile(path.join(given("WORKSPACE"), "queue/queue.tf"), "utf8"), /var\.env\)\n/);
  assert.equal(await workbench.squiggles("error").count(), 0);

  await page.keyboard.press("ArrowUp");
  await workbench.squiggles("error").first().waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  await page.keyboard.type(" ? 1 : 0");
  await workbench.squiggles("error").first().waitFor(gone);
  await workbench.shows(/: 0\W*= 1/);
}

/** The fix is asked for in the module, and edits only its caller. */
async function undoAFixInAnotherFile(workbench: Workbench): Promise<void> {
  await workbench.open("modules/alarm/alarm.tf", "7", "14");
  await workbench.quickFix("coalesce");
  await workbench.editor.and(workbench.page.locator('[data-uri$="/app/app.tf"]')).waitFor();
  await workbench.status.filter({ hasText: "Plan passes: 2 environments" }).waitFor();
  await workbench.page.keyboard.press("Control+Z");
  await workbench.status.filter({ hasText: "Plan fails: prod" }).waitFor();
}

async function giveAnInputAValue(workbench: Workbench): Promise<void> {
  const input = workbench.plan("var.cidr is not set");
  await eventually(async () => {
    await input.hover(attempt);
    await input.locator(".action-label").first().click(attempt);
    await workbench.editor.and(workbench.page.locator('[data-uri$="/local.tfvars"]')).waitFor(attempt);
  });
  await workbench.shows(/cidr = /);
  await workbench.page.keyboard.type('"10.0.0.0/16"');
  await input.waitFor(gone);
  await workbench.screenshot("input");
}
