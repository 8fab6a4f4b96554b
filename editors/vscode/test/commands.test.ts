import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import { attempt, eventually, given, terraformCalls, withWorkbench } from "./workbench";

const gone = { state: "detached" } as const;

test("each command changes what the analysis knows", () =>
  withWorkbench({ trusted: true }, async (workbench) => {
    await workbench.open("environment.tf");
    await workbench.shows(/var\.replicas.*1/);
    await workbench.hover(workbench.status, "Some modules are not installed");
    await workbench.screenshot("status");
    await eventually(async () => {
      assert.match(await workbench.openMenu(), /Install Modules/);
      await workbench.screenshot("menu");
      await workbench.choose("Pick Environment");
      await workbench.choose("Choose var files");
      await workbench.choose("prod.tfvars");
      await workbench.screenshot("var-files");
      await workbench.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click(attempt);
      await workbench.status.filter({ hasText: "prod.tfvars" }).waitFor(attempt);
    });
    await workbench.shows(/var\.replicas.*3/);
    assert.deepEqual(await terraformCalls(), []);

    await workbench.open("modules.tf");
    await workbench.squiggles("info").first().waitFor();
    await workbench.runCommand("tfknown: Install Modules");
    await workbench.squiggles("error").first().waitFor();

    await workbench.open("state.tf");
    await workbench.hover(workbench.squiggles("warning"), "random_id.suffix");
    await workbench.screenshot("before-state");
    const statusBefore = (await workbench.status.innerText()).trim();
    const unchangedStatus = workbench.status.filter({ hasText: statusBefore });
    await workbench.runCommand("tfknown: Load Remote State");
    await unchangedStatus.waitFor(gone);
    await workbench.screenshot("after-state");
    assert.doesNotMatch(await workbench.page.locator("body").innerText(), /secret-from-state/);
    const search = spawnSync("grep", ["-rl", "secret-from-state", given("HOME"), given("WORKSPACE")]);
    assert.equal(search.status, 1, `the state reached the disk: ${String(search.stdout)}`);

    // The state lacks this resource, but only a schema can say that its attribute is computed.
    await workbench.open("schemas.tf");
    await workbench.shows(/acme_site\.this\.zones *\w/);
    assert.equal(await workbench.squiggles("error").count(), 0);
    await workbench.runCommand("tfknown: Load Provider Schemas");
    await workbench.squiggles("error").first().waitFor();

    // A restart forgets the state and keeps the environment.
    await workbench.runCommand("tfknown: Restart Server");
    await unchangedStatus.waitFor();
    assert.deepEqual(await terraformCalls(), ["get", "state pull", "providers schema -json"]);

    await fs.writeFile(path.join(given("HOME"), "terraform-fails"), "");
    await eventually(async () => {
      await workbench.runCommand("tfknown: Load Remote State");
      await workbench.notification("Backend initialization required").waitFor(attempt);
    });
    await workbench.screenshot("terraform-fails");

    // Settings apply without a restart.
    await fs.writeFile(
      path.join(given("WORKSPACE"), ".vscode", "settings.json"),
      JSON.stringify({ "tfknown.engine": "opentofu-1.11.5" }),
    );
    await workbench.status.filter({ hasText: /opentofu.1\.11\.5/i }).waitFor();
  }));
