// Usage: node run.mjs VSIX CHROMIUM [SCREENSHOT]
// vscode_test.go runs this in a scratch repository, with a temporary HOME.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import console from "node:console";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { chromium } from "playwright-core";
import { startCodeServer } from "./codeServer.mjs";
import { Workbench } from "./workbench.mjs";

const [vsix, executablePath, screenshot] = process.argv.slice(2);
const runGit = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();
const suggestionSelector = ".suggest-widget .monaco-list-row";

async function testWriting(workbench) {
  const head = runGit("rev-parse", "--short=7", "HEAD");
  await workbench.openFile("HANDOFF.md");
  await workbench.findElement(suggestionSelector, "compact skeleton").click();
  await workbench.waitForLine("## 1. Goal");
  await workbench.keyboard.type("Uploads\t");
  await workbench.waitForLine("# Session handoff: Uploads");
  await workbench.keyboard.press("Escape");
  await workbench.moveCursorTo("the objective");
  await workbench.showHover("placeholder-left");
  await workbench.keyboard.press("Escape");

  await workbench.moveCursorTo("## 4. Key");
  await workbench.keyboard.press("Control+Shift+k");
  await workbench.waitForHidden(".view-line", "## 4. Key");
  await workbench.moveCursorTo("Session handoff");
  await workbench.waitForVisible(".squiggly-error");
  await workbench.applyCodeAction('Insert the section "Key decisions and context"');
  await workbench.waitForLine("## 4. Key decisions and context");
  await workbench.waitForHidden(".squiggly-error");

  await workbench.moveCursorTo(`\`${head}`);
  await workbench.keyboard.press("ArrowRight");
  await workbench.showHover(/holds.*Retry failed uploads/s);
  await workbench.keyboard.press("Escape");

  writeFileSync("queue.go", "package upload\n");
  await workbench.moveCursorTo("the objective");
  await workbench.applyCodeAction("Insert measured working tree");
  await workbench.waitForLine("queue.go");
  await workbench.keyboard.press("Control+s");
  await workbench.waitForHidden(".tab.dirty");
}

async function testCommands(workbench) {
  runGit("commit", "--allow-empty", "--message", "Keep the queue [on disk](command:workbench.action.files.newUntitledFile)");
  await workbench.waitForVisible(`.statusbar-item [aria-label*="differ"]`);
  await workbench.runCommand("Handoff: Re-verify All Ids");
  await workbench.waitForVisible(".notification-toast", /HANDOFF\.md: .*differ/);

  await workbench.runCommand("Handoff: Refresh Measured Blocks");
  await workbench.waitForLine(runGit("rev-parse", "--short=7", "HEAD"));
  await workbench.keyboard.press("Control+s");
  await workbench.waitForHidden(".tab.dirty");

  await workbench.runCommand("Handoff: Pick Up");
  const pickup = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await pickup.getByText("Keep the queue [on disk]").first().waitFor();
  assert.equal(await pickup.locator('a[href^="command:"]').count(), 0);
  await workbench.runCommand("View: Close All Editors");
  await workbench.waitForHidden(".tab");

  rmSync("HANDOFF.md");
  await workbench.runCommand("Handoff: New Handoff");
  await workbench.waitForVisible(".quick-input-list .label-name", /^freeform$/);
  await workbench.pickItem("bullets");
  await workbench.waitForLine("<!-- handoff: bullets -->");
  await workbench.waitForStatus("Handoff");
}

async function testOtherMarkdownIsIgnored(workbench) {
  await workbench.openFile("plan.md");
  await workbench.waitForHidden(".statusbar-item", "Handoff");
  await workbench.waitForHidden(".squiggly-warning");

  await workbench.openFile("notes.md");
  await workbench.keyboard.type("handoff");
  await workbench.waitForVisible(suggestionSelector, "compact skeleton");
  await workbench.keyboard.press("Escape");
}

async function testSettingsChange(workbench) {
  await workbench.runCommand("View: Revert and Close Editor");
  await workbench.openFile("plan.md");
  writeSettings({ "handoff.contracts": { "plan.md": "compact" } });
  await workbench.waitForVisible(`.statusbar-item [aria-label*="(compact)"]`);
}

