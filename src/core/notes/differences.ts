import { lineCounter, splitLines } from "./lines";
import type { Outline } from "./outline";

const LARGE_DELETION_LINES = 10;
/** Beyond this many changed lines, sending the file again is cheaper than working out a diff. */
const MAX_CHANGED_LINES = 300;

/** Whether at least ten lines, and a quarter of all or fifty, are gone. Moved and ticked lines are not gone. */
export function isLargeDeletion(before: string, after: string): boolean {
  const linesOf = (text: string) =>
    splitLines(text)
      .map((line) => line.replace(/^\s*([-+*]|\d+[.)])\s+(\[[ xX]\])?/, "").trim())
      .filter(Boolean);
  const [had, kept] = [linesOf(before), new Set(linesOf(after))];
  const gone = had.filter((line) => !kept.has(line)).length;
  return gone >= Math.max(LARGE_DELETION_LINES, Math.min(had.length / 4, 50));
}

/** The changed lines, each run of them under its line number and section. Undefined if there are too many. */
export async function describeChanges(before: string, after: Outline): Promise<string | undefined> {
  const { diffArrays } = await import("diff");
  const parts = diffArrays(splitLines(before), splitLines(after.text), { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return undefined;
  const lineOf = lineCounter(after.text);
  const headings = after.sections.flatMap(({ heading }) =>
    heading ? [{ line: lineOf(heading.start), title: heading.text }] : [],
  );
  const lines: string[] = [];
  let [line, placed] = [1, false];
  for (const { added, removed, value } of parts) {
    const changed = added || removed ? value.filter((words) => words.trim()) : [];
    if (changed.length > 0 && !placed) {
      const title = headings.findLast((heading) => heading.line < line)?.title;
      lines.push(`At line ${line}${title ? `, under ${title}` : ""}:`);
    }
    lines.push(...changed.map((words) => `${added ? "added" : "removed"}: ${words}`));
    placed = changed.length > 0;
    if (!removed) line += value.length;
  }
  return lines.join("\n");
}
