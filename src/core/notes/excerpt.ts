import { estimateTokens, headWithin, tailWithin } from "../base/tokens";
import type { Block } from "./blocks";
import { applyEdits, removeNotes } from "./edits";
import { lineCounter } from "./lines";
import type { NotesFile } from "./notes-file";
import type { Outline, Section } from "./outline";

/** What a "[lines 10-20 left out]" line costs. */
const GAP_TOKENS = 14;

/** The text without `omitted` if that fits. Else the newest of the other notes of every section, with each gap marked. */
export async function excerpt(
  file: NotesFile,
  text: string,
  budgetTokens: number,
  omitted: Block[] = [],
): Promise<string> {
  const rest = omitted.length > 0 ? applyEdits(text, removeNotes(await file.outline(text), omitted)) : text;
  if (estimateTokens(rest) <= budgetTokens) return rest.trim();
  const outline = await file.outline(text);
  const notice = `[Too long to show whole; the newest notes are kept. For the rest use notes read with match, or read_file on ${file.label} with the lines named.]`;
  const shown = choose(outline, budgetTokens - estimateTokens(notice) - 2 * GAP_TOKENS, new Set(omitted));

  const lineOf = lineCounter(text);
  const lines = [notice];
  let [at, next] = [0, 1];
  const skipTo = (offset: number, lastLine: number) => {
    if (text.slice(at, offset).trim()) lines.push(`[lines ${next}-${lastLine} left out]`);
  };
  for (const [block, source] of [...shown].sort(([a], [b]) => a.start - b.start)) {
    skipTo(block.start, lineOf(block.start) - 1);
    lines.push(source);
    [at, next] = [block.end, lineOf(block.end) + 1];
  }
  skipTo(text.length, lineOf(text.trimEnd().length));
  return lines.join("\n");
}

/** The sections take turns, so that a long one cannot crowd out the others. */
function choose({ text, sections, blocks }: Outline, budget: number, omitted: Set<Block>): Map<Block, string> {
  const shown = new Map<Block, string>();
  const indexOf = new Map(blocks.map((block, index) => [block, index]));
  const touchesShown = (block: Block) =>
    [-1, 1].some((step) => shown.has(blocks[(indexOf.get(block) ?? 0) + step] as Block));
  let left = budget;
  const take = (block: Block | undefined): boolean => {
    if (!block || shown.has(block)) return true;
    const source = shortened(text.slice(block.start, block.end), budget / 3);
    const cost = estimateTokens(source) + 1 + (touchesShown(block) ? 0 : GAP_TOKENS);
    if (cost > left) return false;
    left -= cost;
    shown.set(block, source);
    return true;
  };

  const filled = sections
    .map((section) => ({ ...section, notes: section.notes.filter((note) => !omitted.has(note)) }))
    .filter((section) => section.notes.length > 0)
    .reverse();
  // The file's last note is the likeliest correction of an earlier one.
  take(filled[0]?.notes.at(-1));
  let queues = [...filled.filter(({ kind }) => kind), ...filled.filter(({ kind }) => !kind)].map((section) => ({
    heading: section.heading,
    notes: byWorth(section),
  }));
  while (queues.length > 0)
    queues = queues.filter(({ heading, notes }) => notes.length > 0 && take(heading) && take(notes.pop()));
  return shown;
}

/** The most wanted last: open before done, and new before old, but for the steps that are due first. */
function byWorth({ kind, notes }: Section): Block[] {
  const open = notes.filter((note) => !note.done);
  const due = kind === "next" ? open.splice(0, 5).reverse() : [];
  return [...notes.filter((note) => note.done), ...open, ...due];
}

function shortened(source: string, tokens: number): string {
  if (estimateTokens(source) <= tokens) return source;
  return `${headWithin(source, tokens / 3)} [middle left out] ${tailWithin(source, (tokens * 2) / 3 - GAP_TOKENS)}`;
}