// A trusted workspace cannot choose the program either.
async function testWorkspaceTrust(workbench) {
  await workbench.findElement(".statusbar-item", "Restricted Mode").click();
  await workbench.findElement(".workspace-trust-editor .monaco-button", /^Trust/).click();
  await workbench.waitForHidden(".statusbar-item", "Restricted Mode");
  await workbench.runCommand("View: Close All Editors");
  await workbench.runCommand("Handoff: Restart Server");
  await workbench.openFile("plan.md");
  await workbench.waitForStatus("Handoff");
  assert(!existsSync("ran"), "the workspace's program was run");
}

async function testDrift(workbench) {
  writeSettings({});
  await workbench.waitForHidden(".statusbar-item", "Handoff");
  await workbench.runCommand("View: Close All Editors");
  runGit("switch", "--quiet", "--create", "upload-retries");
  mkdirSync("client");
  runGit("mv", "upload.go", "client");
  runGit("commit", "--all", "--message", "Back off between attempts");
  const recordedHead = runGit("rev-parse", "--short=7", "HEAD");
  const text = readFileSync(resolve(import.meta.dirname, "drift.md"), "utf8");
  writeFileSync("HANDOFF.md", text.replace("{{head}}", recordedHead).replace("{{first}}", runGit("rev-parse", "--short=7", "HEAD~2")));
  runGit("mv", "client/upload.go", "client/uploader.go");
  runGit("commit", "--message", "Rename the uploader");
  runGit("commit", "--allow-empty", "--message", "Cap the delay at one minute");

  await workbench.openFile("HANDOFF.md");
  await workbench.runCommand("Notifications: Clear All Notifications");
  await workbench.runCommand("View: Toggle Primary Side Bar Visibility");
  await workbench.page.setViewportSize({ width: 900, height: 450 });
  await workbench.waitForLine("+2 commits");
  await workbench.moveCursorTo(recordedHead);
  await workbench.waitForVisible(".codelens-decoration", "2 differ");
  await workbench.showHover(/differs.*Back off between attempts/s);
  if (screenshot) {
    // The title bar shows the path of the temporary directory.
    const top = (await workbench.findElement(".part.editor").boundingBox()).y;
    await workbench.page.screenshot({ path: screenshot, clip: { x: 0, y: top, width: 900, height: 450 - top } });
  }
}

async function testTeamTemplate(workbench) {
  writeFileSync(".handoff.toml", 'template = "team.md"\n');
  writeFileSync("team.md", "# Notes\n\n## Weather\n");
  await workbench.runCommand("Handoff: Restart Server");
  await workbench.runCommand("Handoff: New Handoff");
  await workbench.waitForVisible(".quick-input-list .label-name", /^template$/);
}

function writeSettings(settings) {
  mkdirSync(".vscode", { recursive: true });
  writeFileSync(".vscode/settings.json", JSON.stringify({ "handoff.path": resolve(".vscode/program"), ...settings }));
}

writeSettings({});
writeFileSync(".vscode/program", `#!/bin/sh\ntouch "${resolve("ran")}"\n`, { mode: 0o755 });
writeFileSync("HANDOFF.md", "");
writeFileSync("notes.md", "");

const serverUrl = await startCodeServer(vsix);
const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"];
args.push("--disable-background-networking", "--disable-component-update");
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage({ viewport: { width: 1400, height: 1700 } });
page.setDefaultTimeout(120_000);
try {
  await page.goto(`${serverUrl}?folder=${encodeURIComponent(process.cwd())}`);
  const workbench = new Workbench(page);
  await workbench.waitForVisible(".statusbar-item", "Restricted Mode");
  const scenarios = [
    testWriting,
    testCommands,
    testOtherMarkdownIsIgnored,
    testSettingsChange,
    testWorkspaceTrust,
    testDrift,
    testTeamTemplate,
  ];
  for (const scenario of scenarios) {
    console.log(scenario.name);
    await scenario(workbench);
  }
  console.log("finished");
} catch (error) {
  console.error(error, await page.locator("body").innerText());
  process.exitCode = 1;
} finally {
  await browser.close();
  process.exit();
}
