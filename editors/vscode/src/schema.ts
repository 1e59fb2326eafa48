import * as vscode from "vscode";

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/** TOML extensions read the schema URL from the loaded manifest, and cannot resolve a relative URL. */
export function resolveSchemaUrls(extension: vscode.Extension<unknown>): void {
  for (const rule of (extension.packageJSON as Manifest).contributes.tomlValidation) {
    Reflect.set(rule, "url", vscode.Uri.joinPath(extension.extensionUri, rule.url).toString());
  }
}
