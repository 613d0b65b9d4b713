import { setImmediate } from "node:timers/promises";
import type { Block } from "./blocks";
import { nextLine } from "./lines";

export interface Parsed {
  text: string;
  /** Where the front matter ends. */
  body: number;
  blocks: Block[];
}

/** A few milliseconds of parsing. */
const SLICE = 4096;
/** A rule at the top opens front matter only if a key follows it, after any comments. */
const FRONT_MATTER = /(---|\+\+\+)[ \t]*[\r\n]+(?=(?:#.*[\r\n]+)*(?:[^-*#\s].*[:=]|\1))[\s\S]*?^(?:\1|\.\.\.)[ \t]*$/my;

/**
 * Markdown is read line by line, so parsing can start afresh at any top-level block. That lets a large file be read in
 * slices, between which other work runs, and lets `previous` supply all but the blocks around a change.
 */
export async function parseNotes(text: string, previous?: Parsed): Promise<Parsed> {
  if (previous?.text === text) return previous;
  if (text === "") return { text, body: 0, blocks: [] };
  const { readBlocks } = await import("./blocks");
  FRONT_MATTER.lastIndex = 0;
  const body = FRONT_MATTER.test(text) ? nextLine(text, FRONT_MATTER.lastIndex) : 0;
  const old = previous?.body === body ? previous : { text: "", blocks: [] };
  const same = sameEnds(old.text, text);
  const shift = text.length - old.text.length;

  // The block before the changed one is read again too, as it may now run on.
  const restart = old.blocks.findLastIndex((block) => block.start <= same.head) - 1;
  const blocks = old.blocks.slice(0, Math.max(0, restart));
  let from = old.blocks[restart]?.start ?? body;
  let reusable = Math.max(0, restart);
  for (let size = SLICE; ; await setImmediate()) {
    const to = nextLine(text, from + size);
    const found = readBlocks(text, from, to);
    // The last block may go on beyond the slice.
    const last = to < text.length ? found.pop() : undefined;
    for (const block of found) blocks.push(block);
    if (to === text.length) return { text, body, blocks };
    size = found.length > 0 ? SLICE : size * 4;
    from = last?.start ?? from;
    if (!last || from < text.length - same.tail) continue;
    while ((old.blocks[reusable]?.start ?? Infinity) + shift < from) reusable++;
    if (old.blocks[reusable]?.start === from - shift)
      return { text, body, blocks: blocks.concat(old.blocks.slice(reusable).map((block) => moved(block, shift))) };
  }
}

/** How many characters two texts share at the start, and then at the end. */
function sameEnds(a: string, b: string): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a.charCodeAt(head) === b.charCodeAt(head)) head++;
  while (tail < most - head && a.charCodeAt(a.length - 1 - tail) === b.charCodeAt(b.length - 1 - tail)) tail++;
  return { head, tail };
}

const moved = (block: Block, by: number): Block => ({
  ...block,
  start: block.start + by,
  end: block.end + by,
  children: block.children.map((child) => moved(child, by)),
});
