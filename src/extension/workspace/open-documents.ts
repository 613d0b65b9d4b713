import { existsSync, realpathSync } from "node:fs";
import * as vscode from "vscode";

const realPaths = new WeakMap<vscode.TextDocument, string>();

export function realPathOf(document: vscode.TextDocument): string {
  try {
    const path = realPaths.get(document) ?? realpathSync.native(document.uri.fsPath);
    realPaths.set(document, path);
    return path;
  } catch {
    // The file was deleted, and its buffer lives on.
    return document.uri.fsPath;
  }
}

/** The open document of a file, even if it was opened through a symlink. `path` has its symlinks resolved. */
export const documentOf = (path: string): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find((document) => document.uri.scheme === "file" && realPathOf(document) === path);

/** The name by which the editor knows a file, so that a workspace behind a symlink does not open it twice. */
export function uriOf(path: string): vscode.Uri {
  const uri = vscode.Uri.file(path);
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    if (!existsSync(folder.uri.fsPath)) continue;
    const root = `${vscode.Uri.file(realpathSync.native(folder.uri.fsPath)).path}/`;
    if (uri.path.startsWith(root)) return vscode.Uri.joinPath(folder.uri, uri.path.slice(root.length));
  }
  return uri;
}
