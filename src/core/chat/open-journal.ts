import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { Host } from "../agent/host";
import { codeOf, messageOf, PlainError } from "../base/errors";
import type { ChatState } from "../context/chat-state";
import { Journal } from "../journal/journal";
import { lockChat } from "../journal/lock";
import { notSaved } from "../journal/not-saved";
import { refuseNewerFormat, storedFolder } from "../journal/stored-chat";

export interface OpenJournal {
  journal: Journal;
  release?(): void;
  /** Why it cannot be written. */
  readOnly?: string;
}

/** Gives the function that releases it. */
export function takeLock(folder: string, name?: string): () => void {
  const lock = lockChat(folder, name);
  if ("heldBy" in lock) throw new PlainError(t("This chat is open in {0}, so it is read-only here.", lock.heldBy));
  return lock.release;
}

/** For writing if that can be had and no `readOnly` reason is given, and otherwise for reading. */
export function openJournal({ home, name }: Host, id: string, readOnly?: string): OpenJournal {
  const folder = storedFolder(home, id);
  let opened: OpenJournal;
  let release: (() => void) | undefined;
  try {
    if (readOnly) throw new PlainError(readOnly);
    release = takeLock(folder, name);
    opened = { journal: new Journal(folder, "write"), release };
  } catch (error) {
    release?.();
    const why = messageOf(codeOf(error) ? notSaved(folder, error) : error);
    opened = { journal: new Journal(folder, "read"), readOnly: why };
  }
  try {
    refuseNewerFormat(opened.journal);
  } catch (error) {
    opened.journal.close();
    opened.release?.();
    throw error;
  }
  return opened;
}

/** Closes what a crash left open, and says what it cost. */
export function recoverFromCrash(agent: Agent): void {
  const { state } = agent;
  const { journal } = state;
  // Reading the last line finds out whether it was cut.
  journal.get(journal.lastId);
  reportDamage(state);
  agent.answerOpenCalls();
  const [summary] = journal.latest("summarising", "compaction");
  if (summary?.type === "summarising" && summary.state === "begun") {
    state.append({ type: "summarising", state: "ended" });
    state.notify("info", t("A compaction was interrupted. The chat is as it was."));
  }
}

/** A line is found to be damaged only when it is read, so this is called after reading too. */
export function reportDamage(state: ChatState): void {
  const { size } = state.journal.damaged;
  if (size === 0) return;
  const text = t(
    "Part of this chat is damaged (unreadable records: {0}). The rest is here, and nothing was deleted.",
    size,
  );
  if (!state.journal.all("notice").some((notice) => notice.text === text)) state.notify("warning", text);
}
