import type { Block } from "./blocks";
import { applyEdits, type Edit } from "./edits";
import { nextLine } from "./lines";
import type { Outline } from "./outline";

const NUMBER = /^(\s*)(\d+)[.)]/;
const numberOf = (item: Block | undefined): number => Number(NUMBER.exec(item?.prefix ?? "")?.[2]);

/** Applies `edits`. A list that they touch and that counted 1, 2, 3 (or 1, 1, 1) still does afterwards. */
export async function applyKeepingNumbers(
  before: Outline,
  edits: Edit[],
  parse: (text: string) => Promise<Outline>,
): Promise<string> {
  const kept = (item: Block) => !edits.some(({ from, to }) => from <= item.start && item.start < to);
  const lists = numberedLists(before.blocks).flatMap((items) => {
    const [start, end] = [items[0]?.start ?? 0, nextLine(before.text, items.at(-1)?.end ?? 0)];
    if (!edits.some(({ from, to }) => to >= start && from <= end)) return [];
    const [first, anchor] = [numberOf(items[0]), items.find(kept)];
    const step = numberOf(items[1]) === first ? 0 : 1;
    const regular = items.every((item, index) => numberOf(item) === first + index * step);
    return regular && anchor ? [{ anchor, first, step }] : [];
  });
  if (lists.length === 0) return applyEdits(before.text, edits);

  // Right below a paragraph, Markdown sees a list only if it starts at 1.
  const all = [...edits, ...lists.flatMap(({ anchor, first }) => renumbered(before.text, anchor, first))];
  const after = await parse(applyEdits(before.text, all));
  const listsAfter = numberedLists(after.blocks);
  const corrections = lists.flatMap(({ anchor, first, step }) => {
    const earlier = all.filter(({ to }) => to <= anchor.start);
    const start = earlier.reduce((at, { from, to, insert }) => at + insert.length - (to - from), anchor.start);
    const index = listsAfter.findIndex((items) => items.some((item) => item.start === start));
    const [items = []] = index < 0 ? [] : listsAfter.splice(index, 1);
    return items.flatMap((item, position) => renumbered(after.text, item, first + position * step));
  });
  return applyEdits(after.text, corrections);
}

/** Every run of numbered items, at any depth. */
function numberedLists(siblings: Block[]): Block[][] {
  const lists: Block[][] = [];
  for (const [index, block] of siblings.entries()) {
    if (!NUMBER.test(block.prefix)) continue;
    if (NUMBER.test(siblings[index - 1]?.prefix ?? "")) lists.at(-1)?.push(block);
    else lists.push([block]);
  }
  return [...lists, ...siblings.flatMap(({ children }) => (children.length > 0 ? numberedLists(children) : []))];
}

function renumbered(text: string, item: Block, number: number): Edit[] {
  const [, indentation = "", digits = ""] = NUMBER.exec(item.prefix) ?? [];
  if (Number(digits) === number) return [];
  const from = item.start + indentation.length;
  const edits = [{ from, to: from + digits.length, insert: String(number) }];
  // From 9 to 10, what is nested in the item has to move right with its words.
  const padding = " ".repeat(Math.max(0, String(number).length - digits.length));
  for (let at = nextLine(text, item.start); padding && at < item.end; at = nextLine(text, at))
    if (text[at] === " ") edits.push({ from: at, to: at, insert: padding });
  return edits;
}
