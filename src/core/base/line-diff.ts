import { lineChanges } from "./line-changes";

/** A change to a text, as a user reads it. */
export interface LineDiff {
  added: number;
  removed: number;
  /** Each begins with "+", "-" or a space. "@" alone stands for lines left out between two changes. */
  lines: string[];
  /** There is more than `lines` holds. */
  cut?: boolean;
}

const CONTEXT_LINES = 2;
const MAX_LINE_CHARACTERS = 1000;

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

export async function lineDiff(before: string, after: string, maxLines: number): Promise<LineDiff> {
  const old = linesOf(before);
  const diff: LineDiff = { added: 0, removed: 0, lines: [] };
  const show = (sign: string, lines: string[]) => {
    const shown = lines.slice(0, maxLines - diff.lines.length);
    diff.lines.push(...shown.map((line) => sign + line.slice(0, MAX_LINE_CHARACTERS)));
    if (shown.length < lines.length || shown.some((line) => line.length > MAX_LINE_CHARACTERS)) diff.cut = true;
  };
  let done: number | undefined;
  for (const { start, removed, added } of await lineChanges(old, linesOf(after))) {
    if (done !== undefined && start - done > 2 * CONTEXT_LINES) {
      show(" ", old.slice(done, done + CONTEXT_LINES));
      show("@", [""]);
      done = undefined;
    }
    show(" ", old.slice(done ?? Math.max(0, start - CONTEXT_LINES), start));
    show("-", removed);
    show("+", added);
    diff.removed += removed.length;
    diff.added += added.length;
    done = start + removed.length;
  }
  if (done !== undefined) show(" ", old.slice(done, done + CONTEXT_LINES));
  return diff;
}
