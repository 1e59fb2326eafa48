import * as vscode from "vscode";
import type { Server } from "./server";

const keyword = "handoff";

/**
 * VS Code disables quick suggestions in markdown, and enabling them would affect every markdown file.
 * This triggers suggestions only in an empty handoff, and in a file that contains only keyword.
 */
export function suggestSkeletons(server: Server): vscode.Disposable {
  const offeredDocuments = new WeakSet<vscode.TextDocument>();
  const triggerSuggest = (): void => void vscode.commands.executeCommand("editor.action.triggerSuggest");

  function offerInEmptyHandoff(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (document && server.getStatus(document) && containsOnly(document, "") && !offeredDocuments.has(document)) {
      offeredDocuments.add(document);
      triggerSuggest();
    }
  }

  function offerAfterKeyword({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const isTyped = reason === undefined && contentChanges.some((change) => change.text !== "");
    const isActive = document === vscode.window.activeTextEditor?.document;
    if (isTyped && isActive && document.languageId === "markdown" && containsOnly(document, keyword)) {
      triggerSuggest();
    }
  }

  return vscode.Disposable.from(
    server.onDidChangeStatus(offerInEmptyHandoff),
    vscode.window.onDidChangeActiveTextEditor(offerInEmptyHandoff),
    vscode.workspace.onDidChangeTextDocument(offerAfterKeyword),
  );
}

function containsOnly(document: vscode.TextDocument, text: string): boolean {
  // Testing lineCount first avoids copying a long document on each keystroke.
  return document.lineCount <= 2 && document.getText().trimEnd() === text;
}
