import { existsSync } from "node:fs";
import { basename } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChangedFile, Chat, RestoredFile, RestoreOptions, RestoreResult } from "../../core";
import { messageOf, PlainError } from "../../core";
import { asPlainText } from "../plain-text";
import type { Services } from "../services";
import { documentOf, uriOf } from "../workspace/open-documents";
import { confirm } from "./confirm";
import { besideChat } from "./open";

const MAX_LISTED_FILES = 15;

type Restored = Extract<RestoreResult, { restored: string[] }>;

function changedFile(chat: Chat, path: string): ChangedFile {
  const file = chat.changes.files().find((changed) => changed.path === path);
  if (!file) throw new PlainError(t("This chat has not changed {0}.", path));
  return file;
}

/** The file as it was before the chat first changed it, against the file as it is now. */
export async function openDiff({ texts }: Services, chat: Chat, path: string): Promise<void> {
  const { label } = changedFile(chat, path);
  const before = texts.offer(`${chat.id}/original/${label}`, chat.changes.original(path) ?? "");
  const now = existsSync(path) ? uriOf(path) : texts.offer(`${chat.id}/deleted/${label}`, "");
  await vscode.commands.executeCommand(
    "vscode.diff",
    before,
    now,
    t("{0} (changes in this chat)", basename(path)),
    besideChat(),
  );
}

export async function revertFile(chat: Chat, path: string): Promise<void> {
  const { label, created } = changedFile(chat, path);
  const detail = created
    ? t("This chat created the file, so it will be deleted.")
    : t("It will be as it was before this chat.");
  if (!(await confirm(t("Revert {0}?", label), detail, t("Revert")))) return;
  const result = await restoreFiles(chat, (options) => chat.changes.revert(path, options.overwrite), {
    mayKeep: false,
  });
  if (result?.restored.length) offerUndo(chat, t("Reverted {0}.", label));
}

/** Asks before the user's own changes are overwritten. Undefined if they decline, and then nothing has been done. */
export async function restoreFiles(
  chat: Chat,
  restore: (options: RestoreOptions) => Promise<RestoreResult>,
  { mayKeep = true, agreed = {} as RestoreOptions } = {},
): Promise<Restored | undefined> {
  let result = await restore(agreed);
  if ("conflicts" in result) {
    const question = t("These files have changed since the agent last edited them. Overwrite those changes?");
    const options = await askAboutMine(question, listOf(result.conflicts), mayKeep);
    if (!options) return undefined;
    result = await restore(options);
  }
  if ("conflicts" in result) return undefined;
  await reloadDocuments(chat.changes.pathsOf(result.restored));
  return result;
}

export async function askAboutMine(
  message: string,
  detail: string,
  mayKeep = true,
): Promise<RestoreOptions | undefined> {
  const choices = [
    ...(mayKeep ? [{ title: t("Keep Mine, Restore the Rest"), options: { keepMine: true } }] : []),
    { title: t("Overwrite"), options: { overwrite: true } },
  ];
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, ...choices))?.options;
}

export function offerUndo(chat: Chat, message: string): void {
  const latest = chat.changes.undoable();
  const offer = async () => {
    if (!(await vscode.window.showInformationMessage(asPlainText(message), t("Undo")))) return;
    // A notification can outlive what it is about.
    if (chat.changes.undoable() !== latest) throw new PlainError(t("The chat has moved on, so this cannot be undone."));
    await undoRestore(chat);
  };
  offer().catch((error) => vscode.window.showErrorMessage(asPlainText(messageOf(error))));
}

export async function undoRestore(chat: Chat): Promise<void> {
  await restoreFiles(chat, (options) => chat.changes.undo(options));
}

/** One line a file, the user's own first. */
export const describeFiles = (files: RestoredFile[]): string =>
  listOf(files.toSorted((a, b) => Number(b.mine) - Number(a.mine)).map(({ description }) => description));

function listOf(lines: string[]): string {
  const more = lines.length - MAX_LISTED_FILES;
  return [...lines.slice(0, MAX_LISTED_FILES), ...(more > 0 ? [t("and {0} more", more)] : [])].join("\n");
}

/** VS Code follows the disk only in a buffer without unsaved typing. That typing is stored, and Undo brings it back. */
async function reloadDocuments(paths: string[]): Promise<void> {
  if (!vscode.workspace.textDocuments.some(({ isDirty }) => isDirty)) return;
  for (const path of paths) {
    const document = documentOf(path);
    if (!document?.isDirty) continue;
    // These commands act on the active editor only.
    await vscode.window.showTextDocument(document, { ...besideChat(), preserveFocus: false });
    const command = existsSync(path) ? "workbench.action.files.revert" : "workbench.action.revertAndCloseActiveEditor";
    if (vscode.window.activeTextEditor?.document === document) await vscode.commands.executeCommand(command);
  }
}
