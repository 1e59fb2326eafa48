import * as vscode from "vscode";
import { showPickup } from "./pickupView";
import type { Server } from "./server";

/** The last argument of a server command, which stops the server from showing the result itself. */
const noShowOptions = { show: false };

/** The language client registers the server's command ids, such as handoff.verify, so these use the prefix handoff.editor. */
export function registerCommands(server: Server): vscode.Disposable {
  const commands: Record<string, () => Promise<void>> = {
    new: () => createHandoff(server),
    pickup: () => openPickup(server),
    verify: () => server.execute("handoff.verify", getActiveHandoffUri(server)),
    refresh: () => server.execute("handoff.refresh", getActiveHandoffUri(server)),
    restart: () => server.restart(),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`handoff.editor.${name}`, () => reportFailure(run))),
  );
}

/** Shows an error from run as a notification, because VS Code shows an uncaught error in a modal dialog. */
async function reportFailure(run: () => Promise<void>): Promise<void> {
  try {
    await run();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    // A notification renders [text](target) as a link, and message may contain a file name.
    void vscode.window.showErrorMessage(`Handoff: ${message.replaceAll("](", "] (")}`);
  }
}

async function createHandoff(server: Server): Promise<void> {
  const targetUri = await pickTargetUri();
  if (!targetUri) {
    return;
  }
  const contracts = await server.listContracts();
  const choice = await vscode.window.showQuickPick(
    [
      { label: "Automatic", description: "the contract that this repository uses", contract: "" },
      ...contracts.map((contract) => ({ label: contract, contract })),
    ],
    { placeHolder: "Contract of the new handoff" },
  );
  if (choice) {
    const created = await server.execute<{ uri: string }>("handoff.new", targetUri, choice.contract, noShowOptions);
    await vscode.window.showTextDocument(vscode.Uri.parse(created.uri), { preview: false });
  }
}

async function openPickup(server: Server): Promise<void> {
  const targetUri = await pickTargetUri();
  if (targetUri) {
    const pickup = await server.execute<{ markdown: string }>("handoff.pickup", targetUri, noShowOptions);
    await showPickup(pickup.markdown);
  }
}

function getActiveHandoffUri(server: Server): string {
  const status = server.getStatus(vscode.window.activeTextEditor?.document);
  if (!status) {
    throw new Error("The active file is not a handoff.");
  }
  return status.uri;
}

/** Returns the URI of the active file or of a workspace folder, or undefined if the user cancels the picker. */
async function pickTargetUri(): Promise<string | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === "file") {
    return active.toString();
  }
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    throw new Error("Open a folder or a file first.");
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  return folder?.uri.toString();
}
