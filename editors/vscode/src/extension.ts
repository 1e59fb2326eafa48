import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { resolveSchemaUrls } from "./schema";
import { Server } from "./server";
import { suggestSkeletons } from "./skeletons";
import { showStatus } from "./statusBar";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  resolveSchemaUrls(context.extension);
  server = new Server(context.extensionPath);
  context.subscriptions.push(server, registerCommands(server), showStatus(server), suggestSkeletons(server));
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
