import { excerpt } from "../base/text";
import { headWithin, tailWithin } from "../base/tokens";
import type { Entry } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import type { Line } from "../journal/journal";
import { isRecallCall, labelOf, RECALL, type Source } from "./archive";

const TEXT_TOKENS = 45;
const LABEL_TOKENS = 15;
/** How many lines away a neighbour may be. */
const REACH = 20;
const SPOKEN = new Set<Line["type"]>(["user", "assistant", "result"]);

/** The end of the entry before a message or result, and the start of the one after: a question and its answer. */
export function neighboursOf(source: Source, line: Line): string {
  if (!SPOKEN.has(line.type)) return "";
  const { lines } = source.journal;
  const at = source.journal.positionOf(line.id);
  const before = nearest(source, lines.slice(Math.max(0, at - REACH), at).reverse());
  const after = nearest(source, lines.slice(at + 1, at + 1 + REACH));
  const show = (side: string, entry: Entry, words: string) =>
    `  ${side} (id ${source.prefix}${entry.id}, ${headWithin(labelOf(entry, source), LABEL_TOKENS)}): ${words}`;
  return [
    before && show("before", before.entry, ending(before.text)),
    after && show("after", after.entry, excerpt(after.text, TEXT_TOKENS)),
  ]
    .filter(Boolean)
    .join("\n");
}

function nearest({ journal, rewound }: Source, lines: Line[]): { entry: Entry; text: string } | undefined {
  for (const line of lines) {
    const entry = SPOKEN.has(line.type) && !rewound(line.id) ? journal.read(line) : undefined;
    const text = entry && saidIn(entry);
    if (entry && text) return { entry, text };
  }
  return undefined;
}

/** Without thinking, and without the use of `recall` itself. */
function saidIn(entry: Entry): string {
  if (entry.type === "result" && entry.tool === RECALL) return "";
  if (entry.type !== "assistant") return entryText(entry).trim();
  const content = entry.content.filter((block) => block.type !== "reasoning" && !isRecallCall(block));
  return entryText({ ...entry, content }).trim();
}

function ending(text: string): string {
  const tail = tailWithin(text, TEXT_TOKENS);
  return `${tail.length < text.length ? "…" : ""}${tail.replace(/\s+/g, " ")}`;
}
