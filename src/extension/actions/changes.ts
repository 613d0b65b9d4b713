import { existsSync } from "node:fs";
import { basename } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChangedFile, Chat, RestoreResult } from "../../core";
import { PlainError } from "../../core";
import type { Services } from "../services";
import { uriOf } from "../workspace/open-documents";
import { confirm } from "./confirm";
import { besideChat } from "./open";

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
  if (await confirm(t("Revert {0}?", label), detail, t("Revert")))
    await restoreFiles((overwrite) => chat.changes.revert(path, overwrite));
}

/** Asks before later edits are overwritten. Undefined if the user declines, and then nothing has been done. */
export async function restoreFiles(
  restore: (overwrite: boolean) => Promise<RestoreResult>,
): Promise<Extract<RestoreResult, { restored: string[] }> | undefined> {
  let result = await restore(false);
  if ("conflicts" in result) {
    const files = result.conflicts.join("\n");
    const question = t("These files have changed since the agent last edited them. Overwrite those changes?");
    if (await confirm(question, files, t("Overwrite"))) result = await restore(true);
  }
  return "restored" in result ? result : undefined;
}
