import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { NotesFile, Outline, Workspace } from "../../core";
import { archiveNotes, archiveOf, messageOf, taskNotes } from "../../core";
import { asPlainText } from "../plain-text";
import { notesFileIn } from "./files";

export const showProblem = (error: unknown): void => void vscode.window.showErrorMessage(asPlainText(messageOf(error)));

export async function archive(file: NotesFile, outline: Outline): Promise<void> {
  const count = taskNotes(outline).length;
  if (count === 0) return void vscode.window.showInformationMessage(t("There are no notes to archive."));
  const now = new Date().toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
  await archiveNotes(file, outline, t("Archived {0}", now));
  vscode.window.setStatusBarMessage(asPlainText(t("Notes moved to {0}", archiveOf(file).label)), 5000);
}

export async function offerToArchive(workspace: Workspace): Promise<void> {
  try {
    const file = notesFileIn(workspace);
    const text = await file.read();
    const outline = text ? await file.outline(text) : undefined;
    if (!outline || taskNotes(outline).length === 0) return;
    const question = t("The new chat will read the notes in {0}. If their task is finished, archive them.", file.label);
    const yes = t("Archive Notes");
    void vscode.window.showInformationMessage(asPlainText(question), yes, t("Keep Notes")).then(async (answer) => {
      if (answer === yes) await archive(file, outline).catch(showProblem);
    });
  } catch {
    // The tree and the chat both say why the notes cannot be read.
  }
}
