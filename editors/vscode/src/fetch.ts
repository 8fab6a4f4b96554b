import { ExecuteCommandRequest } from "vscode-languageclient";
import type { Server } from "./server";

/** The server does the work, shows its progress, and refuses in an untrusted workspace. */
export async function fetchModules(server: Server): Promise<void> {
  await server.client.sendRequest(ExecuteCommandRequest.type, { command: "tfknown.fetch" });
}
