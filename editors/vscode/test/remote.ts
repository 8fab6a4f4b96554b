// What the workspace of remote.txtar needs to be planned for real: a backend, a module archive and a provider.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import { createServer } from "node:http";
import * as path from "node:path";
import { text } from "node:stream/consumers";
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

/** Serves the backend and the module on loopback until the test's process ends. */
export async function serveRemote(): Promise<Remote> {
  const folder = await fs.mkdtemp(path.join(given("HOME"), "queue"));
  await fs.writeFile(path.join(folder, "main.tf"), queueModule);
  const archive = (await run("tar", ["-cz", "main.tf"], { cwd: folder, encoding: "buffer" })).stdout;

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
