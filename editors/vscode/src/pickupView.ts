import * as vscode from "vscode";

let panel: vscode.WebviewPanel | undefined;

/** markdown contains untrusted commit subjects and comments, so the webview disables scripts, command URIs and resources. */
export async function showPickup(markdown: string): Promise<void> {
  const body = await vscode.commands.executeCommand<string>("markdown.api.render", markdown);
  if (!panel) {
    const options = { enableScripts: false, enableForms: false, enableCommandUris: false, localResourceRoots: [], enableFindWidget: true };
    panel = vscode.window.createWebviewPanel("handoff.pickup", "Handoff pickup", vscode.ViewColumn.Beside, options);
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.webview.html = `<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'"></head>
<body>${body}</body>
</html>`;
  panel.reveal();
}
