import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { NotesFile, Outline, Workspace } from "../../core";
import { archiveNotes, archiveOf, messageOf, taskSections } from "../../core";
import { asPlainText } from "../plain-text";
import { notesFileIn } from "./files";
import { titleOf } from "./rows";
import { plain } from "./tree-item";

export const showProblem = (error: unknown): void => void vscode.window.showErrorMessage(asPlainText(messageOf(error)));

export async function archive(file: NotesFile, outline: Outline): Promise<void> {
  if (taskSections(outline).length === 0)
    return void vscode.window.showInformationMessage(t("There are no notes to archive."));
  const now = new Date().toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
  await archiveNotes(file, outline, t("Archived {0}", now));
  vscode.window.setStatusBarMessage(asPlainText(t("Notes moved to {0}", archiveOf(file).label)), 5000);
}

/** Such as "Decisions (2), Next steps (5)". */
function whatWillMove(outline: Outline): string {
  const counts = new Map<string, number>();
  for (const section of taskSections(outline)) {
    const title = plain(titleOf(section));
    counts.set(title, (counts.get(title) ?? 0) + section.notes.length);
  }
  return [...counts].map(([title, count]) => `${title} (${count})`).join(", ");
}

export async function offerToArchive(workspace: Workspace): Promise<void> {
  try {
    const file = notesFileIn(workspace);
    const text = await file.read();
    const outline = text ? await file.outline(text) : undefined;
    if (!outline || taskSections(outline).length === 0) return;
    const question = t(
      "The new chat will read the notes in {0}. If their task is finished, archive them. These will move to {1}: {2}.",
      file.label,
      archiveOf(file).label,
      whatWillMove(outline),
    );
    const yes = t("Archive Notes");
    void vscode.window.showInformationMessage(asPlainText(question), yes, t("Keep Notes")).then(async (answer) => {
      if (answer === yes) await archive(file, outline).catch(showProblem);
    });
  } catch {
    // The tree and the chat both say why the notes cannot be read.
  }
}
