import { realpathSync } from "node:fs";
import { type EntryBody, FORMAT } from "../../../src/core/journal/entries";
import { chatFolder, newChatId } from "../../../src/core/journal/folders";
import { Journal } from "../../../src/core/journal/journal";
import type { Editor } from "./editor";

const MODEL = "claude-opus-5-6";
const COMPACT_EVERY = 150;
const LARGE_EVERY = 250;

const bill = { model: MODEL, input: 500, cacheRead: 4000, cacheWrite: 0, output: 50, cost: 0 };
const tally = { cost: 0, input: 4500, cacheRead: 4000, warmUntil: 0 };

const compaction = (through: number): EntryBody => ({
  ...{ type: "compaction", trigger: "auto", from: 0, through, asOf: through, tokensBefore: 120_000, tokensAfter: 900 },
  ...{ summary: "Many questions were answered.", carried: [], issued: { D: 0, P: 0 } },
  ...{ skills: [], cost: 0, parts: [{ kind: "summary", text: "Many questions were answered." }] },
  report: { kept: [], reread: [], dropped: [] },
  changes: { added: [], reworded: [], retired: [], unmatched: [] },
});

/**
 * Stores a chat of about `entries` entries in the editor's history: "Question N." and "Answer N." by turns, with
 * compactions, and now and then an answer of 50 KB. Gives the last N.
 */
export function storeChat({ profile, workspace }: Editor, title: string, entries: number): number {
  const journal = new Journal(chatFolder(profile.home, newChatId()), "create");
  const append = (body: EntryBody) => journal.append(body, Date.now()).id;
  append({ type: "chat", format: FORMAT, workspace: realpathSync(workspace), system: "Answer briefly.", tools: [] });
  append({ type: "choice", title });
  const turns = entries / 2;
  for (let turn = 1; turn <= turns; turn++) {
    const after = append({ type: "user", origin: "prompt", text: `Question ${turn}.` });
    // Counted from the end, so that chats of any length end alike.
    const left = turns - turn;
    const lines = left % LARGE_EVERY === 40 ? 1000 : 2;
    const text = `Answer ${turn}.\n\n${"- A line with **bold** text and some `code` in it.\n".repeat(lines)}`;
    const id = append({
      type: "assistant",
      content: [{ type: "text", text }],
      model: MODEL,
      after,
      bill,
      tally,
      estimate: 4500,
    });
    if (left % COMPACT_EVERY === 20) append(compaction(id));
  }
  journal.close();
  return turns;
}

/** Opens the history, and gives the chat's row in it. */
export async function findStoredChat(editor: Editor, title: string) {
  await editor.palette("Carryover: Show History");
  const row = editor.quickRow(title);
  await row.waitFor();
  return row;
}
