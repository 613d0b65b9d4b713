import * as vscode from "vscode";
import type { Workspace } from "../../core";
import { NotesFile } from "../../core";

export function notesSetting(): string {
  const setting = vscode.workspace.getConfiguration("carryover").get("notesPath");
  return typeof setting === "string" ? setting : "";
}

/** Throws a `PlainError` if the setting leads where notes may not be kept. */
export const notesFileIn = (workspace: Workspace, root = workspace.root): NotesFile =>
  new NotesFile(workspace, notesSetting(), root);
