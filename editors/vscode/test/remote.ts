// What the test workspaces need from outside: a backend, a module, a provider, and the programs that a user would run.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import { createServer } from "node:http";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { engineEnvironment, given } from "./workbench";

const run = promisify(execFile);

const queueModule = `
variable "size" {}

resource "terraform_data" "this" {
  count = var.size
}
`;

export interface Remote {
  /** The state that the backend holds. */
  state: string;
}

async function writeModule(): Promise<string> {
  const folder = await fs.mkdtemp(path.join(given("HOME"), "queue"));
  await fs.writeFile(path.join(folder, "main.tf"), queueModule);
  return folder;
}

/** Tags the module as v1 in a new repository, and returns the URL of that. */
export async function publishModule(): Promise<string> {
  const folder = await writeModule();
  for (const args of [["init"], ["add", "."], ["commit", "--message=first"], ["tag", "v1"]]) {
    await git(folder, ...args);
  }
  return pathToFileURL(folder).href;
}

/** Serves the backend and the module on loopback until the test's process ends. */
export async function serveRemote(): Promise<Remote> {
  const archive = (await run("tar", ["-cz", "main.tf"], { cwd: await writeModule(), encoding: "buffer" })).stdout;

  const remote: Remote = { state: "" };
  const server = createServer((request, response) => {
    if (request.url?.startsWith("/queue.tgz")) {
      response.end(archive);
    } else if (request.method === "POST") {
      void text(request).then((state) => {
        remote.state = state;
        response.end();
      });
    } else {
      response.writeHead(remote.state ? 200 : 204).end(remote.state);
    }
  });
  server.listen(8081, "127.0.0.1").unref();
  return remote;
}

/** Puts the provider where terraform looks for local ones, as example.com/acme/acme. */
export async function installProvider(): Promise<void> {
  const platform = path.basename(path.dirname(given("PROVIDER")));
  const folder = path.join(given("HOME"), ".terraform.d/plugins/example.com/acme/acme/1.0.0", platform);
  await fs.mkdir(folder, { recursive: true });
  await fs.copyFile(given("PROVIDER"), path.join(folder, "terraform-provider-acme"));
}

/** Runs terraform in a folder of the workspace, as the user would in a terminal. */
export async function terraform(folder: string, ...args: string[]): Promise<void> {
  await run(given("ENGINE"), args, { cwd: path.join(given("WORKSPACE"), folder), env: engineEnvironment() });
}

export async function git(folder: string, ...args: string[]): Promise<void> {
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  await run("git", [...author, ...args], { cwd: folder, env: engineEnvironment() });
}
