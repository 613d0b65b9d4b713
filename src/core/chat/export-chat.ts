import { existsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { t } from "@vscode/l10n";
import { blankHead } from "../agent/head";
import { REAL_CLOCK } from "../base/clock";
import { memoryText } from "../compaction/memory/items";
import { ChatState } from "../context/chat-state";
import { isCall } from "../context/items";
import type { Entry } from "../journal/entries";
import { agentFolder } from "../journal/folders";
import { JOURNAL_FILE, type Journal } from "../journal/journal";
import { refuseNewerFormat, storedFolder, withJournal } from "../journal/stored-chat";
import { titleOf } from "../journal/title";
import { container, disclosure, escapeMarkup, fenced, quoted } from "./markdown-blocks";
import { pageOf } from "./rows";
import type { CardRow, Row } from "./view";

/** The rows of the transcript as Markdown, with all that they show when opened. */
export async function exportChat(home: string, id: string): Promise<string> {
  return withJournal(storedFolder(home, id), "read", async (journal) => {
    refuseNewerFormat(journal);
    return `# ${escapeMarkup(titleOf(journal) || id)}\n\n${await transcript(journal, t("User"))}\n`;
  });
}

async function allRows(state: ChatState): Promise<Row[]> {
  const pages = [pageOf(state)];
  for (let earlier = pages[0]?.earlier; earlier; earlier = pages.at(-1)?.earlier) {
    await setImmediate();
    pages.push(pageOf(state, earlier));
  }
  return pages.reverse().flatMap(({ rows }) => rows);
}

async function transcript(journal: Journal, userName: string): Promise<string> {
  const state = new ChatState(journal, { clock: REAL_CLOCK, head: blankHead(""), keys: () => [] });
  const contained = await container();
  const sections: string[] = [];
  let speaker = "";
  const say = (name: string, ...texts: string[]) => {
    if (name !== speaker || name !== "Carryover") sections.push(`## ${name}`);
    speaker = name;
    sections.push(...texts);
  };
  for (const row of await allRows(state)) {
    const entry = row.kind === "user" || row.kind === "tool" ? journal.get(row.id ?? 0) : undefined;
    switch (row.kind) {
      case "user":
        say(userName, contained(row.text), ...attachments(entry));
        break;
      case "assistant":
        say("Carryover", row.thinking && disclosure(t("Thinking"), fenced(row.thinking)), contained(row.text));
        break;
      case "tool":
        say("Carryover", disclosure(`${row.tool} ${row.target}`, callAndOutput(journal, entry)));
        if (row.agent) sections.push(await subagent(agentFolder(journal.folder, row.agent)));
        break;
      case "card":
        sections.push(
          disclosure(
            cardTitle(row),
            contained([row.failure, row.summary, memoryText(row.carried)].filter(Boolean).join("\n\n")),
          ),
        );
        break;
      case "clearing":
        sections.push(quoted(t("Cleared old tool output: {0} → {1} tokens", row.tokensBefore, row.tokensAfter)));
        break;
      case "notice":
        sections.push(quoted(row.text));
    }
  }
  for (const queued of state.queue.values())
    say(t("{0} (not sent yet)", userName), contained(queued.text), ...attachments(queued));
  return sections.filter(Boolean).join("\n\n");
}

function attachments(entry: Entry | undefined): string[] {
  const all = entry && "attachments" in entry ? (entry.attachments ?? []) : [];
  return all.map((one) => disclosure(one.label, one.kind === "text" ? fenced(one.text) : t("Image")));
}

/** A row has only the start of the output, and not the input, which is in the reply before it. */
function callAndOutput(journal: Journal, result: Entry | undefined): string {
  if (result?.type !== "result") return "";
  let at = journal.positionOf(result.id);
  while (at > 0 && journal.lines[at]?.type !== "assistant") at--;
  const reply = journal.get(journal.lines[at]?.id ?? 0);
  const call = reply?.type === "assistant" && reply.content.filter(isCall).find(({ id }) => id === result.callId);
  return [...(call ? [JSON.stringify(call.input, undefined, 2) ?? ""] : []), result.text].map(fenced).join("\n\n");
}

async function subagent(folder: string): Promise<string> {
  if (!existsSync(join(folder, JOURNAL_FILE))) return "";
  return disclosure(t("Subagent"), await withJournal(folder, "read", (journal) => transcript(journal, t("Task"))));
}

function cardTitle({ tokensBefore, tokensAfter, edited, state }: CardRow): string {
  const title = t("Compacted chat: {0} → {1} tokens", tokensBefore, tokensAfter);
  const marks = [edited && t("edited"), state === "undone" && t("undone")].filter(Boolean).join(", ");
  return marks ? `${title} (${marks})` : title;
}
