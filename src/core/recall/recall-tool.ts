import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { estimateTokens, headWithin } from "../base/tokens";
import type { Journal } from "../journal/journal";
import { type CallContext, defineTool, type Tool } from "../tools/tool";
import { type Archive, RECALL, type Recalled, recallLine, withArchive } from "./archive";
import { Finder } from "./finder";
import { type Excerpt, excerptAt, Matcher } from "./matcher";
import { OtherChats } from "./other-chats";
import { parseQuery } from "./query";
import { HITS_WITH_NEIGHBOURS, type Hit, MAX_HITS, search } from "./search";

const LIST_TOKENS = 2000;
const LABEL_TOKENS = 100;
/** Kept free for the line that says how to get more. */
const FOOTER_TOKENS = 40;

const input = z.object({
  query: z.optional(z.string()),
  id: z.optional(z.union([z.number(), z.string()])),
  offset: z.optional(z.number()),
  other_chats: z.optional(z.boolean()),
});

export const recallTool = (journal: Journal): Tool =>
  defineTool({
    name: RECALL,
    description:
      "Search all this chat ever held, even cleared, summarised or cut, or else this folder's other_chats. query: plain words. id: read that entry, from offset.",
    input,
    parallel: true,
    target: ({ query, id }) => query?.replace(/\s+/g, " ").trim() || `id ${id ?? ""}`,
    prepare: async (call, context) => ({
      access: { kind: "none" },
      run: async () => ({ text: await answer(call, journal, context) }),
    }),
  });

async function answer(call: z.infer<typeof input>, journal: Journal, context: CallContext): Promise<string> {
  const { query = "", id, offset = 0 } = call;
  const tokens = Math.min(LIST_TOKENS, context.budgetTokens);
  const others = new OtherChats(journal, context);
  if (id) {
    const [, chat, entry = ""] = /^\s*(?:id\s*|#)?(?:([\w-]+):)?(.*)$/s.exec(String(id)) ?? [];
    const read = (archive: Archive) => byId(archive, entry);
    const recalled = await (chat ? others.open(chat, read) : withArchive(journal, "", read));
    return query.trim() ? searchWithin(recalled, query, tokens) : page(recalled, offset, context.budgetTokens);
  }
  const parsed = parseQuery(query);
  if (journal.lastId === 0 && !call.other_chats) return "No match.";
  const ripgrep = await context.workspace.ripgrep();
  const searchIn = (archive: Archive) => search(parsed, new Finder(archive, ripgrep, context.signal));
  const { hits, more } = await (call.other_chats
    ? others.search(parsed, searchIn)
    : withArchive(journal, "", searchIn));
  if (hits.length === 0) return "No match.";
  return list(withNeighbours(hits.slice(0, MAX_HITS + 1), tokens), tokens, more);
}

/** Neighbours may take a third of the list from the worse hits, and no more. */
function withNeighbours(hits: Hit[], tokens: number): string[] {
  let room = (tokens - FOOTER_TOKENS) / 3;
  return hits.map((hit, rank) => {
    room -= estimateTokens(hit.neighbours ?? "");
    return hit.neighbours && rank < HITS_WITH_NEIGHBOURS && room >= 0
      ? `${hitText(hit)}\n${hit.neighbours}`
      : hitText(hit);
  });
}

async function byId(archive: Archive, id: string): Promise<Recalled> {
  const [, agent = "", number] = /^(?:([\w-]+)\/)?(\d+)\s*$/.exec(id) ?? [];
  const source = archive.source(agent);
  const line = source?.journal.lines[source.journal.positionOf(Number(number))];
  const recalled = source && line?.id === Number(number) ? await recallLine(source, line) : undefined;
  if (!recalled) throw new PlainError(`There is no entry ${id.slice(0, 80)}. Search with a query to find ids.`);
  return source?.rewound(recalled.entry.id) ? { ...recalled, label: `rewound, void: ${recalled.label}` } : recalled;
}

const heading = ({ id, label }: Pick<Recalled, "id" | "label">, labelTokens = LABEL_TOKENS): string =>
  `[id ${id}] ${headWithin(label, labelTokens)}`;

function hitText(hit: Hit): string {
  const { excerpt, match } = hit;
  const elsewhere = match.exactness > 0 && match.places.some(({ at }) => at >= excerpt.end);
  const where = excerpt.start > 1000 ? ` (offset ${excerpt.start})` : "";
  return `${heading(hit)}${where}${elsewhere ? " (more matches: give id and query)" : ""}\n${excerpt.text}`;
}

function list(items: string[], tokens: number, more: boolean): string {
  const shown: string[] = [];
  let left = tokens - FOOTER_TOKENS;
  for (const item of items.slice(0, MAX_HITS)) {
    const size = estimateTokens(item) + 1;
    if (size > left && shown.length > 0) break;
    shown.push(size > left ? headWithin(item, left) : item);
    left -= size;
  }
  if (more || shown.length < items.length) shown.push("[Best matches only. Other words may find more.]");
  return shown.join("\n");
}

function searchWithin(recalled: Recalled, query: string, tokens: number): string {
  const excerpts: Excerpt[] = [];
  for (const place of new Matcher(parseQuery(query)).match(recalled.text)?.places ?? [])
    if (!excerpts.some(({ start, end }) => place.at >= start && place.at < end))
      excerpts.push(excerptAt(recalled.text, place));
  if (excerpts.length === 0) return `No match in entry ${recalled.id}.`;
  return list(
    excerpts.map(({ start, text }) => `[id ${recalled.id}] (offset ${start})\n${text}`),
    tokens,
    false,
  );
}

function page(recalled: Recalled, offset: number, tokens: number): string {
  const { id, text } = recalled;
  const start = Math.max(0, Math.floor(offset));
  if (start > 0 && start >= text.length) throw new PlainError(`Entry ${id} has only ${text.length} characters.`);
  const head = heading(recalled, Math.min(LABEL_TOKENS, tokens / 5));
  const body = headWithin(text.slice(start), Math.max(2, tokens - estimateTokens(head) - FOOTER_TOKENS));
  const end = start + body.length;
  const footer = end < text.length ? `\n[${text.length - end} more characters: recall id ${id} offset ${end}]` : "";
  return `${head}\n${body.toWellFormed()}${footer}`;
}
