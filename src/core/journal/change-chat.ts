import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { leaveMirrors } from "../workspace/checkpoints/mirror";
import { JOURNAL_FILE } from "./journal";
import { LOCK_FOLDER, lockChat } from "./lock";
import { refuseNewerFormat, storedFolder, withJournal } from "./stored-chat";

/** For a chat that is not open. An open one is renamed through `Chat.choose`. */
export async function renameChat(home: string, id: string, title: string): Promise<void> {
  const line = title.replace(/\s+/g, " ").trim();
  if (!line) throw new PlainError(t("A chat's title cannot be empty."));
  const folder = storedFolder(home, id);
  await whileLocked(folder, () =>
    withJournal(folder, "write", async (journal) => {
      refuseNewerFormat(journal);
      journal.append({ type: "choice", title: line }, Date.now());
      await journal.sync();
    }),
  );
}

export async function deleteChat(home: string, id: string): Promise<void> {
  const folder = storedFolder(home, id);
  const remove = (name: string) => rm(join(folder, name), { recursive: true, force: true, maxRetries: 3 });
  await whileLocked(folder, async () => {
    // The journal goes last: if this is interrupted, what is left is still listed and can be deleted again.
    for (const name of await readdir(folder)) if (name !== JOURNAL_FILE && name !== LOCK_FOLDER) await remove(name);
    await leaveMirrors(home, id);
    await remove(JOURNAL_FILE);
    await remove("");
  });
}

async function whileLocked(folder: string, change: () => Promise<void>): Promise<void> {
  const lock = lockChat(folder);
  if ("heldBy" in lock) throw new PlainError(t("This chat is open in {0}. Close it there first.", lock.heldBy));
  try {
    await change();
  } finally {
    lock.release();
  }
}
