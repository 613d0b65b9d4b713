import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import type { Editor, Workspace } from "../../core";
import { fileEncoding } from "./encoding";
import { languageServers } from "./language-servers";
import { documentOf, realPathOf } from "./open-documents";
import { watchProblems } from "./problems";

/** The editor's open files, as the core sees them. */
export function editorBuffers(subscriptions: vscode.Disposable[], workspace: () => Workspace): Editor {
  const unsaved = new Map<vscode.TextDocument, string>();
  const forget = (document: vscode.TextDocument) => unsaved.delete(document);
  subscriptions.push(vscode.workspace.onDidSaveTextDocument(forget), vscode.workspace.onDidCloseTextDocument(forget));
  const savedByUser = new Map<string, number>();
  let savingForAgent: vscode.TextDocument | undefined;
  subscriptions.push(
    vscode.workspace.onDidSaveTextDocument((document) => {
      if (document !== savingForAgent) savedByUser.set(realPathOf(document), Date.now());
    }),
  );
  return {
    savedAt: (path) => savedByUser.get(path),
    encoding: fileEncoding(workspace),
    languageServers,

    bufferText(path) {
      const document = documentOf(path);
      return document && (document.isDirty || savesExactly(document)) ? document.getText() : undefined;
    },

    async editBuffer(path, before, after) {
      const document = documentOf(path);
      if (document?.getText() !== before) return false;
      const wasClean = !document.isDirty;
      const edit = new vscode.WorkspaceEdit();
      edit.set(document.uri, [smallestEdit(document, before, after)]);
      // VS Code refuses the edit if the user has typed since.
      if (!(await vscode.workspace.applyEdit(edit))) return false;
      savingForAgent = document;
      if (wasClean && isActive(document))
        await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
      savingForAgent = undefined;
      if (document.isDirty) unsaved.set(document, path);
      return true;
    },

    staleFiles: () => [...unsaved].filter(([document]) => document.isDirty).map(([, path]) => path),
    watchProblems: (path) => watchProblems(workspace(), path),
  };
}

function isActive(document: vscode.TextDocument): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
}

/**
 * Whether a clean buffer can be saved with only the edited bytes changing. VS Code saves without formatters only in the
 * active tab, evens out mixed line endings, and may lag behind the disk. Otherwise the edit goes to the disk, and VS Code
 * takes it into the clean buffer as one step that Undo reverses.
 */
function savesExactly(document: vscode.TextDocument): boolean {
  if (!isActive(document)) return false;
  const bom = document.encoding === "utf8bom" ? "\uFEFF" : "";
  try {
    return (
      document.encoding.startsWith("utf8") &&
      readFileSync(document.uri.fsPath).equals(Buffer.from(bom + document.getText()))
    );
  } catch {
    return false;
  }
}

/** Replaces only the lines that differ, so that the cursor, collapsed regions and breakpoints elsewhere stay put. */
function smallestEdit(document: vscode.TextDocument, before: string, after: string): vscode.TextEdit {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  while (start > 0 && before[start - 1] !== "\n") start--;
  let same = 0;
  while (same < shortest - start && before.at(-1 - same) === after.at(-1 - same)) same++;
  while (same > 0 && before.at(-1 - same) !== "\n") same--;
  const range = new vscode.Range(document.positionAt(start), document.positionAt(before.length - same));
  return vscode.TextEdit.replace(range, after.slice(start, after.length - same));
}
