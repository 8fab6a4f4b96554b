import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import { given, terraformCalls, withWorkbench } from "./workbench";

const readsFiles = `
resource "terraform_data" "inside" {
  count = length(file("inside.txt"))
}

resource "terraform_data" "outside" {
  count = length(file("../outside.txt"))
}
`;

test("an untrusted workspace is analysed, but runs nothing and reads nothing outside", async () => {
  await fs.writeFile(path.join(given("WORKSPACE"), "files.tf"), readsFiles);
  await fs.writeFile(path.join(given("WORKSPACE"), "inside.txt"), "1234");
  await fs.writeFile(path.join(given("WORKSPACE"), "..", "outside.txt"), "1234567");

  await withWorkbench({ trusted: false }, async (workbench) => {
    const { page } = workbench;
    await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
    await workbench.open("state.tf");
    await workbench.hover(workbench.squiggles("warning"), "terraform_data.suffix");

    await workbench.open("files.tf");
    await workbench.shows(/inside\.txt"\)\).*= 4/);
    assert.doesNotMatch(await workbench.editor.locator(".view-lines").innerText(), /7/);

    assert.doesNotMatch(await workbench.openMenu(), /Install|Load /);
    await workbench.screenshot("untrusted");

    await workbench.runCommand("Workspaces: Manage Workspace Trust");
    await page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ }).first().click();
    await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "detached" });
    await workbench.open("files.tf");
    await workbench.shows(/outside\.txt"\)\).*= 7/);
    assert.deepEqual(await terraformCalls(), []);
  });
});
