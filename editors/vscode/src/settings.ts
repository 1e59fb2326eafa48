import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

export const section = "handoff";

/** The setting has machine scope, so VS Code ignores a workspace's value for it, trusted or not. */
export function getProgramPath(extensionPath: string): string {
  const bundled = join(extensionPath, "bin", process.platform === "win32" ? "handoff.exe" : "handoff");
  return vscode.workspace.getConfiguration(section).get<string>("path") || (existsSync(bundled) ? bundled : "handoff");
}

/** Returns the keys of .handoff.toml that can be set in the editor. */
export function getServerSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(section);
  return {
    // An untrusted checkout's remotes must not determine the requests that use the user's token.
    offline: !vscode.workspace.isTrusted || settings.get<boolean>("offline"),
    contracts: settings.get("contracts"),
    exclude: settings.get("exclude"),
    rules: settings.get("rules"),
  };
}
