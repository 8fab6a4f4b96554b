import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import { git, publishModule } from "./remote";
import { attempt, eventually, given, terraformCalls, withWorkbench, type Workbench } from "./workbench";

test("a Terragrunt unit's source is fetched, and a change is judged against the base", async () => {
  const workspace = given("WORKSPACE");
  const unit = path.join(workspace, "live/terragrunt.hcl");
  await fs.writeFile(unit, (await fs.readFile(unit, "utf8")).replace("REPOSITORY", await publishModule()));
  await git(workspace, "init", "--initial-branch=main");
  await git(workspace, "add", ".");
  await git(workspace, "commit", "--message=first");

  await withWorkbench({ trusted: true }, async (workbench) => {
    await fetchTheSource(workbench);
    await judgeAChange(workbench);
    assert.deepEqual(await terraformCalls(), []);
  });
});

async function fetchTheSource(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  await workbench.open("live/terragrunt.hcl", "2", "16");
  await workbench.squiggles("info").first().waitFor();
  await workbench.quickFix("Fetch the remote modules");
  await workbench.notification("1 ready").waitFor();
  await workbench.hover(workbench.squiggles("error"), "var.size");
  await workbench.screenshot("terragrunt");

  await workbench.open("live/terragrunt.hcl", "6", "4");
  await eventually(async () => {
    await page.keyboard.press("F12");
    await workbench.editor.and(page.locator('[data-uri*="/tfknown-ls/modules/"]')).waitFor(attempt);
  });
  await workbench.shows(/variable "size"/);
}

async function judgeAChange(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  await workbench.open("app/app.tf", "5", "31");
  await workbench.statusTells("taken as applied");
  await workbench.open("app/app.tf", "5", "31");
  assert.equal(await workbench.squiggles("error").count(), 0);

  // Renaming the resource makes the next plan create it.
  await page.keyboard.type("er");
  await workbench.open("app/app.tf", "8", "39");
  await page.keyboard.type("er");
  await page.keyboard.press("ArrowUp");
  await workbench.hover(workbench.squiggles("error"), "since");
  await workbench.screenshot("new-since");

  await workbench.runCommand("File: Save All");
  await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
  await git(given("WORKSPACE"), "commit", "--all", "--message=second");
  await workbench.squiggles("error").first().waitFor({ state: "detached" });
}
