import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const settings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "editor.padding.top": 8,
  "editor.scrollBeyondLastLine": false,
  "git.enabled": false,
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.hover.above": false,
};

/** Starts code-server on a free loopback port, with the extension installed. */
export async function startCodeServer(vsix) {
  const dataDirectory = join(homedir(), "code-server");
  mkdirSync(join(dataDirectory, "User"), { recursive: true });
  writeFileSync(join(dataDirectory, "User", "settings.json"), JSON.stringify(settings));
  const directoryFlags = ["--user-data-dir", dataDirectory, "--extensions-dir", join(dataDirectory, "extensions")];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync("code-server", [...directoryFlags, "--install-extension", vsix], { env });

  const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  // detached creates a process group, so that killServer also terminates the extension hosts.
  const server = spawn("code-server", [...directoryFlags, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const killServer = () => process.kill(-server.pid, "SIGKILL");
  process.once("exit", killServer);
  const lines = createInterface(server.stdout);
  return Promise.race([
    new Promise((resolve) => lines.on("line", (line) => line.includes("HTTP server listening") && resolve(line.match(/http:\S+/)[0]))),
    once(server, "exit").then(() => Promise.reject(new Error("code-server ended"))),
  ]);
}
