import { existsSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { FORMAT } from "./entries";
import { chatFolder } from "./folders";
import { JOURNAL_FILE, Journal } from "./journal";

export function storedFolder(home: string, id: string): string {
  const folder = chatFolder(home, id);
  if (!existsSync(join(folder, JOURNAL_FILE))) throw new PlainError(t("There is no chat {0}.", id));
  return folder;
}

export async function withJournal<Result>(
  folder: string,
  mode: "read" | "write",
  use: (journal: Journal) => Result | Promise<Result>,
): Promise<Result> {
  const journal = new Journal(folder, mode);
  try {
    return await use(journal);
  } finally {
    journal.close();
  }
}

export function refuseNewerFormat(journal: Journal): void {
  // Not through the schema, which a newer format need not fit.
  const head = journal.lines.findLast(({ type }) => type === "chat");
  if (head && Number(journal.json(head)?.format) > FORMAT)
    throw new PlainError(t("This chat was saved by a newer version of Carryover. Update Carryover to open it."));
}
