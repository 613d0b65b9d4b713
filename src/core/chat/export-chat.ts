import { existsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { t } from "@vscode/l10n";
import type { Entry, EntryOf } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import { agentFolder } from "../journal/folders";
import { JOURNAL_FILE, type Journal } from "../journal/journal";
import { refuseNewerFormat, storedFolder, withJournal } from "../journal/stored-chat";
import { titleOf } from "../journal/title";
import { voidedBy } from "../journal/voided";

const LINES_BETWEEN_PAUSES = 500;

/** The chat as Markdown: each message once, tool output as it was sent, and each card where it arrived. */
export async function exportChat(home: string, id: string): Promise<string> {
  return withJournal(storedFolder(home, id), "read", async (journal) => {
    refuseNewerFormat(journal);
    return `# ${escapeMarkup(titleOf(journal) || id)}\n\n${await transcript(journal, t("User"))}\n`;
  });
}

async function transcript(journal: Journal, userName: string): Promise<string> {
  const rewound = voidedBy(journal);
  const lines = journal.lines.filter(({ id }) => !rewound(id));
  const inForce = ({ id }: Entry) => !rewound(id);
  const undone = new Set(
    journal
      .all("undo")
      .filter(inForce)
      .map(({ target }) => target),
  );
  const revisions = new Map(
    journal
      .all("revision")
      .filter(inForce)
      .map((entry) => [entry.target, entry]),
  );
  const leftQueue = new Set(journal.all("user", "dequeued").map((e) => (e.type === "user" ? e.queued : e.target)));

  const sections: string[] = [];
  let speaker = "";
  const say = (name: string, ...texts: string[]) => {
    if (name !== speaker || name === userName) sections.push(`## ${name}`);
    speaker = name;
    sections.push(...texts.filter(Boolean));
  };
  for (const [position, line] of lines.entries()) {
    if (position % LINES_BETWEEN_PAUSES === 0) await setImmediate();
    const entry = journal.read(line);
    switch (entry?.type) {
      case "user":
        say(userName, entry.text, ...attachments(entry));
        break;
      case "queued":
        if (!leftQueue.has(entry.id)) say(t("{0} (not sent yet)", userName), entry.text, ...attachments(entry));
        break;
      case "assistant":
        say("Carryover", ...entry.content.map(blockSection));
        break;
      case "result":
        sections.push(folded(`${entry.tool} ${entry.target}`, fenced(entry.text)));
        if (entry.facts?.agent) sections.push(await subagent(agentFolder(journal.folder, entry.facts.agent)));
        break;
      case "compaction":
        sections.push(card(entry, revisions.get(entry.id), undone.has(entry.id)));
        break;
      case "clearing":
        sections.push(`> ${t("Cleared old tool output: {0} → {1} tokens", entry.tokensBefore, entry.tokensAfter)}`);
        break;
      case "notice":
        sections.push(escapeMarkup(entry.text).replace(/^/gm, "> "));
        break;
    }
  }
  return sections.filter(Boolean).join("\n\n");
}

function blockSection(block: EntryOf<"assistant">["content"][number]): string {
  if (block.type === "text") return block.text;
  if (block.type === "reasoning") return block.text && folded(t("Thinking"), fenced(block.text));
  return folded(t("Call: {0}", block.name), fenced(JSON.stringify(block.input, undefined, 2)));
}

const attachments = (entry: EntryOf<"user" | "queued">): string[] =>
  (entry.attachments ?? []).map((part) => folded(part.label, part.kind === "text" ? fenced(part.text) : t("Image")));

async function subagent(folder: string): Promise<string> {
  if (!existsSync(join(folder, JOURNAL_FILE))) return "";
  return folded(t("Subagent"), await withJournal(folder, "read", (journal) => transcript(journal, t("Task"))));
}

function card(entry: EntryOf<"compaction">, revision: Entry | undefined, undone: boolean): string {
  const title = t("Compacted chat: {0} → {1} tokens", entry.tokensBefore, entry.tokensAfter);
  const state = [revision && t("edited"), undone && t("undone")].filter(Boolean).join(", ");
  return folded(
    state ? `${title} (${state})` : title,
    [entry.failure, entryText(revision ?? entry).trim()].filter(Boolean).join("\n\n"),
  );
}

const escapeMarkup = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const folded = (title: string, body: string): string =>
  `<details><summary>${escapeMarkup(title.replace(/\s+/g, " "))}</summary>\n\n${body}\n\n</details>`;

/** With a fence longer than any in the text, so that the text cannot end it. */
function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
