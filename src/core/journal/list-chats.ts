import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod/mini";
import { belongsTo } from "./chat-places";
import { chatFolder, chatIds } from "./folders";
import { JOURNAL_FILE, type Journal } from "./journal";
import { withJournal } from "./stored-chat";
import { titleOf } from "./title";
import { voidedBy } from "./voided";

export interface ChatListing {
  id: string;
  title: string;
  /** Empty if the journal's first line is damaged. */
  workspace: string;
  updatedAt: number;
}

/** Spares reading a large journal for its title. It counts only while `stamp` matches the journal. */
const CACHE_FILE = "listing.json";
const cacheShape = z.object({ stamp: z.string(), title: z.string(), workspace: z.string(), updatedAt: z.number() });
const AT_ONCE = 16;
const LINES_BETWEEN_PAUSES = 500;

/** Newest first. `query` keeps the chats that have all of its words in their title or messages. */
export async function listChats(
  home: string,
  { workspace, query = "" }: { workspace?: string; query?: string } = {},
): Promise<ChatListing[]> {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ids = chatIds(home);
  const chats: ChatListing[] = [];
  async function consider(id: string): Promise<void> {
    const folder = chatFolder(home, id);
    const chat = { id, ...(await listingOf(folder)) };
    // A chat that has lost its workspace shows in all of them rather than in none.
    if (workspace && chat.workspace) {
      const belongs = belongsTo(workspace, folder, chat.workspace);
      if (belongs === "no") return;
      if (belongs === "yes") chat.workspace = workspace;
    }
    const missing = words.filter((word) => !chat.title.toLowerCase().includes(word));
    if (missing.length === 0 || (await withJournal(folder, "read", (journal) => mentions(journal, missing))))
      chats.push(chat);
  }
  // A folder with no readable journal is not a chat, and must not hide the others.
  while (ids.length > 0) await Promise.allSettled(ids.splice(0, AT_ONCE).map(consider));
  return chats.sort((a, b) => b.updatedAt - a.updatedAt || b.id.localeCompare(a.id));
}

async function listingOf(folder: string): Promise<Omit<ChatListing, "id">> {
  const { size, mtimeMs } = await stat(join(folder, JOURNAL_FILE));
  const stamp = `${size} ${mtimeMs}`;
  const cacheFile = join(folder, CACHE_FILE);
  const cached = await readFile(cacheFile, "utf8")
    .then((text) => cacheShape.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (cached?.stamp === stamp) return { title: cached.title, workspace: cached.workspace, updatedAt: cached.updatedAt };
  const listing = await withJournal(folder, "read", (journal) => {
    const first = journal.get(1);
    return {
      title: titleOf(journal),
      workspace: first?.type === "chat" ? first.workspace : "",
      updatedAt: journal.get(journal.lastId)?.at ?? Math.floor(mtimeMs),
    };
  });
  await writeFile(cacheFile, JSON.stringify({ stamp, ...listing }), { mode: 0o600 }).catch(() => {});
  return listing;
}

async function mentions(journal: Journal, words: string[]): Promise<boolean> {
  const rewound = voidedBy(journal);
  let missing = words;
  for (const [position, line] of journal.lines.entries()) {
    if (position % LINES_BETWEEN_PAUSES === 0) await setImmediate();
    if ((line.type !== "user" && line.type !== "assistant") || rewound(line.id)) continue;
    const entry = journal.read(line);
    const blocks = entry?.type === "assistant" ? entry.content : [entry];
    const said = blocks.map((block) => (block && "text" in block ? (block.text ?? "").toLowerCase() : ""));
    missing = missing.filter((word) => !said.some((text) => text.includes(word)));
    if (missing.length === 0) return true;
  }
  return false;
}
