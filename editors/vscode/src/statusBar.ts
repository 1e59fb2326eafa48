import * as vscode from "vscode";
import type { Server } from "./server";

/** Shows the active handoff's verdict counts, and nothing for other files. */
export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Handoff";
  item.command = "handoff.editor.verify";

  function updateItem(): void {
    const status = server.getStatus(vscode.window.activeTextEditor?.document);
    void vscode.commands.executeCommand("setContext", "handoff.active", status !== undefined);
    if (!status) {
      item.hide();
      return;
    }
    const description = `Handoff (${status.contract}): ${status.summary}`;
    const { holds, exists, differs, unknown } = status;
    item.text = `Handoff $(check) ${holds} $(circle) ${exists} $(close) ${differs} $(question) ${unknown}`;
    item.tooltip = `${description}. Click to re-verify.`;
    item.accessibilityInformation = { label: description, role: "button" };
    item.backgroundColor = status.differs > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  }

  return vscode.Disposable.from(item, server.onDidChangeStatus(updateItem), vscode.window.onDidChangeActiveTextEditor(updateItem));
}
