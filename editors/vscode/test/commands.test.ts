import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { test } from "node:test";
import { installProvider, serveRemote, terraform } from "./remote";
import { attempt, eventually, given, terraformCalls, withWorkbench, type Workbench } from "./workbench";

const inWorkspace = (name: string) => path.join(given("WORKSPACE"), name);

test("each command changes what the analysis knows, with a real terraform", async () => {
  const remote = await serveRemote();
  await installProvider();
  await withWorkbench({ trusted: true }, async (workbench) => {
    await pickEnvironments(workbench);
    assert.deepEqual(await terraformCalls(), []);

    await workbench.open("modules.tf");
    await workbench.squiggles("info").first().waitFor();
    await workbench.runCommand("tfknown: Install Modules");
    await workbench.squiggles("error").first().waitFor();

    await workbench.open("state.tf");
    await workbench.hover(workbench.squiggles("warning"), "terraform_data.suffix");
    await eventually(async () => {
      await workbench.runCommand("tfknown: Load Remote State");
      await workbench.notification("Backend initialization required").waitFor(attempt);
    });
    await workbench.screenshot("terraform-fails");

    await terraform(".", "init");
    await terraform(".", "apply", "-auto-approve", "-target=terraform_data.suffix");
    const secret = /"id": "([^"]+)"/.exec(remote.state)?.[1];
    assert(secret);
    await workbench.runCommand("tfknown: Load Remote State");
    await workbench.statusTells("state loaded");
    await workbench.screenshot("after-state");
    assert(!(await workbench.page.locator("body").innerText()).includes(secret));
    const search = spawnSync("grep", ["-rl", secret, given("HOME"), given("WORKSPACE")]);
    assert.equal(search.status, 1, `the state reached the disk: ${String(search.stdout)}`);

    // The state lacks this resource, but only a schema can say that its attribute is computed.
    await workbench.open("schemas.tf");
    await workbench.squiggles("warning").first().waitFor();
    await workbench.runCommand("tfknown: Load Provider Schemas");
    await workbench.squiggles("error").first().waitFor();

    // A restart forgets the state and keeps the environment.
    await workbench.runCommand("tfknown: Restart Server");
    await workbench.statusTells("not loaded");
    await workbench.status.filter({ hasText: "staging" }).waitFor();

    await loadTheStateOfAWorkspace(workbench);
    assert.deepEqual(await terraformCalls(), [
      "get",
      "workspace list -no-color",
      "state pull",
      "providers schema -json",
      "TF_WORKSPACE=blue state pull",
    ]);

    // Settings apply without a restart.
    await fs.writeFile(
      inWorkspace(".vscode/settings.json"),
      JSON.stringify({ "tfknown.engine": "opentofu-1.11.5" }),
    );
    await workbench.statusTells("opentofu-1.11.5");
  });
});

async function pickEnvironments(workbench: Workbench): Promise<void> {
  const pick = (name: string) =>
    eventually(async () => {
      await workbench.runCommand("tfknown: Pick Environment");
      await workbench.choices.filter({ hasText: "All environments" }).waitFor(attempt);
      await workbench.screenshot("environments");
      await workbench.page.keyboard.type(name);
      await workbench.choices.filter({ hasText: "All environments" }).waitFor({ ...attempt, state: "detached" });
      await workbench.page.keyboard.press("Enter");
      await workbench.status.filter({ hasText: name }).waitFor(attempt);
    });

  await workbench.open("environment.tf");
  await workbench.shows(/= 3 for prod \| = 2 for staging/);
  await workbench.hover(workbench.status, "Some modules are not installed");
  await workbench.screenshot("status");
  assert.match(await workbench.openMenu(), /Install Modules/);

  await pick("prod");
  await workbench.shows(/var\.replicas\W*= 3\W*\n/);
  // The list opens on the choice in use, so that Enter keeps it.
  await eventually(async () => {
    await workbench.runCommand("tfknown: Pick Environment");
    await workbench.choices.and(workbench.page.locator(".focused")).filter({ hasText: "prod.tfvars" }).waitFor(attempt);
  });
  await workbench.page.keyboard.press("Enter");
  await fs.rename(inWorkspace("prod.tfvars"), inWorkspace("live.tfvars"));
  await workbench.status.filter({ hasText: "2 environments" }).waitFor();

  await eventually(async () => {
    await workbench.runCommand("tfknown: Pick Environment");
    for (const choice of ["Combine var files", "staging.tfvars", "live.tfvars", "Done"]) {
      await workbench.choose(choice);
    }
    await workbench.status.filter({ hasText: "staging live" }).waitFor(attempt);
  });
  await workbench.shows(/var\.replicas\W*= 3\W*\n/);
  await pick("staging");
  await workbench.shows(/var\.replicas\W*= 2\W*\n/);
}

/** The workspace green is selected, and the state of blue is asked for. */
async function loadTheStateOfAWorkspace(workbench: Workbench): Promise<void> {
  await terraform("local", "workspace", "new", "blue");
  await terraform("local", "apply", "-auto-approve", "-var-file=blue.tfvars");
  await terraform("local", "workspace", "new", "green");
  await workbench.open("local/workspaces.tf");
  await workbench.statusTells("Environment green");
  await eventually(async () => {
    await workbench.runCommand("tfknown: Load Remote State");
    await workbench.choose("blue");
    await workbench.notification("for blue (workspace blue), in memory").waitFor(attempt);
  });
}
